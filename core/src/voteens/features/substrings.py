"""Finding many short strings in many others by a trie, which is a hash table from a node and a letter to a node."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Self

import attrs
import numpy as np

from voteens.base.arrays import Bools, Ints
from voteens.base.compiling import compiled

_LETTER_BITS, _NODE_BITS = 21, 32
_SCATTER = 0x5851F42D4C957F2D
_EDGE, _PATTERN = 0, 1


@attrs.frozen(eq=False)
class Trie:
    nodes: Ints
    """`[slots, 2]`: the edge that leads to the node, and the pattern that ends there, from 1. Slot 0 is the root."""
    depth: int

    @classmethod
    def of(cls, patterns: Sequence[str]) -> Self:
        letters, bounds = _code_points(patterns)
        # N-grams share nearly all their nodes, so a table for every letter would be mostly empty.
        for size in (len(patterns) * 3, len(letters) * 2):
            if _insert(letters, bounds, nodes := np.zeros((4 << (size // 4).bit_length(), 2), dtype=np.int64)):
                break
        return cls(nodes, int(np.diff(bounds).max(initial=0)))

    def find(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        """How many distinct patterns each text holds, and those patterns, text after text. They count from 1."""
        letters, bounds = _code_points(texts)
        counts, found = np.empty(len(texts), dtype=np.int32), np.empty(len(letters) * self.depth, dtype=np.int32)
        return counts, found[: _walk(self.nodes, letters, bounds, counts, found)]

    def at_ends(self, texts: Sequence[str], wanted: Bools, cuts: Ints, answers: Ints) -> Ints:
        """`[cuts, texts]`: of each text's first so many letters, or its last where the cut is below 0.

        `answers[cut]` has one for no pattern, then one for each, and a last for a text that is short or not `wanted`.
        """
        found = np.empty((len(cuts), len(texts)), dtype=np.int32)
        _look_up_ends(self.nodes, *_code_points(texts), wanted, cuts, answers, found)
        return found


def _code_points(strings: Sequence[str]) -> tuple[Ints, Ints]:
    joined = "".join(strings).encode("utf-32-le", errors="surrogatepass")
    bounds = np.fromiter(accumulate(map(len, strings), initial=0), np.int64, len(strings) + 1)
    return np.frombuffer(joined, dtype="<u4"), bounds


@compiled("int64[:, ::1], int64")
def _slot(nodes: Ints, edge: int) -> int:
    """Where the edge is, or else where it would go."""
    last = len(nodes) - 1
    slot = (edge * _SCATTER >> _NODE_BITS) & last
    while slot == 0 or (nodes[slot, _EDGE] != edge and nodes[slot, _EDGE] != 0):
        slot = (slot + 1) & last
    return slot


@compiled("uint32[::1], int64[::1]", "int64[:, ::1]")
def _insert(letters: Ints, bounds: Ints, nodes: Ints) -> bool:
    """False if the table gets over half full."""
    used = 0
    for pattern in range(len(bounds) - 1):
        node = 0
        for place in range(bounds[pattern], bounds[pattern + 1]):
            edge = (node + 1) << _LETTER_BITS | int(letters[place])
            node = _slot(nodes, edge)
            used += nodes[node, _EDGE] == 0
            if 2 * used > len(nodes):
                return False
            nodes[node, _EDGE] = edge
        nodes[node, _PATTERN] = pattern + 1
    return True


@compiled("int64[:, ::1], uint32[::1], int64[::1]", "int32[::1], int32[::1]")
def _walk(nodes: Ints, letters: Ints, bounds: Ints, counts: Ints, found: Ints) -> int:
    total = 0
    for text in range(len(counts)):
        first, begin, end = total, bounds[text], bounds[text + 1]
        for start in range(begin, end):
            repeated = 0  # So many letters from here were met from an earlier start.
            for earlier in range(begin, start):
                length = 0
                while start + length < end and letters[earlier + length] == letters[start + length]:
                    length += 1
                repeated = max(repeated, length)
            node = 0
            for place in range(start, end):
                node = _slot(nodes, (node + 1) << _LETTER_BITS | int(letters[place]))
                if nodes[node, _EDGE] == 0:
                    break
                if nodes[node, _PATTERN] and place - start >= repeated:
                    found[total] = nodes[node, _PATTERN]
                    total += 1
        counts[text] = total - first
    return total


@compiled("int64[:, ::1], uint32[::1], int64[::1], boolean[::1], int64[::1], int32[:, ::1]", "int32[:, ::1]")
def _look_up_ends(
    nodes: Ints, letters: Ints, bounds: Ints, wanted: Bools, cuts: Ints, answers: Ints, found: Ints
) -> None:
    for text in range(len(wanted)):
        for row, cut in enumerate(cuts):
            pattern = -1
            if wanted[text] and abs(cut) <= bounds[text + 1] - bounds[text]:
                start, node = bounds[text] if cut > 0 else bounds[text + 1] + cut, 0
                for place in range(start, start + abs(cut)):
                    node = _slot(nodes, (node + 1) << _LETTER_BITS | int(letters[place]))
                    if nodes[node, _EDGE] == 0:
                        break
                pattern = nodes[node, _PATTERN]
            found[row, text] = answers[row, pattern]
