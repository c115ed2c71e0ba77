"""Finding many short strings in many others with arrays, several times as fast as cutting and hashing each piece."""

from collections.abc import Sequence

import numpy as np

from voteens.base.arrays import Ints, offsets_of

_CODE_POINT_BITS = 21


def find_substrings(texts: Sequence[str], patterns: Sequence[str]) -> tuple[Ints, Ints]:
    """The text and the pattern of every occurrence. Patterns are distinct and not empty.

    It builds the patterns' trie a level at a time, and walks down it from every place in every text at once.
    """
    letters, bounds = _code_points(texts)
    pattern_letters, pattern_bounds = _code_points(patterns)
    owner, lengths = np.repeat(np.arange(len(texts)), np.diff(bounds)), np.diff(pattern_bounds)
    starts, nodes = np.arange(len(letters)), np.zeros(len(letters), dtype=np.int64)
    growing, tips = np.arange(len(patterns)), np.zeros(len(patterns), dtype=np.int64)
    found_in, found = [owner[:0]], [growing[:0]]
    for depth in range(lengths.max(initial=0)):
        steps = tips << _CODE_POINT_BITS | pattern_letters[pattern_bounds[growing] + depth]
        edges, tips = np.unique(steps, return_inverse=True)
        whole = lengths[growing] == depth + 1
        pattern_at = np.full(len(edges), -1)
        pattern_at[tips[whole]] = growing[whole]
        growing, tips = growing[~whole], tips[~whole]

        inside = starts + depth < bounds[owner[starts] + 1]
        starts = starts[inside]
        wanted = nodes[inside] << _CODE_POINT_BITS | letters[starts + depth]
        nodes = np.searchsorted(edges[:-1], wanted)
        on_trie = edges[nodes] == wanted
        starts, nodes = starts[on_trie], nodes[on_trie]
        ended = pattern_at[nodes]
        found_in.append(owner[starts[ended >= 0]])
        found.append(ended[ended >= 0])
    return np.concatenate(found_in), np.concatenate(found)


def _code_points(strings: Sequence[str]) -> tuple[Ints, Ints]:
    joined = "".join(strings).encode("utf-32-le", errors="surrogatepass")
    return np.frombuffer(joined, dtype="<u4"), offsets_of(np.fromiter(map(len, strings), np.int64, len(strings)))
