"""Every entity that any member proposed, who proposed it, and which others it overlaps."""

from typing import Self

import attrs
import numpy as np

from voteens.base.arrays import Bools, Floats, Ints, ranges
from voteens.corpus.spans import Spans, concatenated


@attrs.frozen(eq=False)
class Overlaps:
    """The pairs of spans that overlap. The first of a pair is the earlier in the spans' order."""

    firsts: Ints
    seconds: Ints

    @classmethod
    def among(cls, spans: Spans) -> Self:
        following = np.arange(len(spans)) + 1
        first_clear = np.searchsorted(*spans.extents())
        if not np.count_nonzero(first_clear > following):
            return cls(following[:0], following[:0])
        return cls(np.repeat(following - 1, first_clear - following), ranges(following, first_clear))

    def resolve(self, scores: Floats, thresholds: Floats) -> Bools:
        """Keep spans above the threshold, best first, unless they overlap one already kept.

        `scores` is `[spans, votes]`, and all the votes are settled together.
        """
        kept = np.ascontiguousarray(scores > thresholds)
        if not len(self.firsts):
            return kept
        pair, vote = np.nonzero(kept.take(self.firsts, axis=0) & kept.take(self.seconds, axis=0))
        first, second = (side[pair] * scores.shape[1] + vote for side in (self.firsts, self.seconds))
        first_wins = scores.take(first) >= scores.take(second)
        stronger, weaker = np.where(first_wins, first, second), np.where(first_wins, second, first)
        alive = kept.reshape(-1)
        while len(stronger):
            threatened = np.zeros(len(alive), dtype=bool)
            threatened[weaker] = True
            alive[weaker[~threatened[stronger]]] = False
            unsettled = alive[stronger] & alive[weaker]
            stronger, weaker = stronger[unsettled], weaker[unsettled]
        return kept


@attrs.frozen(eq=False)
class Candidates:
    spans: Spans
    proposed_by: Bools
    """`[candidates, members]`."""

    @classmethod
    def of(cls, members: tuple[Spans, ...]) -> Self:
        """The members must number their types alike."""
        everyone = concatenated(members)
        starts, ends = everyone.extents()
        order = np.lexsort((everyone.type_ids, -ends, starts))
        is_new = np.ones(len(order), dtype=bool)
        ordered = np.array([starts, ends, everyone.type_ids]).take(order, axis=1)
        is_new[1:] = (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)
        proposers = np.arange(len(members)).repeat([len(member.starts) for member in members])
        proposed_by = np.zeros((np.count_nonzero(is_new), len(members)), dtype=bool)
        proposed_by[is_new.cumsum() - 1, proposers[order]] = True
        return cls(everyone[order[is_new]], proposed_by)


def shares(members: tuple[Spans, ...]) -> Spans:
    """Every candidate, scored by the share of members that proposed it. The members must number their types alike."""
    candidates = Candidates.of(members)
    return attrs.evolve(candidates.spans, scores=candidates.proposed_by.mean(axis=1))
