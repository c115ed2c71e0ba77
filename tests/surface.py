"""What programs, plugins, scripts and experiment files can depend on, as lines that a later release must keep.

`python tests/surface.py DOCS > tests/fixtures/released-interface.txt` stores those that the release's docs folder and
its help show. Do that only for a release, with that release installed.
"""

import inspect
import json
import re
import sys
from pathlib import Path
from typing import get_args, get_type_hints

import attrs
import typer
from typer.testing import CliRunner

import voteens
import voteens.testing
import voteens_loop
from voteens.cli import app
from voteens.experiment import schema
from voteens.interfaces.hooks import Hooks

REQUIRED = " is required"
SECTIONS = {
    "": schema.TopSettings,
    "data.": schema.DataSettings,
    "classifiers.": schema.ClassifierSettings,
    "recognizers.": schema.RecognizerSettings,
    "ensembles.": schema.EnsembleSettings,
}
# The reference lists these, but they are core's own workings.
INTERNALS = ("voteens.Text.memo", "voteens.Corpus.raw", "voteens.Corpus: raw")
# Users are handed these, and never construct them.
HANDED_OUT = ("voteens.Features", "voteens.Model", "voteens_loop.")


def surface():
    """All that there is today."""
    return {*_python(voteens), *_python(voteens_loop), *_listed_whole()}


def documented(docs):
    """The part of the surface that a folder of docs shows."""
    reference, python, loop = ((docs / f"{name}.md").read_text("utf-8") for name in ("reference", "python", "loop"))
    sections = dict(re.findall(r"(?ms)^## `(\w+)`$(.*?)^```$", reference))
    core = {line for line in _python(voteens) if _is_in_reference(line, sections) and not line.startswith(INTERNALS)}
    loop += python.partition("## The labelling loop")[2].partition("\n## ")[0]
    shown = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", loop))))
    loop_lines = (line for line in _python(voteens_loop) if shown.issuperset(re.split("[: ]", line)[0].split(".")[2:]))
    return {*core, *loop_lines, *_listed_whole()}


def breaks(released, today):
    """What has gone, and what callers of something released must now give. What was required may become optional."""
    gone = {f"gone: {line}" for line in released - today if not line.endswith(REQUIRED)}
    demanded = {line for line in today - released if line.endswith(REQUIRED) and line.partition(": ")[0] in released}
    return sorted(gone | {f"new: {line}" for line in demanded})


def _is_in_reference(line, sections):
    name, member, parameter = re.match(r"voteens\.(\w+)(?:\.(\w+))?(?:: (\w+))?", line).groups()
    if member or (parameter and f"class {name}" in sections[name]):
        return bool(re.search(rf"(?m)^    (def )?{member or parameter}\b", sections[name]))
    return True


def _listed_whole():
    """What the docs, `--help` or `voteens plugins` list in full."""
    yield from (f"voteens.testing.{name}" for name in voteens.testing.__all__)
    yield from (f"hook {name}" for name in vars(Hooks) if name.startswith("voteens_"))
    yield from (*_commands(), *_experiment_keys(), *_plugins(), *_keys("results.json ", voteens.Results))


def _python(package):
    for name in package.__all__:
        value, path = getattr(package, name), f"{package.__name__}.{name}"
        yield path
        if inspect.isfunction(value) or (
            isinstance(value, type) and attrs.has(value) and not path.startswith(HANDED_OUT)
        ):
            yield from _parameters(path, value)
        if isinstance(value, type) and value.__module__.startswith("voteens"):
            yield from _members(path, value)
        yield from (f"{path} may be {choice}" for choice in get_args(value) if isinstance(choice, str))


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
        if parameter.default is parameter.empty and parameter.kind is not parameter.VAR_KEYWORD:
            yield f"{path}: {parameter.name}{REQUIRED}"


def _commands():
    group = typer.main.get_command(app)
    context = typer.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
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
        # A command's parameters are its flags, which are listed as they are typed.
        for name, parameter in plugin["parameters"].items() if plugin["kind"] != "command" else ():
            yield f"{path}: {name}"
            if parameter["required"]:
                yield f"{path}: {name}{REQUIRED}"


if __name__ == "__main__":
    print("\n".join(sorted(documented(Path(sys.argv[1])))))
