"""The recommended experiment: the data, the span vote and the tuning, around the parts that plugins offer."""

import re
import textwrap
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any

import tomli_w

from voteens.base.errors import Notice, VoteensError
from voteens.experiment.recipe_recognizers import recognizer_entries
from voteens.experiment.schema import EnsembleSettings, Table
from voteens.interfaces.recipe import RecipePart, RecipeRequest
from voteens.plugins.bundled import FOR_ENCODER, FOR_NO_GOLD, FOR_RECIPE
from voteens.plugins.registry import Kind, Registry

# Each key of [data]: its default, or an example if it has none, and what it is for.
_DATA: dict[str, tuple[Any, str]] = {
    "root": (".", "relative to this file; the paths below are relative to it"),
    "train": ("train.txt", "a file, a folder, a glob, or a list of those"),
    "dev": (0.1, "for tuning: paths, or a share of train"),
    "test": ("test.txt", "only ever scored: paths, or a share of train"),
    "language": ("hindi", "brings tagsets, stop words and a tokeniser"),
    "tagset": ("coarse", "one of the language's mappings; without one, types stay as they are"),
    "task": ("entities", 'or "tokens", for a label on every token, such as part of speech'),
    "nested": (False, "true learns entities inside entities too, in up to twice the time"),
    "encoding": ("utf-8", "of the data files"),
    "drop_serial_numbers": (False, "true drops a running number from the start of each sentence"),
}
_WITHOUT_DEFAULT = ("test", "language", "tagset")

_OPENING = """\
# The experiment that voteens recommends. `voteens plugins` lists every parameter with its default.
seed = 0

[data]
{data}
# map = {{ NEAR = "O" }}  # your own mapping of types
{related}  # more to learn from; each may have a language, tagset and map of its own
"""
_SPAN_VOTE = """\
# Members vote on whole entities, with a learned weight for each member and type.
[[ensembles]]
name = "span-vote"
encoding = "span"
optimizer = "{optimizer}"
"""
_TUNING = """\
[tuning]
folds = 3              # also tune on out-of-fold predictions for the training set; 1 is three times as fast
cross_validate = true  # select a vote only by its score on folds that it was not tuned on
"""


def recipe(
    data: Mapping[str, Any],
    registry: Registry,
    encoder: str | None = None,
    recognizers: Sequence[str] = (),
    has_documents: bool = False,
) -> tuple[str, list[Notice]]:
    """The text of an experiment file with these keys of `[data]`, and what was left out for want of a plugin.

    `encoder` is a pretrained model to build more members on; an empty string leaves the choice to the plugin.
    """
    request = RecipeRequest(data=data, has_ready_made=bool(recognizers), has_documents=has_documents, encoder=encoder)
    members, notices = _members(request, registry)
    span_vote, lacking_optimizer = _span_vote(registry)
    combiners = _parts("combiner", request, registry)
    votes = [*span_vote, *(_entry("ensembles", "combiner", name, part) for name, part in combiners)]
    paths = ", ".join(f"{{ {_assignment('path', each)} }}" for each in data.get("related", ["hindi.txt"]))
    related = ("" if "related" in data else "# ") + f"related = [{paths}]"
    sections = [_OPENING.format(data=_data_lines(data), related=related), *_features(request, registry)]
    if recognizers:
        taken = re.findall(r'(?m)^(?:name|combiner) = "(.*)"', "".join([*members, *votes]))
        entries, to_fill_in = recognizer_entries(recognizers, taken, registry)
        sections.append(entries)
        notices += to_fill_in
    notices += lacking_optimizer
    for name in _missing("combiner", registry):
        notices.append(Notice(f"the {name} is left out, because {registry.why_missing('combiner', name)}"))
    return "\n".join([*sections, *members, *votes, _TUNING]), notices


def recommended_combiners(registry: Registry, *, has_gold: bool) -> list[Table]:
    """The entries of `[[ensembles]]` for a vote over other taggers' outputs. With no gold there is at least one."""
    parts = _parts("combiner", RecipeRequest(has_gold=has_gold, has_ready_made=True), registry)
    if not (parts or has_gold):
        raise VoteensError(registry.why_missing("combiner", FOR_NO_GOLD))
    return [{"name": name, "combiner": name} | tomllib.loads(part.settings) for name, part in parts]


def _parts(kind: Kind, request: RecipeRequest, registry: Registry) -> list[tuple[str, RecipePart]]:
    """Each with the name of the plugin that offers it."""
    offered = []
    for name, plugin in registry.of_kind(kind).items():
        if hasattr(plugin.value, "recommend") and (request.has_gold or not plugin.value.needs_gold):
            try:
                offered += [(name, part) for part in plugin.value.recommend(request)]
            except Exception as error:  # A stranger's code can raise anything.
                raise VoteensError(f"{plugin.label} failed to offer its part of the recipe: {error!r}") from error
    return sorted(offered, key=lambda each: each[1].order)


def _missing(kind: Kind, registry: Registry) -> list[str]:
    return [name for name in FOR_RECIPE[kind] if name not in registry.of_kind(kind)]


def _entry(table: str, key: str, name: str, part: RecipePart) -> str:
    comment = textwrap.fill(part.comment, 120, initial_indent="# ", subsequent_indent="# ")
    return "\n".join([comment, f"[[{table}]]", _assignment(key, name), *part.settings.splitlines(), ""])


def _members(request: RecipeRequest, registry: Registry) -> tuple[list[str], list[Notice]]:
    if request.encoder is not None:
        registry.find("classifier", FOR_ENCODER)
    parts, missing = _parts("classifier", request, registry), _missing("classifier", registry)
    if missing:
        stand_in = RecipePart(f"Stands in for {' and '.join(missing)}.")
        installed = registry.of_kind("classifier").items()
        parts += [(name, stand_in) for name, plugin in installed if getattr(plugin.value, "stands_in", False)]
    reasons = [registry.why_missing("classifier", name) for name in missing]
    if not parts:
        reason = reasons[0] if reasons else "no installed classifier offers a member. Upgrade the plugins."
        raise VoteensError(f"there is nothing to train: {reason}")
    notices = [Notice(f"members are left out, because {reason}") for reason in reasons]
    return [_entry("classifiers", "plugin", name, part) for name, part in parts], notices


def _span_vote(registry: Registry) -> tuple[list[str], list[Notice]]:
    """Tuned by the default optimizer, or else by another: one that finds a single solution, if there is one."""
    default, installed = EnsembleSettings().optimizer, registry.of_kind("optimizer")
    chosen = min(installed, key=lambda name: (name != default, installed[name].value.objective_count), default=None)
    outcome = f"{chosen} tunes the span vote" if chosen else "the span vote is left out"
    notices = [] if chosen == default else [Notice(f"{outcome}, because {registry.why_missing('optimizer', default)}")]
    return [_SPAN_VOTE.format(optimizer=chosen)] if chosen else [], notices


def _features(request: RecipeRequest, registry: Registry) -> list[str]:
    parts = [(f"{name} = {part.settings}", part) for name, part in _parts("feature_set", request, registry)]
    used = "".join(f"{setting}  # {part.comment}\n" for setting, part in parts if part.is_used)
    examples = "".join(f"#   {setting:<38}  {part.comment}\n" for setting, part in parts if not part.is_used)
    sections = {
        "# What every classifier sees.\n[features]": used,
        "# More to put in `features`, if you have them:": examples,
    }
    return [f"{heading}\n{lines}" for heading, lines in sections.items() if lines]


def _data_lines(data: Mapping[str, Any]) -> str:
    lines = {
        ("# " if key in _WITHOUT_DEFAULT and key not in data else "") + _assignment(key, data.get(key, default)): note
        for key, (default, note) in _DATA.items()
    }
    return "\n".join(f"{line:<28}  # {note}" for line, note in lines.items())


def _assignment(key: str, value: Any) -> str:
    return tomli_w.dumps({key: value}).rstrip("\n")
