"""The head of `encoder` that judges each token alone: a perceptron with one hidden layer, in numpy."""

from collections.abc import Iterator
from math import ceil
from typing import Self

import attrs
import numpy as np
from numpy.typing import NDArray

from voteens import Floats, Ints, State
from voteens_transformer.related import related_by_epoch

_BATCH_TOKENS = 128
_MIN_STEPS = 200
_LEARNING_RATE, _WEIGHT_DECAY, _DROPOUT = 2e-3, 0.05, 0.15
_OUTSIDE_SHARE = 0.3
"""Of the `O` tokens in each epoch. Most are easy, and leaving them out costs no F1."""


@attrs.frozen(eq=False)
class Head:
    hidden_weights: Floats
    hidden_bias: Floats
    output_weights: Floats
    output_bias: Floats

    @classmethod
    def fit(
        cls,
        vectors: Floats,
        targets: Ints,
        rng: np.random.Generator,
        *,
        hidden: int,
        epochs: int,
        has_outside: bool,
        own: int | None = None,
    ) -> Self:
        """By AdamW on the cross-entropy. Classes count from 0, which with `has_outside` is `O`.

        If some tokens are related text, `own` is the number of those before them.
        """
        sample = vectors[:: ceil(len(vectors) / 10_000)].astype(np.float32)
        mean, spread = sample.mean(axis=0), sample.std(axis=0) + 1e-3
        width, size = len(mean), targets.max() + 1
        first = rng.standard_normal((width, hidden), np.float32) / (2 * width**0.5)
        head = cls(first, *(np.zeros(shape, np.float32) for shape in (hidden, (hidden, size), size)))
        arrays = attrs.astuple(head, recurse=False)
        moments = [(np.zeros_like(array), np.zeros_like(array)) for array in arrays]
        batches = list(_batches(has_outside & (targets == 0), own or len(targets), epochs, rng))
        for step, tokens in enumerate(batches, start=1):
            gradients = head._gradients((vectors[tokens] - mean) / spread, targets[tokens], rng)
            rate = _LEARNING_RATE * (1 - (step - 1) / len(batches))
            unbiased_rate = rate * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
            for array, gradient, (average, square) in zip(arrays, gradients, moments, strict=True):
                average += 0.1 * (gradient - average)
                square += 0.001 * (gradient * gradient - square)
                array *= 1 - rate * _WEIGHT_DECAY
                array -= unbiased_rate * average / (np.sqrt(square) + 1e-8)
        if has_outside:
            # Training made `O` look rarer than it is.
            head.output_bias[0] -= np.log(_OUTSIDE_SHARE)
        # The standardising goes into the first layer, so that tagging takes the vectors as they are.
        weights = head.hidden_weights / spread[:, None]
        return attrs.evolve(head, hidden_weights=weights, hidden_bias=head.hidden_bias - mean @ weights)

    def save(self) -> State:
        return attrs.asdict(self)

    def scores(self, vectors: Floats) -> Floats:
        """`[tokens, classes]`: the log of each class's chance, but for a constant in each row."""
        hidden = np.maximum(vectors.astype(np.float32) @ self.hidden_weights + self.hidden_bias, 0)
        return np.asarray(hidden @ self.output_weights + self.output_bias)

    def _gradients(self, inputs: Floats, targets: Ints, rng: np.random.Generator) -> tuple[Floats, ...]:
        def dropout(values: Floats) -> Floats:
            return (rng.random(values.shape, np.float32) >= _DROPOUT) / np.float32(1 - _DROPOUT)

        inputs = inputs * dropout(inputs)
        sums = inputs @ self.hidden_weights + self.hidden_bias
        gates = (sums > 0) * dropout(sums)
        hidden = sums * gates
        scores = hidden @ self.output_weights + self.output_bias
        errors = np.exp(scores - scores.max(axis=1, keepdims=True))
        errors /= errors.sum(axis=1, keepdims=True)
        errors[np.arange(len(targets)), targets] -= 1
        errors /= _BATCH_TOKENS
        hidden_errors = errors @ self.output_weights.T * gates
        return inputs.T @ hidden_errors, hidden_errors.sum(axis=0), hidden.T @ errors, errors.sum(axis=0)


def _batches(is_outside: NDArray[np.bool_], own: int, epochs: int, rng: np.random.Generator) -> Iterator[Ints]:
    """The tokens of each step. A small corpus gets more epochs, so that there are enough steps to learn it."""
    outside_count = np.count_nonzero(is_outside[:own])
    own_steps = ceil((own - outside_count + ceil(outside_count * _OUTSIDE_SHARE)) / _BATCH_TOKENS)
    for related in related_by_epoch(own, len(is_outside), max(epochs, ceil(_MIN_STEPS / own_steps)), rng):
        pool = np.concatenate([np.arange(own), related])
        outside, others = pool[is_outside[pool]], pool[~is_outside[pool]]
        tokens = np.concatenate([others, rng.choice(outside, ceil(len(outside) * _OUTSIDE_SHARE), replace=False)])
        yield from np.array_split(rng.permutation(tokens), ceil(len(tokens) / _BATCH_TOKENS))
