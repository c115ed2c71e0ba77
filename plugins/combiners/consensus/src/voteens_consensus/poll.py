"""Every entity that any member proposed, and where each member that answered there stands on it."""

from typing import Self

import attrs
import numpy as np
from numpy.typing import NDArray

from voteens import Ballots, Floats, Ints, Overlaps, Spans

Mask = NDArray[np.bool_]


@attrs.frozen(eq=False)
class Poll:
    """A stance is one member's on one candidate. A member has none where it abstained, so a crowd has few."""

    candidates: Spans
    overlaps: Overlaps
    member_count: int
    candidate: Ints
    """The candidate of each stance, in order. The arrays that follow also have a value for each stance."""
    member: Ints
    proposed: Mask
    nearly: Mask
    """Whether the member proposed these ends with another type, or this type with other ends."""
    touches: Mask
    """Whether the member proposed this candidate, or something that cannot stand beside it."""
    contradicts: Mask
    """It proposed something that cannot stand beside this, and that is no mere part of it."""

    @classmethod
    def of(cls, ballots: Ballots) -> Self:
        count = len(ballots.members)
        spans, proposals = _proposals(ballots)
        overlaps, (starts, ends) = Overlaps.on(ballots, spans), spans.extents()
        one, other = np.append(overlaps.firsts, overlaps.seconds), np.append(overlaps.seconds, overlaps.firsts)
        has_same_ends = (starts[one] == starts[other]) & (ends[one] == ends[other])
        is_near = has_same_ends | (spans.type_ids[one] == spans.type_ids[other])
        is_part = ~has_same_ends & (starts[one] <= starts[other]) & (ends[other] <= ends[one])

        # Each proposer of `other` takes a stance on `one`.
        firsts, lasts = (proposals.searchsorted(each * count) for each in (other, other + 1))
        pairs = np.repeat(np.arange(len(one)), lasts - firsts)
        rivals = (
            one[pairs] * count + proposals[firsts[pairs] + np.arange(len(pairs)) - pairs.searchsorted(pairs)] % count
        )

        near = rivals[is_near[pairs]]
        stances = np.unique(np.concatenate([proposals, near, *_answered(ballots, spans)]))
        proposed, nearly, touches, contradicts = (
            np.isin(stances, each, kind="sort") for each in (proposals, near, rivals, rivals[~is_part[pairs]])
        )
        candidate, member = np.divmod(stances, count)
        masks = proposed, nearly & ~proposed, touches | proposed, contradicts & ~proposed
        return cls(spans, overlaps, count, candidate, member, *masks)

    @property
    def type_ids(self) -> Ints:
        """The type of each stance's candidate."""
        return self.candidates.type_ids[self.candidate]

    def by_candidate(self, values: Floats | Mask) -> Floats:
        """The sum over each candidate's stances."""
        return np.bincount(self.candidate, values, len(self.candidates)).astype(np.float64)

    def by_member(self, values: Floats | Mask) -> Floats:
        """`[members, types]`: the sum over each member's stances on each type."""
        types = len(self.candidates.types)
        sums = np.bincount(self.member * types + self.type_ids, values, self.member_count * types)
        return sums.reshape(self.member_count, types).astype(np.float64)

    def of_others(self, values: Floats | Mask, groups: Ints) -> Floats:
        """For each stance, the sum over its candidate's stances, less those of its own group of copies."""
        own = self.within_group(values, groups)
        return np.asarray((self.by_candidate(values)[self.candidate] - own).round(12))

    def within_group(self, values: Floats | Mask, groups: Ints) -> Floats:
        """For each stance, the sum over those that its group of copies has on its candidate."""
        if len(np.unique(groups)) == len(groups):
            return values.astype(np.float64)
        _, cells = np.unique(self.candidate * self.member_count + groups[self.member], return_inverse=True)
        return np.bincount(cells, values).astype(np.float64)[cells]

    def in_pairs(self) -> tuple[Floats, Floats]:
        """`[members, members]`: the entities that both proposed, and all that either gave where both answered."""
        from scipy.sparse import csr_array

        shape = self.member_count, len(self.candidates)
        proposed, answered = (
            csr_array((values.astype(np.float64), (self.member, self.candidate)), shape)
            for values in (self.proposed, np.ones(len(self.member)))
        )
        offered = (proposed @ answered.T).toarray()
        return (proposed @ proposed.T).toarray(), offered + offered.T


def _proposals(ballots: Ballots) -> tuple[Spans, Ints]:
    """The candidates, and each proposal as `candidate * members + member`, in order."""
    count, types = len(ballots.members), ballots.label_set.types
    # Joining puts them in order, so each carries its member as its score.
    signed = [attrs.evolve(each, scores=np.full(len(each), float(at))) for at, each in enumerate(ballots.members)]
    joined = Spans.join(signed).with_types(types)
    starts, ends = joined.extents()
    order = np.lexsort((joined.type_ids, -ends, starts))
    is_new = np.diff(np.stack([starts, ends, joined.type_ids])[:, order], prepend=-1).any(axis=0)
    return joined[order[is_new]], np.unique((is_new.cumsum() - 1) * count + joined.scores[order].astype(np.int64))


def _answered(ballots: Ballots, candidates: Spans) -> list[Ints]:
    count = len(ballots.members)
    if ballots.abstained is None:
        return [np.arange(len(candidates) * count)]
    return [np.flatnonzero(~gaps[candidates.starts]) * count + at for at, gaps in enumerate(ballots.abstained)]
