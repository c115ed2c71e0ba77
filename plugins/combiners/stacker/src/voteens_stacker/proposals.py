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
    twins: "Proposals | None" = None
    """Where entities nest: the same for the outer of two that one member gave one extent."""

    @classmethod
    def of(cls, members: Sequence[Spans], names: Sequence[Sequence[str]], *, nested: bool = False) -> "Proposals":
        """`names` are the own types of each member that count. Entities of other types are passed over."""
        listed = Candidates.of(members, by_type=False)
        kind_of = _kinds_of_types(tuple([member.types for member in members]), tuple(map(tuple, names)))
        given = listed.proposals.type_ids, listed.proposals.scores.astype(np.float64, copy=False), kind_of

        def tabulated(places: Ints) -> tuple[Proposals, int]:
            kinds, scores = np.empty_like(places), np.zeros(places.shape, dtype=np.float32)
            return cls(listed.spans, kinds, scores), _tabulate(places, *given, kinds, scores)

        found, passed_over = tabulated(listed.places)
        if nested and np.count_nonzero(listed.proposed_by) < len(listed.proposals):
            # `places` has the last of a member's entities on an extent, so the one before it is in no place.
            is_placed = np.zeros(len(listed.proposals) + 2, dtype=bool)
            is_placed[listed.places] = is_placed[-2:] = True
            twins, _ = tabulated(np.where(is_placed[listed.places - 1], -1, listed.places - 1))
            found = attrs.evolve(found, twins=twins)
        if not passed_over:
            return found
        return found[np.flatnonzero((np.maximum(found.kinds, (found.twins or found).kinds) != NO_KIND).any(axis=1))]

    def __getitem__(self, chosen: Ints) -> Self:
        twins = self.twins and self.twins[chosen]
        return type(self)(self.spans[chosen], self.kinds[chosen], self.scores[chosen], twins)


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


def gold_types(spans: Spans, gold: Spans, *, outer: bool = False) -> Ints:
    """The type of the gold entity with each of these distinct extents, or the number of types where there is none.

    Where two have it, that of the inner, or of the `outer`.
    """
    # The gold entities of an extent are one candidate, whose first proposal is the outer.
    listed = Candidates.of([gold, spans], by_type=False)
    is_gold = listed.places[:, 0] >= 0
    found = listed.spans.type_ids if outer else listed.proposals.type_ids[listed.places[:, 0]]
    types = np.full(len(listed.proposals) + 1, len(gold.types))
    types[listed.places[is_gold, 1]] = found[is_gold]
    return types[len(gold) : -1]
