"""Every stretch of text that a member proposed, whatever it called it, and which stretches overlap."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np

from voteens import Floats, Ints, Spans

NO_KIND = -1


@attrs.frozen(eq=False)
class Proposals:
    spans: Spans
    """The distinct extents, in order. Their types mean nothing."""
    kinds: Ints
    """`[extents, members]`: the member's own type, numbered through all members' `names`, or `NO_KIND`."""
    scores: Floats
    """`[extents, members]`."""

    @classmethod
    def of(cls, members: Sequence[Spans], names: Sequence[Sequence[str]]) -> Self:
        """`names` are the own types of each member that count. Entities of other types are passed over."""
        kinds, first_kind = [], 0
        for member, known in zip(members, names, strict=True):
            numbers = [first_kind + known.index(name) if name in known else NO_KIND for name in member.types]
            kinds.append(np.array(numbers, dtype=np.int64)[member.type_ids])
            first_kind += len(known)
        starts, ends, scores = (
            np.concatenate([getattr(member, field) for member in members]) for field in ("starts", "ends", "scores")
        )
        is_cut = any(member.cuts is not None for member in members)
        cuts = np.vstack([member.all_cuts() for member in members]) if is_cut else None
        joined = Spans(starts, ends, np.concatenate(kinds), (), scores, cuts=cuts)
        voters = np.repeat(np.arange(len(members)), [len(member) for member in members])

        lefts, rights = joined.extents()
        order = np.lexsort((-rights, lefts))
        order = order[joined.type_ids[order] != NO_KIND]
        is_new = np.ones(len(order), dtype=bool)
        is_new[1:] = (lefts[order[1:]] != lefts[order[:-1]]) | (rights[order[1:]] != rights[order[:-1]])
        cells, shape = (np.cumsum(is_new) - 1, voters[order]), (np.count_nonzero(is_new), len(members))
        kind_table, score_table = np.full(shape, NO_KIND), np.zeros(shape, dtype=np.float32)
        kind_table[cells], score_table[cells] = joined.type_ids[order], scores[order]
        return cls(joined[order[is_new]], kind_table, score_table)

    def __getitem__(self, chosen: Ints) -> "Proposals":
        return Proposals(self.spans[chosen], self.kinds[chosen], self.scores[chosen])


def runs(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Every number of every `range(start, end)`: which range it is in, and the number."""
    lengths = ends - starts
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (ends - np.cumsum(lengths))[owners]


def overlapping(spans: Spans) -> tuple[Ints, Ints]:
    """Each pair of ordered spans that share a character, the earlier first."""
    lefts, rights = spans.extents()
    return runs(np.arange(1, len(spans) + 1), np.searchsorted(lefts, rights))


def gold_types(spans: Spans, gold: Spans) -> Ints:
    """The type of the gold entity with each span's extent, or the number of types where there is none."""
    if not len(gold):
        return np.full(len(spans), len(gold.types))
    (lefts, rights), (gold_lefts, gold_rights) = spans.extents(), gold.extents()
    nearest = np.searchsorted(gold_lefts[:-1], lefts)
    is_same = (gold_lefts[nearest] == lefts) & (gold_rights[nearest] == rights)
    return np.where(is_same, gold.type_ids[nearest], len(gold.types))


def best_apart(spans: Spans) -> Spans:
    """Of ordered spans, the best first, unless they overlap one already taken."""
    earlier, later = overlapping(spans)
    if not len(earlier):
        return spans
    earlier_wins = spans.scores[earlier] >= spans.scores[later]
    winners, losers = np.where(earlier_wins, earlier, later), np.where(earlier_wins, later, earlier)
    order, kept = np.lexsort((winners, -spans.scores[winners])), [True] * len(spans)
    for winner, loser in zip(winners[order].tolist(), losers[order].tolist(), strict=True):
        if kept[winner]:
            kept[loser] = False
    return spans[np.array(kept)]
