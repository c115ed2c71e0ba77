"""Entities inside entities: the flat views of them that a learner is given, and which types may share an extent."""

from collections import Counter
from typing import Literal, Self, TypeAlias

import attrs
import numpy as np

from voteens.base.arrays import Ints
from voteens.corpus.spans import Spans

View: TypeAlias = Literal["outermost", "middle", "innermost"]
DEFAULT_VIEWS: tuple[View, ...] = ("outermost", "innermost")
_LEAST_INNER_SHARE = 0.005
_LEAST_SHARED_EXTENTS = 2


@attrs.frozen
class Nesting:
    """Says that an entity may lie inside another, though no two may cross."""

    pairs: tuple[tuple[str, str], ...] = ()
    """The types that may share one extent, the outer first."""

    @classmethod
    def of(cls, *labellings: Spans) -> Self:
        """Learn the pairs from labelled entities: types that share an extent more than once, in their usual order."""
        counts = Counter(pair for each in labellings for pair in _twins(each)[1] if pair[0] != pair[1])
        pairs: list[tuple[str, str]] = []
        for pair, count in counts.most_common():
            if count + counts[pair[::-1]] >= _LEAST_SHARED_EXTENTS and pair[::-1] not in pairs:
                pairs.append(pair)
        return cls(tuple(pairs))

    def ordered(self, entities: Spans) -> Spans:
        """The entities, with any two that share an extent put in the order of their pair."""
        if not self.pairs:
            return entities
        order = np.arange(len(entities))
        for place, pair in zip(*_twins(entities), strict=True):
            if pair[::-1] in self.pairs:
                order[[place, place + 1]] = order[[place + 1, place]]
        return entities[order]


def flat_view(entities: Spans, view: View) -> Spans:
    """The entities of one view. The `middle` view is the outermost of those that hold at most one layer."""
    if view != "outermost":
        holds = _holds_another(entities)
        if view == "middle":
            holds[holds] = _holds_another(entities[holds])
        entities = entities[~holds]
    return entities.outermost()


def is_worth_nesting(entities: Spans) -> bool:
    """Whether enough are inner to be learned. A corpus that is meant to be flat often has a few by mistake."""
    total = len(entities.distinct())
    return total - len(entities.outermost()) > _LEAST_INNER_SHARE * total


def _holds_another(entities: Spans) -> np.ndarray:
    ends = entities.extents()[1]
    holds = np.zeros(len(ends), dtype=bool)
    holds[:-1] = np.minimum.accumulate(ends[::-1])[::-1][1:] <= ends[:-1]
    return holds


def _twins(entities: Spans) -> tuple[Ints, list[tuple[str, str]]]:
    """The place of each entity that has the extent of the next, and the types of the two."""
    (starts, ends), names, ids = entities.extents(), entities.types, entities.type_ids
    places = np.flatnonzero((starts[1:] == starts[:-1]) & (ends[1:] == ends[:-1]))
    return places, [(names[ids[place]], names[ids[place + 1]]) for place in places]
