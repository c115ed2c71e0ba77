"""`voteens score`, as functions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias, get_args

from voteens.base.errors import Notice, VoteensError, give_notices, nearest_hint
from voteens.corpus.alignment import Alignment
from voteens.corpus.corpus import Corpus
from voteens.corpus.scoring import Match, Score
from voteens.corpus.type_map import parse_type_maps
from voteens.formats.outputs import name_outputs, read_gold, read_outputs, read_pair, read_text
from voteens.formats.reading import Readable
from voteens.interfaces.source import ReadOptions
from voteens.plugins.registry import Registry
from voteens.running.comparing import AlignedOutputs, Standings

Outputs: TypeAlias = Mapping[str, Readable] | Iterable[str | PathLike[str]]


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
    outputs: Outputs,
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
    return _aligned_outputs(gold, outputs, match, align, map, options, on_notice).standings(match)


def align(
    gold: Readable,
    outputs: Outputs | None,
    *,
    align: Alignment = "characters",
    map: Mapping[str, str] | Sequence[str] = (),
    text: Readable | None = None,
    options: ReadOptions | None = None,
) -> AlignedOutputs:
    """Outputs laid over the gold labels, to be scored by any match. With no `outputs`, the file `gold` has both sides.

    `text` is what was tagged, for outputs that do not say. An output that is empty abstains.
    """
    return _laid_over(gold, outputs, align, map, text, options, may_be_empty=True)


def _aligned_outputs(
    gold: Readable,
    outputs: Outputs,
    match: Match,
    mode: Alignment,
    renames: Mapping[str, str] | Sequence[str],
    options: ReadOptions | None,
    on_notice: Callable[[Notice], None] | None,
) -> AlignedOutputs:
    _check_choice("match", match, get_args(Match))
    aligned_outputs = _laid_over(gold, outputs, mode, renames, None, options, may_be_empty=False)
    give_notices(aligned_outputs.notices, on_notice)
    return aligned_outputs


def _laid_over(
    gold: Readable,
    outputs: Outputs | None,
    mode: Alignment,
    renames: Mapping[str, str] | Sequence[str],
    text: Readable | None,
    options: ReadOptions | None,
    *,
    may_be_empty: bool,
) -> AlignedOutputs:
    _check_choice("align", mode, get_args(Alignment))
    named = _named([str(gold)] if outputs is None else outputs)
    type_maps, options, registry = parse_type_maps(renames, named), options or ReadOptions(), Registry.discover()
    if outputs is None:
        right, guessed = read_pair(gold, options, registry)
        corpora = dict.fromkeys(named, guessed)
    else:
        right = read_gold(gold, options, registry)
        corpora = read_outputs(named, read_text(text, options, registry)[1], registry, right)
    for name in (name for name, corpus in corpora.items() if not (len(corpus.text) or may_be_empty)):
        raise VoteensError(f"{name}: there is no text to score.")
    return AlignedOutputs.of(right, corpora, mode, type_maps, options.task)


def _named(outputs: Outputs) -> Mapping[str, Readable]:
    if not isinstance(outputs, Mapping):
        paths: list[Any] = [outputs] if isinstance(outputs, str | PathLike | Corpus) else list(outputs)
        if not all(isinstance(path, str | PathLike) for path in paths):
            raise VoteensError("give the outputs as a list of paths, or by name, as in {'crf': labels}.")
        outputs = name_outputs(paths)
    if not outputs:
        raise VoteensError("there is no output to score.")
    return outputs


def _check_choice(name: str, value: str, valid: Sequence[str]) -> None:
    if value not in valid:
        raise VoteensError(f"{name} cannot be '{value}'. {nearest_hint(str(value), valid)}")
