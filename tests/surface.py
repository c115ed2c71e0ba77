"""What programs, plugins, scripts and experiment files can depend on, as lines that a later release must keep.

`python tests/surface.py > tests/fixtures/released-interface.txt` stores them. Do that only for a release.
"""

import inspect
import json
from typing import get_args, get_type_hints

import attrs
import typer
from typer.testing import CliRunner

import voteens
import voteens.testing
from voteens.cli import app
from voteens.experiment import schema

REQUIRED = " is required"
SECTIONS = {
    "": schema.TopSettings,
    "data.": schema.DataSettings,
    "classifiers.": schema.ClassifierSettings,
    "recognizers.": schema.RecognizerSettings,
    "ensembles.": schema.EnsembleSettings,
}


def surface():
    return {*_python(), *_commands(), *_experiment_keys(), *_plugins(), *_keys("results.json ", voteens.Results)}


def breaks(released, today):
    """What has gone, and what callers of something released must now give. What was required may become optional."""
    gone = {f"gone: {line}" for line in released - today if not line.endswith(REQUIRED)}
    demanded = {line for line in today - released if line.endswith(REQUIRED) and line.partition(": ")[0] in released}
    return sorted(gone | {f"new: {line}" for line in demanded})


def _python():
    for name in voteens.__all__:
        value, path = getattr(voteens, name), f"voteens.{name}"
        yield path
        if inspect.isfunction(value) or (isinstance(value, type) and attrs.has(value)):
            yield from _parameters(path, value)
        if isinstance(value, type) and value.__module__.startswith("voteens"):
            yield from _members(path, value)
        yield from (f"{path} may be {choice}" for choice in get_args(value) if isinstance(choice, str))
    for name in voteens.testing.__all__:
        yield from (f"voteens.testing.{name} has {check.__name__}" for check in getattr(voteens.testing, name))


def _members(path, cls):
    for name in {*dir(cls), *getattr(cls, "__annotations__", ())}:
        if not name.startswith("_") or name in ("__len__", "__iter__", "__getitem__"):
            yield f"{path}.{name}"
            if inspect.isfunction(member := getattr(cls, name, None)) or inspect.ismethod(member):
                yield from _parameters(f"{path}.{name}", member)


def _parameters(path, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        yield f"{path}: {parameter.name}"
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"{path}: {parameter.name} is argument {place}"
        if parameter.default is parameter.empty:
            yield f"{path}: {parameter.name}{REQUIRED}"


def _commands():
    for name, command in typer.main.get_command(app).commands.items():
        yield (path := f"voteens {name}")
        arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
        for parameter in command.params:
            names = [f"argument {arguments.index(parameter)}"] if parameter in arguments else parameter.opts
            yield from (f"{path}: {flag}" for flag in names)
            if parameter.required:
                yield f"{path}: {names[0]}{REQUIRED}"


def _experiment_keys():
    for prefix, settings in SECTIONS.items():
        yield from _keys(f"experiment {prefix}", settings)


def _keys(prefix, hint, within=()):
    """The dotted keys of an attrs class and of those inside it, and the words that each may be."""
    if isinstance(hint, str):
        yield f"{prefix.removesuffix('.')} may be {hint}"
    elif isinstance(hint, type) and attrs.has(hint):
        for name, inner in get_type_hints(hint).items() if hint not in within else ():
            yield prefix + name
            yield from _keys(f"{prefix}{name}.", inner, (*within, hint))
    else:
        for inner in get_args(hint):
            yield from _keys(prefix, inner, within)


def _plugins():
    for plugin in json.loads(CliRunner().invoke(app, ["plugins", "--json"]).stdout):
        yield (path := f"{plugin['kind']} {plugin['name']}")
        yield from (f"{path} offers {name}" for name in (*plugin.get("tagsets", ()), *plugin.get("rules", ())))
        for name, parameter in plugin["parameters"].items():
            yield f"{path}: {name}"
            if parameter["required"]:
                yield f"{path}: {name}{REQUIRED}"


if __name__ == "__main__":
    print("\n".join(sorted(surface())))
