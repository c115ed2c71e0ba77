"""`voteens score`, as functions."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, get_args

import attrs

from voteens.base.errors import Notice, VoteensError, VoteensWarning, nearest_hint
from voteens.corpus.alignment import Alignment
from voteens.corpus.corpus import Corpus
from voteens.corpus.documents import Document
from voteens.corpus.scoring import Match, Score
from voteens.corpus.sentences import Sentence
from voteens.corpus.type_map import parse_type_maps
from voteens.formats.label_lists import read_labels
from voteens.formats.outputs import name_outputs, read_outputs
from voteens.formats.reading import read_corpus
from voteens.interfaces.source import ReadOptions
from voteens.plugins.registry import Registry
from voteens.running.comparing import AlignedOutputs, Standings

Labelled: TypeAlias = str | PathLike[str] | Corpus | Iterable[Document] | Iterable[Sentence] | Iterable[Sequence[str]]


def score(
    gold: Labelled,
    output: Labelled,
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
    gold: Labelled,
    outputs: Mapping[str, Labelled] | Iterable[str | PathLike[str]],
    *,
    match: Match = "maximal",
    align: Alignment = "characters",
    map: Mapping[str, str] | Sequence[str] = (),
    options: ReadOptions | None = None,
    on_notice: Callable[[Notice], None] | None = None,
) -> Standings:
    """As `score`, for several outputs by name or by path, with intervals. A key of `map` may be `NAME:TYPE`."""
    if not isinstance(outputs, Mapping):
        paths: list[Any] = [outputs] if isinstance(outputs, str | PathLike | Corpus) else list(outputs)
        if not all(isinstance(path, str | PathLike) for path in paths):
            raise VoteensError("give the outputs as a list of paths, or by name, as in {'crf': labels}.")
        outputs = name_outputs(paths)
    if not outputs:
        raise VoteensError("there is no output to score.")
    return _aligned_outputs(gold, outputs, match, align, map, options, on_notice).standings(match)


def _aligned_outputs(
    gold: Labelled,
    outputs: Mapping[str, Labelled],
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
    if isinstance(gold, str | PathLike):
        gold = read_corpus(Path(gold), attrs.evolve(options, side="gold"))
    right = _as_corpus("gold", gold, options)
    files = {name: Path(each) for name, each in outputs.items() if isinstance(each, str | PathLike)}
    given = {**outputs, **(read_outputs(files, options, Registry.discover(), right) if files else {})}
    corpora = {name: _as_corpus(name, each, options) for name, each in given.items()}
    aligned_outputs = AlignedOutputs.of(right, corpora, align, type_maps, options.task)
    for notice in aligned_outputs.notices:
        if on_notice:
            on_notice(notice)
        else:
            warnings.warn(str(notice), VoteensWarning, stacklevel=3)
    return aligned_outputs


def _as_corpus(name: str, given: object, options: ReadOptions) -> Corpus:
    if isinstance(given, Corpus):
        return given
    listed = list(given) if isinstance(given, Iterable) else []
    if listed and all(isinstance(each, Document) for each in listed):
        corpus = Corpus.from_documents(_checked(name, number, each) for number, each in enumerate(listed, start=1))
    elif listed and all(isinstance(each, Sentence) for each in listed):
        corpus = Corpus.from_sentences(_placed(name, number, each) for number, each in enumerate(listed, start=1))
    elif listed and all(isinstance(each, Iterable) and not isinstance(each, Mapping) for each in listed):
        return read_labels(name, listed, options.task)
    else:
        raise VoteensError(
            f"{name}: give a path, a Corpus, Documents, Sentences or a list of labels for each sentence."
        )
    if not len(corpus.text):
        raise VoteensError(f"{name}: there is no text to score.")
    return corpus


def _checked(name: str, number: int, document: Document) -> Document:
    _check_ends(f"{name}:{number}", [(each.start, each.end) for each in document.entities], len(document.text))
    return attrs.evolve(document, file=document.file or name, line=document.line or number)


def _placed(name: str, number: int, sentence: Sentence) -> Sentence:
    length = len(sentence.tokens)
    _check_ends(f"{name}:{number}", [(each.token_start, each.token_end) for each in sentence.entities], length)
    return attrs.evolve(sentence, file=sentence.file or name, lines=sentence.lines or (number,) * length)


def _check_ends(place: str, extents: Sequence[tuple[int, int]], length: int) -> None:
    for start, end in extents:
        if not 0 <= start < end <= length:
            raise VoteensError(f"{place}: the entity from {start} to {end} is empty, or outside a text of {length}.")
