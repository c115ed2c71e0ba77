"""The compiled loops of folding. Each sum has one order, whatever else is in the batch."""

from voteens.base.arrays import Floats, Ints
from voteens.base.compiling import compiled


@compiled("float32[:, ::1], int64[:, ::1], int32[::1], int32[::1], int64[::1]", "float32[:, ::1]")
def add_weights(weights: Floats, blocks: Ints, counts: Ints, columns: Ints, starts: Ints, rows: Floats) -> None:
    """Adds to each word's row the weights of its columns.

    `counts` and `columns` go source by source and then word by word, and `starts` has each source's first column. A
    block is a source, its first row in `weights`, its column that is left out, and its first cell in a word's row.
    """
    size = weights.shape[1]
    for block in range(len(blocks)):
        source, first, blank, cell = blocks[block, 0], blocks[block, 1], blocks[block, 2], blocks[block, 3]
        place = starts[source]
        for word in range(len(rows)):
            into = rows[word, cell : cell + size]
            for _ in range(counts[source * len(rows) + word]):
                column = columns[place]
                place += 1
                if column >= 0 and column != blank:
                    own = weights[first + column]
                    for label in range(size):
                        into[label] += own[label]


@compiled("float32[:, ::1], int32[::1], int64[::1], int64[::1], int64", "float32[:, ::1]")
def add_neighbours(rows: Floats, ids: Ints, offsets: Ints, places: Ints, first_cell: int, scores: Floats) -> None:
    """Adds to each token's scores a part of each neighbour's row. The last row is for outside the sentence."""
    size = scores.shape[1]
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        for token in range(start, end):
            into = scores[token]
            for slot in range(len(places)):
                other, cell = token + places[slot], first_cell + slot * size
                row = ids[other] if start <= other < end else -1
                if not -len(rows) <= row < len(rows):
                    raise IndexError("a token's row is not among its feature's values")
                own = rows[row, cell : cell + size]
                for label in range(size):
                    into[label] += own[label]
