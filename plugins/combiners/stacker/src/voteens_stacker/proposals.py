"""Every stretch of text that a member proposed, whatever it called it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Self

import attrs
import numpy as np

from voteens import Candidates, Floats, Ints, Spans, compiled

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
        listed = Candidates.of(members, by_type=False)
        kind_of = _kinds_of_types(tuple([member.types for member in members]), tuple(map(tuple, names)))
        kinds, scores = np.empty_like(listed.places), np.zeros(listed.places.shape, dtype=np.float32)
        given = listed.places, listed.proposals.type_ids, listed.proposals.scores.astype(np.float64, copy=False)
        passed_over = _tabulate(*given, kind_of, kinds, scores)
        found = cls(listed.spans, kinds, scores)
        return found[np.flatnonzero((kinds != NO_KIND).any(axis=1))] if passed_over else found

    def __getitem__(self, chosen: Ints) -> Self:
        return type(self)(self.spans[chosen], self.kinds[chosen], self.scores[chosen])


@lru_cache(maxsize=16)
def _kinds_of_types(types: tuple[tuple[str, ...], ...], names: tuple[tuple[str, ...], ...]) -> Ints:
    """`[members, each one's types]`."""
    table, first_kind = np.full((len(types), max(map(len, types))), NO_KIND, dtype=np.int64), 0
    for row, used, known in zip(table, types, names, strict=True):
        row[: len(used)] = [first_kind + known.index(name) if name in known else NO_KIND for name in used]
        first_kind += len(known)
    return table


@compiled("int64[:, ::1], int64[::1], float64[::1], int64[:, ::1]", "int64[:, ::1], float32[:, ::1]", checked=True)
def _tabulate(places: Ints, type_ids: Ints, given_scores: Floats, kind_of: Ints, kinds: Ints, scores: Floats) -> int:
    """Fills `kinds` and `scores`, and counts the entities whose type has no kind."""
    passed_over = 0
    for extent in range(places.shape[0]):
        for member in range(places.shape[1]):
            place = places[extent, member]
            kinds[extent, member] = NO_KIND if place < 0 else kind_of[member, type_ids[place]]
            if kinds[extent, member] != NO_KIND:
                scores[extent, member] = given_scores[place]
            elif place >= 0:
                passed_over += 1
    return passed_over


def runs(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Every number of every `range(start, end)`: which range it is in, and the number."""
    lengths = ends - starts
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (ends - np.cumsum(lengths))[owners]


def gold_types(spans: Spans, gold: Spans) -> Ints:
    """The type of the gold entity with each span's extent, or the number of types where there is none."""
    if not len(gold):
        return np.full(len(spans), len(gold.types))
    (lefts, rights), (gold_lefts, gold_rights) = spans.extents(), gold.extents()
    nearest = np.searchsorted(gold_lefts[:-1], lefts)
    is_same = (gold_lefts[nearest] == lefts) & (gold_rights[nearest] == rights)
    return np.where(is_same, gold.type_ids[nearest], len(gold.types))
