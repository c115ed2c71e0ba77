"""Checking settings against attrs classes. Nothing is coerced, and every fault is kept, not the first alone."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from types import NoneType, UnionType
from typing import Any, Literal, TypeAlias, TypeVar, Union, get_args, get_origin, get_type_hints

import attrs

from voteens.base.errors import VoteensError, nearest_hint
from voteens.base.files import InputFile
from voteens.plugins.component import Component
from voteens.plugins.registry import Kind, Registry

T = TypeVar("T")
Key: TypeAlias = tuple[str | int, ...]

_INVALID: Any = object()
_NOUNS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


@attrs.define
class SettingsChecker:
    registry: Registry
    open_file: Callable[[str], InputFile] = InputFile
    faults: list[tuple[Key, str]] = attrs.field(factory=list)

    def fault(self, key: Key, message: str) -> None:
        self.faults.append((key, message))

    def component(self, kind: Kind, name: str, params: Any, name_key: Key, key: Key) -> Component[Any] | None:
        try:
            plugin = self.registry.find(kind, name)
        except VoteensError as error:
            self.fault(name_key, str(error))
            return None
        value = self.instance(plugin.value, params, key)
        return None if value is None else Component(plugin, value)

    def instance(self, cls: type[T], table: Any, key: Key, other_keys: Sequence[str] = ()) -> T | None:
        """A faulty field takes its default, so that the rest can still be checked. None if it has none.

        `other_keys` would be valid in this table too, and are offered as hints.
        """
        if not isinstance(table, dict):
            self._mismatch(table, cls, key)
            return None
        fields = {field.alias: field for field in attrs.fields(cls) if field.init}  # type: ignore[arg-type]
        hints, values = get_type_hints(cls), {}
        for name, given in table.items():
            if name not in fields:
                self.fault((*key, name), f"unknown key. {nearest_hint(name, [*fields, *other_keys])}")
                continue
            value = self._field(fields[name], hints.get(fields[name].name, Any), given, (*key, name))
            if value is not _INVALID:
                values[name] = value
        lacking = [name for name, field in fields.items() if field.default is attrs.NOTHING and name not in values]
        for name in lacking:
            if name not in table:
                self.fault((*key, name), f"this key is required: give {_describe(hints.get(fields[name].name))}.")
        try:
            return None if lacking else cls(**values)
        except (ValueError, TypeError, VoteensError) as error:
            self.fault(key, _sentence(error))
            return None

    def _field(self, field: "attrs.Attribute[Any]", hint: Any, given: Any, key: Key) -> Any:
        value = self._value(given, hint, key)
        if value is not _INVALID and field.validator and not field.converter:
            try:
                field.validator(None, field, value)
            except (ValueError, VoteensError) as error:
                self.fault(key, _sentence(error))
                return _INVALID
            except (AttributeError, TypeError):
                pass  # It looks at other fields, so it has to wait for the instance.
        return value

    def _value(self, given: Any, hint: Any, key: Key) -> Any:
        fitting = [option for option in _options(hint) if _has_shape(given, option)]
        if not fitting:
            self._mismatch(given, hint, key)
            return _INVALID
        hint = fitting[0]
        origin, arguments = get_origin(hint) or hint, get_args(hint)
        if hint is InputFile:
            try:
                return self.open_file(given)
            except VoteensError as error:
                self.fault(key, str(error))
                return _INVALID
        if attrs.has(origin):
            return _INVALID if (made := self.instance(origin, given, key)) is None else made
        if origin in (dict, Mapping):
            table = {name: self._value(item, (*arguments, Any, Any)[1], (*key, name)) for name, item in given.items()}
            return _INVALID if any(item is _INVALID for item in table.values()) else table
        if origin in (tuple, list, Sequence):
            hints = arguments if _is_fixed_tuple(hint) else [(*arguments, Any)[0]] * len(given)
            items = [self._value(item, hints[index], (*key, index)) for index, item in enumerate(given)]
            return _INVALID if any(item is _INVALID for item in items) else (list if origin is list else tuple)(items)
        return float(given) if hint is float else given

    def _mismatch(self, given: Any, hint: Any, key: Key) -> None:
        choices = [str(choice) for o in _options(hint) if get_origin(o) is Literal for choice in get_args(o)]
        if choices and isinstance(given, str):
            self.fault(key, f"'{given}' is not a choice here. {nearest_hint(given, choices)}")
        elif isinstance(given, dict) and get_origin(hint) is tuple and len(key) == 1:
            self.fault(key, f"there may be several of these, so head each with double brackets: [[{key[0]}]].")
        else:
            self.fault(
                key, f"expected {_describe(hint)}, not {json.dumps(given, default=str, ensure_ascii=False)[:60]}."
            )


def _options(hint: Any) -> list[Any]:
    return [o for o in get_args(hint) if o is not NoneType] if get_origin(hint) in (Union, UnionType) else [hint]


def _is_fixed_tuple(hint: Any) -> bool:
    return get_origin(hint) is tuple and Ellipsis not in get_args(hint)


def _has_shape(given: Any, hint: Any) -> bool:
    """Whether the value is of the right kind on the outside; what it holds is checked next."""
    origin = get_origin(hint) or hint
    if origin is Literal:
        return any(type(given) is type(choice) and given == choice for choice in get_args(hint))
    if hint is float:
        return (type(given) is float and math.isfinite(given)) or (type(given) is int and abs(given) < 2**63)
    if hint is InputFile:
        return isinstance(given, str)
    if attrs.has(origin) or origin in (dict, Mapping):
        return isinstance(given, dict)
    if origin in (tuple, list, Sequence):
        return isinstance(given, list) and (not _is_fixed_tuple(hint) or len(given) == len(get_args(hint)))
    return type(given) is hint if hint in _NOUNS else True


def _describe(hint: Any) -> str:
    origin = get_origin(hint) or hint
    if origin in (Union, UnionType):
        return " or ".join(dict.fromkeys(map(_describe, _options(hint))))
    if origin is Literal:
        return " or ".join(map(json.dumps, get_args(hint)))
    if origin in (tuple, list, Sequence):
        return f"a list of {len(get_args(hint))} values" if _is_fixed_tuple(hint) else "a list in [brackets]"
    return "a file name in quotes" if hint is InputFile else _NOUNS.get(hint, "a table")


def _sentence(error: Exception) -> str:
    # attrs' own validators put the field and the value after their message.
    return f"{str(error.args[0] if error.args else error).rstrip('.')}."
