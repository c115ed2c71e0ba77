"""`voteens plugins`."""

import inspect
import json
from typing import Annotated, Any, get_args

import attrs
import typer

from voteens.cli.terminal import say, warn
from voteens.plugins.component import as_settings
from voteens.plugins.registry import Kind, Plugin, Registry


def plugins(as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False) -> None:
    """List the installed plugins and their parameters."""
    registry = Registry.discover()
    warn(registry.notices())
    listed = [_described(plugin) for kind in get_args(Kind) for plugin in registry.of_kind(kind).values()]
    if as_json:
        print(json.dumps(listed, indent=2, default=str))
        return
    for kind in dict.fromkeys(entry["kind"] for entry in listed):
        say(f"{kind.replace('_', ' ').capitalize()}s")
        for entry in (entry for entry in listed if entry["kind"] == kind):
            say(f"  {entry['name']} ({entry['distribution']} {entry['version']})  {entry['description']}")
            defaults = [f"{name} = {_typed(about)}" for name, about in entry["parameters"].items()]
            offers = [f"{key}: {', '.join(entry[key])}" for key in ("tagsets", "rules") if entry.get(key)]
            if defaults or offers:
                say(f"      {'; '.join(defaults + offers)}")
        say()


def _described(plugin: Plugin) -> dict[str, Any]:
    about: dict[str, Any] = {key: getattr(plugin, key) for key in ("kind", "name", "distribution", "version")}
    value = plugin.value
    if plugin.kind == "language":
        offers = {"tagsets": list(value.tagsets), "rules": list(value.rules)}
        return about | {"description": value.description, "parameters": {}} | offers
    parameters = {field.alias: _parameter(field) for field in attrs.fields(value) if field.init}
    return about | {"description": inspect.cleandoc(value.__doc__ or "").partition("\n")[0], "parameters": parameters}


def _parameter(field: "attrs.Attribute[Any]") -> dict[str, Any]:
    default: Any = field.default
    if default is attrs.NOTHING:
        return {"required": True}
    if hasattr(default, "factory"):
        default = None if default.takes_self else default.factory()
    return {"required": False, "default": as_settings(default)}


def _typed(parameter: dict[str, Any]) -> str:
    if parameter["required"]:
        return "(required)"
    return "(unset)" if parameter["default"] is None else json.dumps(parameter["default"], default=str)
