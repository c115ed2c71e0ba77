"""`[[recognizers]]`: each entry is one ready-made tagger."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

import attrs

from voteens.base.names import NAME_RULE, is_valid_name
from voteens.corpus.spans import OUTSIDE
from voteens.experiment.schema import RecognizerSettings, Table
from voteens.interfaces.recognizer import Recognizer
from voteens.plugins.checking import Key, SettingsChecker
from voteens.plugins.component import Component

FROM_PYTHON = "python"
"""Stands in place of a plugin's name where the caller passes the recognizer."""


@attrs.frozen
class RecognizerSpec:
    name: str
    plugin: Component[Recognizer] | None
    """The recognizer's plugin, or None if the caller passes the recognizer from Python."""
    map: Mapping[str, str]
    keep: tuple[str, ...] = ()
    """Its entities of these types need no vote. A type may be given by its own name, or by the one in `map`."""

    @property
    def kept_types(self) -> tuple[str, ...]:
        """As the answer names them."""
        return tuple(dict.fromkeys(self.map.get(name, name) for name in self.keep))

    def declared_types(self) -> set[str] | None:
        """All that it can give, under the names in `map`, if its plugin says."""
        types = getattr(self.plugin.value, "types", None) if self.plugin else None
        return {self.map.get(name, name) for name in types()} if callable(types) else None

    def keeping_only(self, types: Collection[str]) -> Self:
        """For scoring: a type that the gold labels lack must neither count nor displace what does."""
        return attrs.evolve(self, keep=tuple(name for name in self.kept_types if name in types))

    def settings(self) -> dict[str, Any]:
        """All but the name, as it would be typed."""
        plugin = (
            {"plugin": self.plugin.name, "params": self.plugin.params()} if self.plugin else {"plugin": FROM_PYTHON}
        )
        return plugin | {"map": dict(self.map)} | ({"keep": list(self.keep)} if self.keep else {})


def resolve_recognizers(entries: Sequence[Table], checker: SettingsChecker) -> list[RecognizerSpec]:
    specs, numbers = [], Counter[str]()
    for index, entry in enumerate(entries):
        if spec := resolve_recognizer(entry, ("recognizers", index), checker):
            if "name" not in entry:
                numbers[spec.name] += 1
                spec = attrs.evolve(spec, name=f"{spec.name}-{numbers[spec.name]}")
            specs.append(spec)
    return specs


def resolve_recognizer(entry: Table, key: Key, checker: SettingsChecker) -> RecognizerSpec | None:
    settings = checker.instance(RecognizerSettings, entry, key)
    if settings is None:
        return None
    if settings.name is not None and not is_valid_name(settings.name):
        checker.fault((*key, "name"), f"'{settings.name}' cannot name a file: {NAME_RULE}.")
    for each in settings.keep:
        if settings.map.get(each, each) == OUTSIDE:
            checker.fault((*key, "keep"), f"{each} cannot be both kept and mapped to O. Take it out of one of the two.")
    name = settings.name or settings.plugin
    if settings.plugin == FROM_PYTHON:
        return RecognizerSpec(name, None, settings.map, settings.keep)
    plugin = checker.component("recognizer", settings.plugin, settings.params, (*key, "plugin"), (*key, "params"))
    return RecognizerSpec(name, plugin, settings.map, settings.keep) if plugin else None
