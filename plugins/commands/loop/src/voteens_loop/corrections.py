"""An annotation tool's export, matched to the sentences of a run."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from typing import TypeAlias

import attrs
import numpy as np

import voteens
from voteens import Corpus, Document, Notice, ReadOptions, Run, Sentence, VoteensError
from voteens_loop.reviewing import review
from voteens_loop.runs import AnyPath, Notify
from voteens_loop.sentences import came_as_tokens, sentence_documents

Export: TypeAlias = AnyPath | Corpus | Iterable[AnyPath | Document | Sentence]
Label: TypeAlias = tuple[str, int, int]
"""A type, a start and an end."""
_Address: TypeAlias = tuple[str, int]

_SPACE = re.compile(r"\s+")


@attrs.frozen
class Correction:
    """Offsets count the characters of `document`, which is a sentence or the stretch of raw text that holds it."""

    document: Document
    removed: frozenset[Label]
    added: frozenset[Label]


def export_name(export: Export) -> str:
    """What messages call it."""
    return str(export) if isinstance(export, str | PathLike) else "the export"


def read_corrections(
    run: Run, export: Export, options: ReadOptions, names: Sequence[str], notify: Notify
) -> tuple[list[Correction], int]:
    """Those that change something, and how many sentences were matched."""
    corrected = voteens.read_corpus(export, attrs.evolve(options, task=run.results.task))
    for notice in corrected.notices:
        notify(notice)
    addresses: defaultdict[str, list[_Address]] = defaultdict(list)
    for name, corpus in run.splits.items():
        for number, tokens in enumerate(corpus.text.sentences()):
            addresses[_without_spaces("".join(tokens))].append((name, number))
    chooser = _CopyChooser(run, names)
    matched: dict[_Address, Document] = {}
    lost: defaultdict[str, list[Document]] = defaultdict(list)
    for record in corrected.documents():
        everywhere = addresses.get(_without_spaces(record.text), [])
        if not (copies := [each for each in everywhere if each[0] in names]):
            lost[everywhere[0][0] if everywhere else ""].append(record)
        elif not record.abstains:
            address = chooser.choose(copies, _place_of(record), matched)
            if _labels(earlier := matched.setdefault(address, record)) != _labels(record):
                raise VoteensError(
                    f"{record.file}:{record.line}: this sentence is also on line {earlier.line}, with other labels. "
                    "Keep one of the two."
                )
    notices = [_unmatched(split, records) for split, records in lost.items()]
    if not matched:
        causes = " ".join(f"{each.place}: {each.message}" for each in notices) or "Export it with its annotations."
        raise VoteensError(f"{export_name(export)}: no correction matches a sentence of {run.folder}. {causes}")
    for notice in notices:
        notify(notice)
    found = (
        each for name in names for each in _corrections(run.splits[name], name, matched, came_as_tokens(corrected))
    )
    return [each for each in found if each.added or each.removed], len(matched)


@attrs.define
class _CopyChooser:
    run: Run
    names: Sequence[str]
    _ranks: dict[_Address, int] | None = None

    def choose(self, copies: list[_Address], place: str | None, taken: dict[_Address, Document]) -> _Address:
        """The copy of a sentence at this place or, failing that, the next that `review` listed."""
        copies = [each for each in copies if self._place(*each) == place] or copies
        if len(copies) == 1:
            return copies[0]
        if self._ranks is None:
            split = self.names[0] if len(self.names) == 1 else None
            findings = review(self.run, split=split, on_notice=lambda _: None)
            self._ranks = {(each.split, each.sentence): rank for rank, each in enumerate(findings)}
        ranks = self._ranks
        return min(copies, key=lambda each: (each in taken, ranks.get(each, len(ranks))))

    def _place(self, split: str, number: int) -> str:
        corpus = self.run.splits[split]
        return corpus.place(corpus.text.offsets[number])


def _unmatched(split: str, records: list[Document]) -> Notice:
    cause = "match no sentence of the run. Their text must stay as `review` wrote it"
    cause = f"are of the {split} set. To merge those, say --split {split}" if split else cause
    return Notice(
        f"{len(records):,} records, the first here, are left out, as they {cause}.",
        f"{records[0].file}:{records[0].line}",
    )


def _place_of(record: Document) -> str | None:
    """The `FILE:LINE` that `review` gave it, if the tool has kept that."""
    match record.fields:
        case {"place": str(place)}:
            return place
        case {"file": file, "line": line}:
            return f"{file}:{line}"
    return None


def _without_spaces(text: str) -> str:
    return _SPACE.sub("", text)


def _labels(document: Document) -> dict[Label, tuple[int, int]]:
    """With offsets that count no white space, and so hold however a tool has spaced the text; and as they are."""
    before = np.cumsum([0, *(not each.isspace() for each in document.text)]).tolist()
    return {(each.type, before[each.start], before[each.end]): (each.start, each.end) for each in document.entities}


def _corrections(
    corpus: Corpus, split: str, matched: dict[_Address, Document], in_tokens: bool
) -> Iterator[Correction]:
    numbers = np.array([number for name, number in matched if name == split], dtype=np.int64)
    holders = _document_of_each_sentence(corpus)
    # A format of tokens shows an entity that ends inside a token as having all of it.
    shown = attrs.evolve(corpus, entities=attrs.evolve(corpus.entities, cuts=None)) if in_tokens else corpus
    sides = zip(numbers.tolist(), sentence_documents(corpus, numbers), sentence_documents(shown, numbers), strict=True)
    for number, sentence, seen in sides:
        (holder, shift), wanted = holders[number], _labels(matched[split, number])
        letters = [shift + at for at, each in enumerate(sentence.text) if not each.isspace()]
        had = _labels(seen)
        gone = {(kind, *had[kind, start, end]) for kind, start, end in had.keys() - wanted.keys()}
        removed = (
            (exact.type, shift + exact.start, shift + exact.end)
            for exact, each in zip(sentence.entities, seen.entities, strict=True)
            if (each.type, each.start, each.end) in gone
        )
        added = ((kind, letters[a], letters[b - 1] + 1) for kind, a, b in wanted.keys() - had.keys() if a < b)
        yield Correction(holder, frozenset(removed), frozenset(added))


def _document_of_each_sentence(corpus: Corpus) -> list[tuple[Document, int]]:
    """With the place at which the sentence starts there."""
    documents = corpus.documents(with_sentences=True)
    return [(document, places[0][0]) for document in documents for places in filter(None, document.sentences or ())]
