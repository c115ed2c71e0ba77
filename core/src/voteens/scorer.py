"""`voteens score`, as functions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, get_args

from voteens.base.errors import Notice, VoteensError, give_notices, nearest_hint
from voteens.corpus.alignment import Alignment
from voteens.corpus.corpus import Corpus
from voteens.corpus.scoring import Match, Score
from voteens.corpus.type_map import parse_type_maps
from voteens.formats.outputs import name_outputs, read_gold, read_outputs
from voteens.formats.reading import Readable
from voteens.interfaces.source import ReadOptions
from voteens.plugins.registry import Registry
from voteens.running.comparing import AlignedOutputs, Standings


def score(
    gold: Readable,
    output: Readable,
    *,
    match: Match = "maximal",
    align: Alignment = "characters",
    map: Mapping[str, str] | Sequence[str] = (),
    options: ReadOptions | None = None,
    on_notice: Callable[[Notice], None] | None = None,
) -> Score:
    """Precision, recall and F1 in percent, overall and for each type.

    Either side is a path, a `Corpus`, `Document`s, `Sentence`s, or a list of labels for each sentence. `map` renames
    the output's types, as `{"GPE": "LOC"}` or as `--map` does. Without `on_notice`, notices are Python warnings.
    """
    return _aligned_outputs(gold, {"output": output}, match, align, map, options, on_notice).score("output", match)


def compare(
    gold: Readable,
    outputs: Mapping[str, Readable] | Iterable[str | PathLike[str]],
    *,
    match: Match = "maximal",
    align: Alignment = "characters",
    map: Mapping[str, str] | Sequence[str] = (),
    options: ReadOptions | None = None,
    on_notice: Callable[[Notice], None] | None = None,
) -> Standings:
    """Score and rank several outputs, given by name or as paths, with 95% intervals of their scores and differences.

    The other arguments are those of `score`. A key of `map` may be `NAME:TYPE`, to rename in one output alone.
    """
    if not isinstance(outputs, Mapping):
        paths: list[Any] = [outputs] if isinstance(outputs, str | PathLike | Corpus) else list(outputs)
        if not all(isinstance(path, str | PathLike) for path in paths):
            raise VoteensError("give the outputs as a list of paths, or by name, as in {'crf': labels}.")
        outputs = name_outputs(paths)
    if not outputs:
        raise VoteensError("there is no output to score.")
    return _aligned_outputs(gold, outputs, match, align, map, options, on_notice).standings(match)


def _aligned_outputs(
    gold: Readable,
    outputs: Mapping[str, Readable],
    match: Match,
    align: Alignment,
    renames: Mapping[str, str] | Sequence[str],
    options: ReadOptions | None,
    on_notice: Callable[[Notice], None] | None,
) -> AlignedOutputs:
    for name, value, valid in (("match", match, get_args(Match)), ("align", align, get_args(Alignment))):
        if value not in valid:
            raise VoteensError(f"{name} cannot be '{value}'. {nearest_hint(str(value), valid)}")
    type_maps, options = parse_type_maps(renames, outputs), options or ReadOptions()
    registry = Registry.discover()
    right = read_gold(gold, options, registry)
    corpora = read_outputs(outputs, options, registry, right)
    for name in (name for name, corpus in corpora.items() if not len(corpus.text)):
        raise VoteensError(f"{name}: there is no text to score.")
    aligned_outputs = AlignedOutputs.of(right, corpora, align, type_maps, options.task)
    give_notices(aligned_outputs.notices, on_notice)
    return aligned_outputs
