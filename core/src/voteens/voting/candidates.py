"""Every entity that any member proposed, and the choice among those that overlap."""

from collections.abc import Collection, Sequence
from typing import Literal, Self

import attrs
import numpy as np

from voteens.base.arrays import Bools, Floats, Ints, ranges
from voteens.corpus.nesting import Nesting
from voteens.corpus.spans import Spans, concatenated
from voteens.interfaces.ballots import Ballots


@attrs.frozen(eq=False)
class Candidates:
    """Each entity that any member proposed, once."""

    spans: Spans
    """The candidates, in text order. Each is a copy of the first proposal of it."""
    proposals: Spans
    """All the members' entities, one member after another."""
    places: Ints
    """`[candidates, members]`: where the member's proposal of the candidate is in `proposals`, or else -1."""

    @classmethod
    def of(cls, members: Sequence[Spans], *, by_type: bool = True) -> Self:
        """Gather the members' entities.

        With `by_type`, the members must number their types alike. Without it, one extent is one candidate.
        """
        proposals = concatenated(members)
        starts, ends = (proposals.starts, proposals.ends) if proposals.cuts is None else proposals.extents()
        keys = np.array([proposals.type_ids, -ends, starts] if by_type else [-ends, starts])
        order = np.lexsort(keys)
        keys, is_new = keys.take(order, axis=1), np.empty(len(order), dtype=bool)
        is_new[:1] = True
        np.logical_or.reduce(keys[:, 1:] != keys[:, :-1], out=is_new[1:])
        firsts, proposers = order[is_new], np.arange(len(members)).repeat([len(each.starts) for each in members])
        places = np.empty((len(firsts), len(members)), dtype=np.int64)
        places.fill(-1)
        places[is_new.cumsum() - 1, proposers[order]] = order
        return cls(proposals[firsts], proposals, places)

    @property
    def proposed_by(self) -> Bools:
        """`[candidates, members]`: whether the member proposed the candidate."""
        return self.places >= 0


@attrs.frozen(eq=False)
class Overlaps:
    """The pairs of spans that cannot both be kept, by their places. The first of a pair is the earlier."""

    firsts: Ints
    seconds: Ints

    @classmethod
    def on(cls, ballots: Ballots, spans: Spans) -> Self:
        """Find the clashes among spans in text order. They may nest if the ballots' `nesting` allows it."""
        return cls.among(spans, "nested", ballots.nesting.pairs) if ballots.nesting else cls.among(spans)

    @classmethod
    def among(
        cls, spans: Spans, policy: Literal["flat", "nested"] = "flat", pairs: Collection[tuple[str, str]] = ()
    ) -> Self:
        """Find the clashes among spans in text order. With the policy `flat`, no two may share a character.

        With `nested`, a span may hold a shorter one, and two may share an extent if their types are among `pairs`.
        """
        starts, ends = (spans.starts, spans.ends) if spans.cuts is None else spans.extents()
        following, first_clear = np.arange(1, len(starts) + 1), starts.searchsorted(ends)
        if not np.count_nonzero(first_clear > following):
            return cls(following[:0], following[:0])
        firsts, seconds = (following - 1).repeat(first_clear - following), ranges(following, first_clear)
        if policy == "flat":
            return cls(firsts, seconds)
        is_same = (starts[firsts] == starts[seconds]) & (ends[firsts] == ends[seconds])
        for at in np.flatnonzero(is_same) if pairs else ():
            pair = spans.types[spans.type_ids[firsts[at]]], spans.types[spans.type_ids[seconds[at]]]
            is_same[at] = pair not in pairs and pair[::-1] not in pairs
        clashes = is_same | (ends[firsts] < ends[seconds])
        return cls(firsts[clashes], seconds[clashes])

    def resolve(self, scores: Floats, threshold: Floats | float = -np.inf) -> Bools:
        """Which spans are kept: those above the threshold, best first, unless they clash with one already kept.

        Of equals, the earlier wins. `scores` has one for each span, or is `[spans, votes]` to settle many votes.
        """
        kept = np.ascontiguousarray(scores > threshold)
        if not len(self.firsts):
            return kept
        table = kept.reshape(len(kept), -1)
        pair, vote = np.nonzero(table.take(self.firsts, axis=0) & table.take(self.seconds, axis=0))
        first, second = (side[pair] * table.shape[1] + vote for side in (self.firsts, self.seconds))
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


def settled(entities: Spans, nesting: Nesting | None) -> Spans:
    """The surest entities that can stand together in a nested run. In a flat run, all of them unchanged."""
    if not nesting or len(entities) < 2:
        return entities
    return nesting.ordered(entities[Overlaps.among(entities, "nested", nesting.pairs).resolve(entities.scores)])


def shares(members: tuple[Spans, ...]) -> Spans:
    """Every candidate, scored by the share of members that proposed it. The members must number their types alike."""
    proposals = concatenated(members)
    starts, ends = proposals.extents()
    keys = np.stack([starts, -ends, proposals.type_ids])
    _, firsts, counts = np.unique(keys, axis=1, return_index=True, return_counts=True)
    return attrs.evolve(proposals[firsts], scores=np.minimum(counts / len(members), 1))


def rejected_by(kept: Spans, members: Sequence[Spans]) -> Spans:
    """The candidates that are not kept. Each scores the log of the members' mean score for it; no score counts as 1."""
    candidates = Candidates.of(members)
    scores = np.append(np.where(candidates.proposals.scores > 0, candidates.proposals.scores, 1), 0)
    spans = attrs.evolve(candidates.spans, scores=np.log(scores[candidates.places].mean(axis=1)))
    return spans[~spans.found_in(kept)]
