"""A plugin with its parameters set."""

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

import attrs

from voteens.base.files import InputFile
from voteens.plugins.registry import Plugin

T_co = TypeVar("T_co", covariant=True)


@attrs.frozen
class Component(Generic[T_co]):
    plugin: Plugin
    value: T_co

    @property
    def name(self) -> str:
        return self.plugin.name

    def params(self) -> dict[str, Any]:
        params: dict[str, Any] = as_settings(self.value)
        return params


def as_settings(value: Any) -> Any:
    """A value as it would be typed in an experiment file, with every default spelt out."""
    if isinstance(value, InputFile):
        return value.name
    if attrs.has(type(value)):
        value = {field.alias: getattr(value, field.name) for field in attrs.fields(type(value)) if field.init}
    if isinstance(value, Mapping):
        return {key: as_settings(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [as_settings(item) for item in value]
    return value
