"""The compiled loops of folding. Each sum has one order, whatever else is in the batch.

Unsigned indices spare numba a test for negative ones, which would keep it from using vector instructions.
"""

import numpy as np

from voteens.base.arrays import Floats, Ints
from voteens.base.compiling import compiled


@compiled("float32[:, ::1], int64[:, ::1], int32[:, ::1], int32[::1]", "float32[:, ::1]")
def add_weights(weights: Floats, blocks: Ints, counts: Ints, columns: Ints, rows: Floats) -> None:
    """Adds to each word's row the weights of its columns.

    `counts` is `[sources, words]`, and `columns` has so many for each in turn. A block is a source, its first row in
    `weights`, its column that is left out, and its first cell in a word's row.
    """
    size, starts = np.uintp(weights.shape[1]), np.zeros(len(counts) + 1, dtype=np.int64)
    for source in range(len(counts)):
        starts[source + 1] = starts[source] + counts[source].sum()
    for block in range(len(blocks)):
        source, first, blank, cell = blocks[block, 0], blocks[block, 1], blocks[block, 2], np.uintp(blocks[block, 3])
        place = starts[source]
        for word in range(len(rows)):
            for _ in range(counts[source, word]):
                column = columns[place]
                place += 1
                if column >= 0 and column != blank:
                    row = np.uintp(first + column)
                    for label in range(size):
                        rows[word, cell + label] += weights[row, label]


@compiled("float32[:, ::1], int32[::1], int64[::1], int64[::1], int64", "float32[:, ::1]")
def add_neighbours(rows: Floats, ids: Ints, offsets: Ints, places: Ints, first_cell: int, scores: Floats) -> None:
    """Adds to each token's scores a part of each neighbour's row. The last row is for outside the sentence."""
    for row in ids:
        if not -len(rows) <= row < len(rows):
            raise IndexError("a token's row is not among its feature's values")
    size = np.uintp(scores.shape[1])
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        for token in range(start, end):
            for slot in range(len(places)):
                other, cell = token + places[slot], np.uintp(first_cell + slot * scores.shape[1])
                row = ids[other] if start <= other < end else -1
                source_row, into = np.uintp(row + len(rows) if row < 0 else row), np.uintp(token)
                for label in range(size):
                    scores[into, label] += rows[source_row, cell + label]
