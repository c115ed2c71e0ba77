"""The CRF's training by AdaGrad in plain numpy: the oracle for the compiled one."""

from collections.abc import Iterator
from typing import Self

import attrs
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from voteens import Batch, Decoder, Floats, Ints

_FEATURE_RATE, _CHAIN_RATE = 0.4, 0.3
_MOST_SENTENCES, _FEWEST_BATCHES = 32, 64
_LONGEST = 100
"""A longer sentence is learnt in pieces, so that no batch is slow or large."""
# Floors that keep float32 products above zero.
_ILLEGAL_ODDS, _LOWEST_SCORE = 1e-6, -30


@attrs.frozen(eq=False)
class _Minibatch:
    """Sentences of much the same length, side by side."""

    present: NDArray[np.bool_]
    """`[place, sentence]`: where there is a token. The other fields list the tokens in this order."""
    features: Ints
    """The features that occur."""
    matrix: csr_array
    """`[tokens, those features]`."""
    classes: Ints
    steps: Floats
    """`[previous, class]`: how often each gold step is taken."""

    @classmethod
    def of(cls, matrix: csr_array, classes: Ints, size: int, starts: Ints, lengths: Ints) -> Self:
        places = np.arange(lengths.max())[:, None]
        present = places < lengths
        tokens = (starts + places)[present]
        own = matrix[tokens]
        features, columns = np.unique(own.indices, return_inverse=True)
        compact = csr_array((own.data, columns.astype(np.int32), own.indptr), shape=(len(tokens), len(features)))
        later = tokens[len(starts) :]
        steps = np.bincount(classes[later - 1] * size + classes[later], minlength=size * size)
        return cls(present, features, compact, classes[tokens], steps.reshape(size, size).astype(np.float32))


def train(
    batch: Batch,
    labels: Ints,
    decoder: Decoder,
    rng: np.random.Generator,
    *,
    iterations: int,
    dropout: float,
    margin: float,
) -> tuple[Floats, Floats]:
    """Weights and transitions, as `LinearTagger` takes them."""
    size = len(decoder.classes)
    parts = list(_minibatches(*decoder.examples(batch, labels), size, batch.text.offsets, rng))
    # Missing an entity costs double: on text unlike the training text, recall is what falls.
    costs = (margin * (1 - np.eye(size)) * (1 + (batch.label_set.type_ids[decoder.classes] < 0))).astype(np.float32)
    legal = batch.label_set.legal[np.ix_(decoder.classes, decoder.classes)]
    allowed = np.where(legal, 1, _ILLEGAL_ODDS).astype(np.float32)
    # At full speed a word's many n-grams would explain everything before its few neighbours were learnt.
    rates = (_FEATURE_RATE / np.maximum(batch.features.group_sizes(), 1) ** 0.25).astype(np.float32)
    # Drawing a number for each feature of each token would cost more than the learning, so one pool is reused.
    pool_size = max(2 * max(part.matrix.nnz for part in parts), 2**16)
    pool = (rng.random(pool_size) >= dropout) / np.float32(1 - dropout)

    weights = np.zeros((len(rates) + 1, size), dtype=np.float32)
    chain = np.zeros((size + 1, size), dtype=np.float32)  # The transitions, and then each class's bias.
    weight_squares, chain_squares = np.ones_like(rates), np.full_like(chain, 0.1)
    for _ in range(iterations):
        for part in (parts[index] for index in rng.permutation(len(parts))):
            kept = part.matrix
            kept.data = pool[rng.integers(len(pool) - kept.nnz) :][: kept.nnz]
            own = weights.take(part.features, axis=0)
            scores = kept @ own + chain[-1] + costs[part.classes]
            errors, steps = expected_counts(scores, np.exp(chain[:-1]) * allowed, part.present)
            errors[np.arange(len(errors)), part.classes] -= 1

            slope = np.vstack([steps - part.steps, errors.sum(axis=0)])
            chain_squares += slope * slope
            chain -= _CHAIN_RATE * slope / np.sqrt(chain_squares)

            # A feature has one step size for all classes.
            slope = kept.T @ errors
            squares = weight_squares[part.features] + np.einsum("ij,ij->i", slope, slope)
            weight_squares[part.features] = squares
            slope *= (rates[part.features] / np.sqrt(squares))[:, None]
            own -= slope
            weights[part.features] = own
    weights[-1] = chain[-1]
    return weights, chain[:-1]


def expected_counts(scores: Floats, steps: Floats, present: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """By forward-backward: `[tokens, classes]`, each class's chance; and `[previous, class]`, each step's count."""
    ones = np.ones((len(steps), 1), dtype=np.float32)  # A product with this is numpy's quickest sum of short rows.
    odds = np.ones((*present.shape, len(steps)), dtype=np.float32)
    odds[present] = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), _LOWEST_SCORE))
    forward, backward = odds.copy(), np.ones_like(odds)
    for place in range(1, len(odds)):
        reached = (forward[place - 1] @ steps) * odds[place]
        np.divide(reached, reached @ ones, out=forward[place])
    for place in range(len(odds) - 1, 0, -1):
        reached = (odds[place] * backward[place]) @ steps.T
        np.divide(reached, reached @ ones, out=backward[place - 1], where=present[place, :, None])
    chances = (forward * backward)[present]
    before, after = forward[:-1][present[1:]], (odds * backward)[1:][present[1:]]
    return chances / (chances @ ones), steps * (before.T @ (after / (((before @ steps) * after) @ ones)))


def _minibatches(
    matrix: csr_array, classes: Ints, size: int, offsets: Ints, rng: np.random.Generator
) -> Iterator[_Minibatch]:
    cuts = [
        np.arange(offsets[index], offsets[index + 1], _LONGEST) for index in np.flatnonzero(np.diff(offsets) > _LONGEST)
    ]
    bounds = np.unique(np.concatenate([offsets, *cuts]))
    lengths = np.diff(bounds)
    by_length = np.lexsort((rng.random(len(lengths)), lengths))
    count = int(np.clip(len(lengths) // _FEWEST_BATCHES, 1, _MOST_SENTENCES))
    for first in range(0, len(lengths), count):
        chosen = by_length[first : first + count]
        yield _Minibatch.of(matrix, classes, size, bounds[chosen], lengths[chosen])
