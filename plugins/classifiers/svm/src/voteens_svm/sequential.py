"""The Crammer-Singer machine by the sequential dual method (Keerthi and others, 2008), for features that are 0 or 1.

LIBLINEAR solves the same problem, but goes on until its worst token is near the optimum, long after the labels settle.
"""

from typing import TYPE_CHECKING

import numpy as np

from voteens import Floats, Ints, compiled

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_TOLERANCE = 0.05
_MOST_ROUNDS, _SHORT_PASSES = 100, 4
_MOST_COST = 1e6
"""No dual gets this far, and more would drown the scores in rounding."""


def learn_linear(
    matrix: "csr_array",
    classes: Ints,
    c: float | Floats,
    rng: np.random.Generator,
    tolerance: float = _TOLERANCE,
) -> tuple[Floats, Floats]:
    """It ends when the support vectors' scores are, on average, within `tolerance` of where they should be.

    `c` is the cost of a mistake, or of one on each token.
    """
    tokens, size = len(classes), classes.max() + 1
    costs = np.full(tokens, np.minimum(c, _MOST_COST), dtype=np.float32)  # So that a dual can equal its cost.
    examples = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), classes.astype(np.int64)
    weights, duals = (np.zeros((rows, size), dtype=np.float32) for rows in (matrix.shape[1] + 1, tokens))
    for _ in range(_MOST_ROUNDS):
        gaps = _improve(*examples, rng.permutation(tokens), costs, weights, duals)
        support = np.flatnonzero(duals[np.arange(tokens), classes])
        # Most tokens are safely right, so only one pass of a round visits them.
        for _ in range(_SHORT_PASSES):
            _improve(*examples, rng.permutation(support), costs, weights, duals)
        if gaps <= tolerance * len(support):
            break
    # Summed afresh, so that a weight which came back to zero is exactly that, and is not saved.
    return (matrix[support].T @ duals[support]).T, duals.sum(axis=0)


@compiled("int64[::1], uint32[::1], int64[::1], int64[::1], float32[::1]", "float32[:, ::1], float32[:, ::1]")
def _improve(
    starts: Ints, columns: Ints, classes: Ints, order: Ints, costs: Floats, weights: Floats, duals: Floats
) -> float:
    """Makes each token's duals the best that the others allow, and sums how far they were from that."""
    size, bias = weights.shape[1], len(weights) - 1
    slopes, wanted, gaps = np.empty(size, np.float32), np.empty(size), 0.0
    for token in order:
        gold, first, end = classes[token], np.uint64(starts[token]), np.uint64(starts[token + 1])
        for label in range(size):
            slopes[label] = weights[bias, label] + np.float32(1)
        slopes[gold] -= 1
        for cell in range(first, end):
            feature = columns[cell]
            for label in range(size):
                slopes[label] += weights[feature, label]
        rivals = 0
        for label in range(size):
            rivals += slopes[label] > slopes[gold]
        if not rivals and not duals[token, gold]:
            continue

        c = np.float64(costs[token])
        norm, highest, lowest = float(end - first) + 1, slopes[gold], np.float32(np.inf)
        for label in range(size):
            room = c * (label == gold) - duals[token, label]
            wanted[label] = slopes[label] + norm * room
            highest, lowest = max(highest, slopes[label]), min(lowest, slopes[label] if room > 0 else lowest)
        gaps += highest - lowest
        # The duals sum to 0, and none is above its bound. That fixes a level, which is found as by Michelot (1986).
        level, count = wanted.max() - 2 * norm * c, size + 1
        while True:
            total, above = -norm * c, 0
            for label in range(size):
                total += wanted[label] * (wanted[label] > level)
                above += wanted[label] > level
            if not 0 < above < count:
                break
            level, count = total / above, above
        for label in range(size):
            dual = np.float32(c * (label == gold) - max(wanted[label] - level, 0) / norm)
            change = dual - duals[token, label]
            if change:
                duals[token, label] = dual
                weights[bias, label] += change
                for cell in range(first, end):
                    weights[columns[cell], label] += change
    return gaps
