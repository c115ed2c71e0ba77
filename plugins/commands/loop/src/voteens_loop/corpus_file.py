"""A file of a run's corpus as it is now, and the changes that are to be made in it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self, TypeAlias

import attrs

import voteens
from voteens import Corpus, Document, Mention, ReadOptions, VoteensError

Change: TypeAlias = tuple[Mention | None, Mention | None]
"""An entity of the file, and what it becomes. One that is added has no first, and one that is removed no second."""
Place: TypeAlias = tuple[int, int]
"""The number of a document in its file, and an offset into it."""


@attrs.define
class CorpusFile:
    path: Path
    options: ReadOptions
    documents: list[Document]
    """With the file's own names of types and its own offsets, white space included."""
    changes: dict[int, list[Change]] = attrs.field(factory=dict)
    """The changes to make, by the number of the document."""

    @classmethod
    def read(cls, path: Path, options: ReadOptions) -> Self:
        if not path.is_file():
            raise VoteensError(
                f"{path}: the run read this file, and it is not there now. Put it back or, after `combine`, merge from "
                "the folder in which you ran that."
            )
        return cls(path, options, list(voteens.read_documents(path, options, on_notice=lambda _: None)))

    @property
    def is_standoff(self) -> bool:
        """Whether its text is in a `.txt` file beside it."""
        return self.path.suffix in (".ann", ".a1") and self.path.with_suffix(".txt").is_file()

    def corrected(self, at: int) -> Document:
        document, changes = self.documents[at], self.changes.get(at)
        if not changes:
            return document
        gone = [old for old, _ in changes if old]
        entities = [each for each in document.entities if each not in gone] + [new for _, new in changes if new]
        return attrs.evolve(document, entities=tuple(sorted(entities, key=lambda each: (each.start, -each.end))))

    def corrected_documents(self) -> list[Document]:
        return [self.corrected(at) for at in range(len(self.documents))]

    def as_tokens(self, *, corrected: bool = False) -> Corpus:
        """Raises ValueError unless it is in a format of tokens."""
        if not self.documents[0].tokenized:
            raise ValueError("raw text")
        return Corpus.from_documents(self.corrected_documents() if corrected else self.documents)

    def locate(self, parts: Sequence[Document]) -> list[Place | None]:
        """Where each of a run's documents stands. It may be a part of one, if a split cut that or dropped its serial.

        No two get the same place. Copies on one line are told apart by their ids, their labels and their order.
        """
        on_line, whole = defaultdict(list), defaultdict(list)
        for at, document in enumerate(self.documents):
            if not document.abstains:
                on_line[document.line].append(at)
                whole[document.line, document.text].append((at, 0))
        lines, places = sorted(on_line), list[Place | None]([None] * len(parts))
        taken: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)

        def free(options: Sequence[Place], length: int) -> list[Place]:
            return [(at, a) for at, a in options if all(a + length <= start or end <= a for start, end in taken[at])]

        # The longest go first, as a short one may also stand inside them.
        for number, part in sorted(enumerate(parts), key=lambda pair: -len(pair[1].text)):
            holders = on_line[lines[before - 1]] if (before := bisect_right(lines, part.line)) else []
            options = free(whole[part.line, part.text], len(part.text)) or free(
                [(at, start) for at in holders for start in _occurrences(part.text, self.documents[at])], len(part.text)
            )
            if options:
                at, start = places[number] = min(options, key=lambda place: self._misfit(part, place))
                taken[at].append((start, start + len(part.text)))
        return places

    def _misfit(self, part: Document, place: Place) -> tuple[bool, int, int]:
        document, shift = self.documents[place[0]], place[1]
        there = [each for each in document.entities if shift <= each.start < shift + len(part.text)]
        theirs, ours = {(m.start - shift, m.end - shift, m.type) for m in there}, {_label(m) for m in part.entities}
        return document.id != part.id, len({x[:2] for x in theirs} ^ {x[:2] for x in ours}), len(theirs ^ ours)

    def at(self, document: Document, mention: Mention) -> str:
        """`FILE:LINE` of an entity."""
        if document.tokenized:
            [entity] = attrs.evolve(document, entities=(mention,)).as_sentence().entities
            return f"{self.path}:{document.tokenized.lines[entity.token_start]}"
        return f"{self.path}:{mention.line or document.line}"

    def inside_a_token(self, document: Document, mention: Mention) -> VoteensError:
        return VoteensError(
            f"{self.at(document, mention)}: a correction starts or ends inside this token, as {mention.text[:60]!r}. "
            "Make it cover whole tokens."
        )

    def still_referred_to(self, document: Document, mention: Mention) -> VoteensError:
        return VoteensError(
            f"{self.at(document, mention)}: a correction removes {mention.text[:60]!r}, which a relation or a note "
            "refers to. Remove that from this file first, or keep the entity."
        )


def _label(mention: Mention) -> tuple[int, int, str]:
    return mention.start, mention.end, mention.type


def _occurrences(words: str, document: Document) -> Iterator[int]:
    if document.tokenized:
        yield from [len(document.text) - len(words)] if document.text.endswith(words) else []
        return
    start = -1
    while (start := document.text.find(words, start + 1)) >= 0:
        yield start
