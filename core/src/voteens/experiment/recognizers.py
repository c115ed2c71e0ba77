"""`[[recognizers]]`: each entry is one ready-made tagger."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from voteens.base.names import NAME_RULE, is_valid_name
from voteens.experiment.schema import RecognizerSettings, Table
from voteens.interfaces.recognizer import Recognizer
from voteens.plugins.checking import Key, SettingsChecker
from voteens.plugins.component import Component

FROM_PYTHON = "python"
"""In place of a plugin's name: the caller passes the recognizer."""


@attrs.frozen
class RecognizerSpec:
    name: str
    plugin: Component[Recognizer] | None
    """None if it comes from Python."""
    map: Mapping[str, str]

    def settings(self) -> dict[str, Any]:
        """All but the name, as it would be typed."""
        plugin = (
            {"plugin": self.plugin.name, "params": self.plugin.params()} if self.plugin else {"plugin": FROM_PYTHON}
        )
        return plugin | {"map": dict(self.map)}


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
    name = settings.name or settings.plugin
    if settings.plugin == FROM_PYTHON:
        return RecognizerSpec(name, None, settings.map)
    plugin = checker.component("recognizer", settings.plugin, settings.params, (*key, "plugin"), (*key, "params"))
    return RecognizerSpec(name, plugin, settings.map) if plugin else None
