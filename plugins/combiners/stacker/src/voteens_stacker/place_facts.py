"""Where entities nest: a candidate's place among those that hold it, lie inside it or clash with it."""

import numpy as np

from voteens import Floats, Ints, compiled
from voteens_stacker.keys import Keys
from voteens_stacker.word_facts import mixed

_HOLDS_IT, _INSIDE_IT, _CROSSES, _SAME_EXTENT = 0, 3, 6, 7
"""The first two are three relations each: with no end in common, with the same start, and with the same end."""
_RELATIONS, _FACTS = 8, 4
NUMBERS, KEYS = _RELATIONS * _FACTS, 3


@compiled("int64, int64, int64, int64")
def _relation(left: int, right: int, other_left: int, other_right: int) -> int:
    shared_ends = (other_left == left) + 2 * (other_right == right)
    if shared_ends == 3:
        return _SAME_EXTENT
    if other_left <= left and other_right >= right:
        return _HOLDS_IT + shared_ends
    return _INSIDE_IT + shared_ends if other_left >= left and other_right <= right else _CROSSES


@compiled(
    "int64[::1], int64[::1], int64[::1], float32[:, :], float32[:]",
    "float32[:, :], int64[:, :]",
    checked=True,
)
def describe(
    lefts: Ints, rights: Ints, type_ids: Ints, support: Floats, sureness: Floats, numbers: Floats, keys: Keys
) -> None:
    """The candidates are in order, and `support` is `[candidates, members]`.

    For each relation, the numbers are the greatest among the other candidates in it: how sure the members are of the
    other; the same if it has this one's type; and the shares of members that are for both, and for the other alone.
    The keys pair this one's type with that of the surest that holds it, that it holds, and that has its extent.
    """
    members, first, surest = support.shape[1], 0, np.zeros(KEYS)
    for row in range(len(lefts)):
        while rights[first] <= lefts[row] and first < row:
            first += 1
        surest[:] = 0
        for other in range(first, len(lefts)):
            if lefts[other] >= rights[row]:
                break
            if other == row or rights[other] <= lefts[row]:
                continue
            relation = _relation(lefts[row], rights[row], lefts[other], rights[other])
            both = alone = 0.0
            for member in range(members):
                shared = min(support[row, member], support[other, member])
                both, alone = both + shared, alone + support[other, member] - shared
            sure = 1.0 * sureness[other]
            facts = sure, sure * (type_ids[other] == type_ids[row]), both / members, alone / members
            for fact in range(_FACTS):
                numbers[row, relation * _FACTS + fact] = max(numbers[row, relation * _FACTS + fact], facts[fact])
            side = relation // 3
            if relation != _CROSSES and sure + both + alone > surest[side]:
                surest[side] = sure + both + alone
                keys[row, side] = mixed(mixed(mixed(-3 - relation, type_ids[other]), type_ids[row]), int(both > alone))
