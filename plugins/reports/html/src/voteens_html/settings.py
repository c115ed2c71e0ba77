"""Settings in the form that `--set` takes them."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from voteens import System


def flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """Each value under its dotted key."""
    flat: dict[str, str] = {}
    for key, value in table.items():
        if isinstance(value, list | tuple) and value and all(isinstance(each, Mapping) for each in value):
            value = {str(index): each for index, each in enumerate(value)}
        if isinstance(value, Mapping) and value:
            flat |= flatten(value, f"{prefix}{key}.")
        elif value is not None:
            flat[prefix + key] = json.dumps(value, ensure_ascii=False, default=str)
    return flat


def describe_systems(systems: Mapping[str, System]) -> dict[str, dict[str, str]]:
    """For each member, the settings that set it apart from the other members of the same plugin."""
    families: dict[object, dict[str, dict[str, str]]] = defaultdict(dict)
    for name, system in systems.items():
        if system.kind == "classifier":
            families[system.settings.get("plugin")][name] = flatten(system.settings)
    return {
        name: {
            key: value for key, value in settings.items() if any(other.get(key) != value for other in family.values())
        }
        for family in families.values()
        for name, settings in family.items()
    }
