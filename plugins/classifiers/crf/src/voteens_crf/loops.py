"""The compiled loops of training by AdaGrad. What a loop writes comes last among its arguments.

A sparse matrix of ones comes as `starts` and `columns`. `noise` has a factor for each cell of the rows `tokens`.
"""

import numpy as np

from voteens import Floats, Ints, compiled

_CELLS = "int64[::1], uint32[::1], int64[::1], float32[::1]"
_TABLE = "float32[:, ::1]"
_LOWEST_SCORE = np.float32(-30)
"""Keeps float32 products above zero."""


@compiled(f"{_CELLS}, {_TABLE}", _TABLE)
def add_weights(starts: Ints, columns: Ints, tokens: Ints, noise: Floats, weights: Floats, scores: Floats) -> None:
    seen = 0
    for row, token in enumerate(tokens):
        for feature in columns[starts[token] : starts[token + 1]]:
            factor = noise[seen]
            seen += 1
            for label in range(scores.shape[1]):
                scores[row, label] += factor * weights[feature, label]


@compiled(f"int64[:, ::1], int64[::1], {_TABLE}", f"{_TABLE}, {_TABLE}")
def forward_backward(rows: Ints, lengths: Ints, steps: Floats, scores: Floats, counts: Floats) -> None:
    """Turns `scores[rows[sentence, place]]` into each class's chance, and adds each step's count over its odds."""
    size = len(steps)
    steps_back = steps.T.copy()
    forward = np.empty((rows.shape[1], size), np.float32)
    backward, after = np.empty(size, np.float32), np.empty(size, np.float32)
    for sentence, length in enumerate(lengths):
        for place in range(length):
            row = rows[sentence, place]
            top, total = scores[row, 0], np.float32(0)
            for label in range(size):
                top = max(top, scores[row, label])
                forward[place, label] = place == 0
            for previous in range(size if place else 0):
                so_far = forward[place - 1, previous]
                for label in range(size):
                    forward[place, label] += so_far * steps[previous, label]
            for label in range(size):
                scores[row, label] = np.exp(max(scores[row, label] - top, _LOWEST_SCORE))
                forward[place, label] *= scores[row, label]
                total += forward[place, label]
            for label in range(size):
                forward[place, label] /= total

        backward[:] = 1 / forward[length - 1].sum()
        for place in range(length - 1, -1, -1):
            row = rows[sentence, place]
            for label in range(size):
                after[label] = scores[row, label] * backward[label]
                scores[row, label] = forward[place, label] * backward[label]
                backward[label] = 0
            if place:
                for label in range(size):
                    onward = after[label]
                    for previous in range(size):
                        backward[previous] += onward * steps_back[label, previous]
                total = np.float32(0)
                for previous in range(size):
                    total += forward[place - 1, previous] * backward[previous]
                for previous in range(size):
                    backward[previous] /= total
                    so_far = forward[place - 1, previous] / total
                    for label in range(size):
                        counts[previous, label] += so_far * after[label]


@compiled(f"{_CELLS}, {_TABLE}, float32[::1]", f"{_TABLE}, float32[::1], uint32[::1], {_TABLE}")
def descend(
    starts: Ints,
    columns: Ints,
    tokens: Ints,
    noise: Floats,
    errors: Floats,
    rates: Floats,
    weights: Floats,
    squares: Floats,
    slots: Ints,
    slopes: Floats,
) -> None:
    """One step for each feature that was not hidden. `slots` and `slopes` are room to work in, found and left at 0."""
    features = np.empty(len(slopes), np.uint32)
    seen = used = 0
    for row, token in enumerate(tokens):
        for feature in columns[starts[token] : starts[token + 1]]:
            factor = noise[seen]
            seen += 1
            if factor:
                if not slots[feature]:
                    used += 1
                    slots[feature], features[used] = used, feature
                slot = slots[feature]
                for label in range(errors.shape[1]):
                    slopes[slot, label] += factor * errors[row, label]
    for slot in range(1, used + 1):
        feature, square = features[slot], np.float32(0)
        for label in range(errors.shape[1]):
            square += slopes[slot, label] * slopes[slot, label]
        squares[feature] += square  # A feature has one step size for all classes.
        rate = rates[feature] / np.sqrt(squares[feature])
        for label in range(errors.shape[1]):
            weights[feature, label] -= rate * slopes[slot, label]
            slopes[slot, label] = 0
        slots[feature] = 0
