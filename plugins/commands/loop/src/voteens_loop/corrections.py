"""An annotation tool's export, matched to the passages of a run."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from os import PathLike
from typing import TypeAlias

import attrs

import voteens
from voteens import Corpus, Document, Notice, ReadOptions, Run, Sentence, VoteensError
from voteens_loop.passages import Passage
from voteens_loop.reviewing import review
from voteens_loop.runs import AnyPath, Notify

Export: TypeAlias = AnyPath | Corpus | Iterable[AnyPath | Document | Sentence]
Label: TypeAlias = tuple[str, int, int]
"""A type, a start and an end."""

_SPACE = re.compile(r"\s+")
_NAME_OF_TASK = re.compile(r"\d+-(\w+)-(\d+)")
_MOST_EMPTIED = 5
"""An export with no entity at all that would empty more sentences than this is taken to have lost its labels."""


@attrs.frozen
class Correction:
    """Offsets count the characters of the passage."""

    passage: Passage
    source: str
    """`FILE:LINE` in the export."""
    removed: frozenset[Label]
    added: frozenset[Label]


def export_name(export: Export) -> str:
    """What messages call it."""
    return str(export) if isinstance(export, str | PathLike) else "the export"


def checksum(document: Document) -> str:
    """A checksum of the labels. A task whose labels still have the checksum that it was sent with is untouched."""
    return "c" + hashlib.sha256(repr(sorted(_labels(document))).encode()).hexdigest()[:12]


def read_corrections(
    run: Run, passages: Sequence[Passage], export: Export, options: ReadOptions, names: Sequence[str], notify: Notify
) -> tuple[list[Correction], int]:
    """The corrections that change something, and how many passages were matched."""
    options = attrs.evolve(options, task=run.results.task, side="gold")
    records = [each for each in voteens.read_documents(export, options, on_notice=notify) if not each.abstains]
    matched: dict[Passage, Document] = {}
    lost: defaultdict[str, list[Document]] = defaultdict(list)
    for record, passage in _Matcher(run, passages, names).pairs(records):
        if passage is None or passage.split not in names:
            lost[passage.split if passage else ""].append(record)
        elif _labels(earlier := matched.setdefault(passage, record)).keys() != _labels(record).keys():
            raise VoteensError(
                f"{_source(record)}: this sentence is also at {_source(earlier)}, with other labels. Keep only one."
            )
    notices = [_unmatched(split, own) for split, own in lost.items()]
    if not matched:
        causes = " ".join(map(str, notices)) or "No task in it is labelled. Export it with its annotations."
        raise VoteensError(f"{export_name(export)}: no correction matches a sentence of {run.folder}. {causes}")
    for notice in notices:
        notify(notice)
    # A format of tokens that has dropped the fields may have dropped inner entities too.
    is_flat = all(each.tokenized and not each.fields and not _inner(_labels(each)) for each in records)
    touched = {passage: x for passage, x in matched.items() if x.fields.get("checksum") != checksum(x)}
    found = (_correction(passage, record, is_flat=is_flat) for passage, record in touched.items())
    corrections = [each for each in found if each.added or each.removed]
    if len(corrections) > _MOST_EMPTIED and not any(each.entities for each in records):
        raise VoteensError(
            f"{export_name(export)}: this has no entity at all, so merging it would empty {len(corrections):,} "
            "sentences. Export it with its labels. If they are all to go, add a sentence that keeps an entity."
        )
    return corrections, len(matched)


@attrs.frozen(slots=False)
class _Matcher:
    run: Run
    passages: Sequence[Passage]
    names: Sequence[str]

    def pairs(self, records: Sequence[Document]) -> Iterator[tuple[Document, Passage | None]]:
        """Each record with its passage, if it has one. Copies of a sentence are told apart by what `review` wrote."""
        by_text: defaultdict[str, list[Passage]] = defaultdict(list)
        for passage in self.passages:
            by_text[_SPACE.sub("", passage.document.text)].append(passage)
        undecided: defaultdict[tuple[Passage, ...], list[Document]] = defaultdict(list)
        for record in records:
            copies = by_text.get(_SPACE.sub("", record.text), [])
            if not copies and "checksum" in record.fields and _place_of(record) in self._places:
                raise VoteensError(
                    f"{_source(record)}: this is no longer the text at {_place_of(record)}, so its labels cannot be "
                    "merged. Put the text back as `review` wrote it, or remove the record."
                )
            copies = [each for each in copies if each.place == _place_of(record)] or copies
            copies = [each for each in copies if (each.split, str(each.sentence)) == _address_of(record)] or copies
            copies = [each for each in copies if each.split in self.names] or copies[:1]
            if len(copies) > 1:
                undecided[tuple(copies)].append(record)
            else:
                yield record, next(iter(copies), None)
        for same, own in undecided.items():
            yield from self._among_copies(own, same)

    def _among_copies(
        self, records: Sequence[Document], copies: Sequence[Passage]
    ) -> Iterator[tuple[Document, Passage]]:
        """For records that have lost their place. They are matched only where it makes no difference which is which."""
        listed = [each for each in copies if (each.split, each.sentence) in self._ranks]
        listed = sorted(listed, key=lambda each: self._ranks[each.split, each.sentence])
        sent = listed if len(records) <= len(listed) else list(copies)
        had, wanted = ([checksum(each) for each in own] for own in ([each.document for each in sent], records))
        if Counter(wanted) == Counter(had[: len(wanted)]):
            by_labels = sorted(sent[: len(wanted)], key=lambda each: checksum(each.document))
            return zip(sorted(records, key=checksum), by_labels, strict=True)
        if len(records) == len(sent) and 1 in (len(set(had)), len(set(wanted))):
            return zip(records, sent, strict=True)
        where = "; ".join(f'"split": "{x.split}", "sentence": {x.sentence} ({x.place})' for x in copies[:5])
        raise VoteensError(
            f"{_source(records[0])}: the corpus has this sentence {len(copies):,} times, and the record does not say "
            f"which is meant. Export it with the fields that `review` gave it, or add one of: {where}."
        )

    @cached_property
    def _places(self) -> set[str]:
        return {each.place for each in self.passages}

    @cached_property
    def _ranks(self) -> dict[tuple[str, int], int]:
        if self.run.candidates.keys().isdisjoint(self.names):
            return {}
        findings = review(self.run, split=self.names[0] if len(self.names) == 1 else None, on_notice=lambda _: None)
        return {(each.split, each.sentence): rank for rank, each in enumerate(findings)}


def _source(record: Document) -> str:
    return f"{record.file}:{record.line}"


def _unmatched(split: str, records: Sequence[Document]) -> Notice:
    cause = f"are of the {split} set. To merge those, say --split {split}" if split else "are no sentences of the run"
    return Notice(f"{len(records):,} records, the first here, are left out, as they {cause}.", _source(records[0]))


def _place_of(record: Document) -> str | None:
    """The `FILE:LINE` that `review` gave it, if the tool has kept that."""
    match record.fields:
        case {"place": str(place)}:
            return place
        case {"file": file, "line": line}:
            return f"{file}:{line}"
    return None


def _address_of(record: Document) -> tuple[str, str]:
    """Its split and the number of its sentence: from its fields or, in brat, which has none, from its name."""
    if named := _NAME_OF_TASK.fullmatch(str(record.id)):
        return named[1], named[2]
    return str(record.fields.get("split")), str(record.fields.get("sentence"))


def _letters_before(text: str) -> list[int]:
    return [0, *accumulate(not each.isspace() for each in text)]


def _labels(document: Document) -> dict[Label, Label]:
    """With offsets that count no white space, and so hold however a tool has spaced the text; and as they are."""
    before = _letters_before(document.text)
    spaced = [(each.type, each.start, each.end) for each in document.entities]
    return {(kind, before[a], before[b]): (kind, a, b) for kind, a, b in spaced if before[a] < before[b]}


def _inner(labels: Mapping[Label, Label]) -> set[Label]:
    inner, reach = set(), 0
    for label in labels:
        if label[1] < reach:
            inner.add(label)
        else:
            reach = label[2]
    return inner


def _correction(passage: Passage, record: Document, *, is_flat: bool) -> Correction:
    had, wanted = _labels(passage.document), _labels(record)
    shown = {label: _as_tokens_show_it(label, record) for label in had}
    unseen = _inner(had) if is_flat else set()
    removed = (had[label] for label in had if shown[label] not in wanted and label not in unseen)
    letters = [at for at, each in enumerate(passage.document.text) if not each.isspace()]
    added = ((kind, letters[a], letters[b - 1] + 1) for kind, a, b in wanted.keys() - set(shown.values()))
    return Correction(passage, _source(record), frozenset(removed), frozenset(added))


def _as_tokens_show_it(label: Label, record: Document) -> Label:
    """A record of tokens has all of a token for an entity that starts or ends inside it."""
    if not record.tokenized:
        return label
    kind, start, end = label
    edges = [0, *accumulate(len(_SPACE.sub("", token)) for token in record.tokenized.tokens)]
    return kind, max(each for each in edges if each <= start), min(each for each in edges if each >= end)
