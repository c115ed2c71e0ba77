"""Every stretch of text that a member proposed, whatever it called it, and which stretches overlap."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Self

import attrs
import numpy as np

from voteens import Floats, Ints, Spans, compiled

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
        sizes = [len(member.starts) for member in members]
        voters = np.arange(len(members)).repeat(sizes)
        kind_of = _kinds_of_types(tuple([member.types for member in members]), tuple(map(tuple, names)))
        kinds = kind_of[voters, np.concatenate([member.type_ids for member in members])]
        starts, ends = np.concatenate([m.starts for m in members]), np.concatenate([m.ends for m in members])
        scores = np.concatenate([member.scores for member in members], dtype=np.float64)
        is_cut = any(member.cuts is not None for member in members)
        cuts = np.vstack([member.all_cuts() for member in members]) if is_cut else None
        joined = Spans(starts, ends, kinds, (), scores, cuts=cuts)

        lefts, rights = joined.extents()
        order = np.lexsort((-rights, lefts))
        rows = np.empty(len(order), dtype=np.int64)
        firsts = order[: _number_extents(lefts, rights, kinds, order, rows)]
        shape = len(firsts), len(members)
        kind_table, score_table = np.empty(shape, dtype=np.int64), np.zeros(shape, dtype=np.float32)
        _tabulate(rows, voters, kinds, scores, kind_table, score_table)
        return cls(joined[firsts], kind_table, score_table)

    def __getitem__(self, chosen: Ints) -> "Proposals":
        return Proposals(self.spans[chosen], self.kinds[chosen], self.scores[chosen])


@lru_cache(maxsize=16)
def _kinds_of_types(types: tuple[tuple[str, ...], ...], names: tuple[tuple[str, ...], ...]) -> Ints:
    """`[members, each one's types]`."""
    table, first_kind = np.full((len(types), max(map(len, types))), NO_KIND, dtype=np.int64), 0
    for row, own, known in zip(table, types, names, strict=True):
        row[: len(own)] = [first_kind + known.index(name) if name in known else NO_KIND for name in own]
        first_kind += len(known)
    return table


@compiled("int64[::1], int64[::1], int64[::1]", "int64[::1], int64[::1]", checked=True)
def _number_extents(lefts: Ints, rights: Ints, kinds: Ints, order: Ints, rows: Ints) -> int:
    """Gives each entity its extent's row, or -1. The front of `order` becomes the first entity of each extent."""
    count = 0
    for entity in order:
        last = order[max(count - 1, 0)]
        if kinds[entity] != NO_KIND and not (count and lefts[entity] == lefts[last] and rights[entity] == rights[last]):
            order[count] = entity
            count += 1
        rows[entity] = -1 if kinds[entity] == NO_KIND else count - 1
    return count


@compiled("int64[::1], int64[::1], int64[::1], float64[::1]", "int64[:, ::1], float32[:, ::1]", checked=True)
def _tabulate(rows: Ints, voters: Ints, kinds: Ints, scores: Floats, kind_table: Ints, score_table: Floats) -> None:
    kind_table.fill(NO_KIND)
    for entity, row in enumerate(rows):
        if row >= 0:
            kind_table[row, voters[entity]], score_table[row, voters[entity]] = kinds[entity], scores[entity]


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
    if len(spans) < 2:
        return spans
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
