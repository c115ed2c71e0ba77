"""Where a system and its members gave no answer, and saying so on documents."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TypeVar

import attrs
import numpy as np

from voteens.base.arrays import Bools, Ints
from voteens.corpus.documents import Document
from voteens.corpus.sentences import Sentence
from voteens.corpus.spans import Spans

Item = TypeVar("Item", Document, Sentence)


@attrs.frozen(eq=False)
class Silence:
    """The gaps in one system's answer. A document with no answer for a part of it has none at all."""

    owners: Ints = attrs.field(factory=lambda: np.zeros(0, dtype=np.int64))
    """The number of each token's document."""
    heard: Mapping[str, Bools | None] = attrs.field(factory=dict)
    """For each member that the system hears, the tokens that it gave no answer for, if there are any."""
    read: Mapping[str, Bools | None] = attrs.field(factory=dict)
    """The unanswered tokens of each recognizer whose answers are features of the members that vote."""

    @cached_property
    def tokens(self) -> Bools | None:
        """Where the system has no answer: all that it hears abstained, or a recognizer that they read did."""
        gaps = [each for each in self.read.values() if each is not None]
        silent = [each for each in self.heard.values() if each is not None]
        if silent and len(silent) == len(self.heard):
            gaps.append(np.logical_and.reduce(silent))
        return np.isin(self.owners, self.owners[np.logical_or.reduce(gaps)]) if any(map(np.any, gaps)) else None

    @property
    def incomplete(self) -> Bools | None:
        """Where any member that the system needs gave no answer."""
        return np.logical_or.reduce(list(self._gaps.values())) if self._gaps else None

    @property
    def _gaps(self) -> dict[str, Bools]:
        return {name: gaps for name, gaps in {**self.heard, **self.read}.items() if gaps is not None}

    @cached_property
    def _abstaining(self) -> set[int]:
        return set() if self.tokens is None else set(self.owners[self.tokens].tolist())

    @cached_property
    def _left_by(self) -> dict[str, set[int]]:
        return {name: set(self.owners[gaps].tolist()) for name, gaps in self._gaps.items()}

    def marked(self, item: Item, owner: int) -> Item:
        """A document, or a sentence of it, that says whether it has an answer and who gave none."""
        if not (self._left_by or item.unanswered_by):
            return item
        item = attrs.evolve(item, unanswered_by=tuple(name for name, left in self._left_by.items() if owner in left))
        return attrs.evolve(item, entities=(), abstains=True) if owner in self._abstaining else item

    def all_marked(self, documents: Iterable[Item]) -> list[Item]:
        """`marked` for all of the documents, in order. A sentence that came with no text is a document."""
        return [self.marked(each, owner) for owner, each in enumerate(documents)]


def answered(entities: Spans, *gaps: Bools | None) -> Spans:
    """The entities outside the gaps, each of which says for every token whether it has no answer."""
    for each in gaps:
        entities = entities if each is None else entities[~each[entities.starts]]
    return entities
