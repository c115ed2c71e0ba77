"""Training by AdaGrad on small batches, with dropout and a margin, neither of which CRFsuite offers.

Dropout hides some of a token's features at each visit, so the model learns to do without the word itself, as it must
for a new name. The margin (softmax-margin: Gimpel and Smith, 2010) raises wrong labels' scores during training.
"""

from collections.abc import Iterator
from math import ceil
from typing import Self

import attrs
import numpy as np

from voteens import Batch, Decoder, Floats, Ints
from voteens_crf import loops

_FEATURE_RATE, _CHAIN_RATE = 0.4, 0.3
_MOST_SENTENCES, _FEWEST_BATCHES = 32, 64
_LONGEST = 100
"""A longer sentence is learnt in pieces, so that no batch is slow or large."""
_FINEST_WEIGHT = 2**-10
_ILLEGAL_ODDS = 1e-6
"""Keeps float32 products above zero."""


@attrs.frozen(eq=False)
class _Minibatch:
    """Sentences of much the same length."""

    tokens: Ints
    lengths: Ints
    rows: Ints
    """`[sentence, place]`: where each token is in `tokens`."""
    cell_count: int
    """The features of its tokens, in all."""
    steps: Floats
    """`[previous, class]`: how often each gold step is taken."""

    @classmethod
    def of(cls, feature_counts: Ints, classes: Ints, size: int, starts: Ints, lengths: Ints) -> Self:
        places = np.arange(lengths.max())[:, None]
        present = places < lengths
        tokens = (starts + places)[present]
        rows = (np.cumsum(present) - 1).reshape(present.shape).T.copy()
        later = tokens[len(starts) :]
        steps = np.bincount(classes[later - 1] * size + classes[later], minlength=size * size).reshape(size, size)
        return cls(tokens, lengths, rows, int(feature_counts[tokens].sum()), steps.astype(np.float32))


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
    matrix, classes = decoder.examples(batch, labels)
    starts, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32)
    own, *related = (list(_minibatches(np.diff(starts), classes, size, each, rng)) for each in _offsets_of_texts(batch))
    # Missing an entity costs double: on text unlike the training text, recall is what falls.
    costs = (margin * (1 - np.eye(size)) * (1 + (batch.label_set.type_ids[decoder.classes] < 0))).astype(np.float32)
    legal = batch.label_set.legal[np.ix_(decoder.classes, decoder.classes)]
    allowed = np.where(legal, 1, _ILLEGAL_ODDS).astype(np.float32)
    # At full speed a word's many n-grams would explain everything before its few neighbours were learnt.
    rates = (_FEATURE_RATE / np.maximum(batch.features.group_sizes(), 1) ** 0.25).astype(np.float32)
    # Drawing a number for each feature of each token would cost more than the learning, so one pool is reused.
    most_cells = max(part.cell_count for parts in (own, *related) for part in parts)
    pool = (rng.random(max(2 * most_cells, 2**16)) >= dropout) / np.float32(1 - dropout)

    weights = np.zeros((len(rates) + 1, size), dtype=np.float32)
    chain = np.zeros((size + 1, size), dtype=np.float32)  # The transitions, and then each class's bias.
    weight_squares, chain_squares = np.ones_like(rates), np.full_like(chain, 0.1)
    room = np.zeros(len(rates), dtype=np.uint32), np.zeros((min(most_cells, len(rates)) + 1, size), dtype=np.float32)
    # Related text comes first, so that the user's own conventions overrule it.
    for parts in related * ceil(iterations / 2) + [own] * iterations:
        for part in (parts[index] for index in rng.permutation(len(parts))):
            cells = starts, columns, part.tokens, pool[rng.integers(len(pool) - part.cell_count) :]
            gold = classes[part.tokens]
            errors = (costs + chain[-1])[gold]
            loops.add_weights(*cells, weights, errors)
            odds, counts = np.exp(chain[:-1]) * allowed, np.zeros_like(allowed)
            loops.forward_backward(part.rows, part.lengths, odds, errors, counts)
            errors[np.arange(len(errors)), gold] -= 1

            slope = np.vstack([odds * counts - part.steps, errors.sum(axis=0)])
            chain_squares += slope * slope
            chain -= _CHAIN_RATE * slope / np.sqrt(chain_squares)
            loops.descend(*cells, errors, rates, weights, weight_squares, *room)
    weights[-1] = chain[-1]
    return _rounded(weights), chain[:-1]


def _offsets_of_texts(batch: Batch) -> list[Ints]:
    """Those of the user's own sentences and, if there are any, of the related ones."""
    offsets = batch.text.offsets.astype(np.int64)
    if batch.corpus_of_sentence is None:
        return [offsets]
    own = np.count_nonzero(batch.corpus_of_sentence == 0)
    return [offsets[: own + 1], offsets[own:]]


def _rounded(weights: Floats) -> Floats:
    """Nearly every weight has moved, but most by too little to change a label. Rounded, they take little room."""
    return (np.round(weights / _FINEST_WEIGHT) * _FINEST_WEIGHT).astype(np.float16).astype(np.float32)


def _minibatches(
    feature_counts: Ints, classes: Ints, size: int, offsets: Ints, rng: np.random.Generator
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
        yield _Minibatch.of(feature_counts, classes, size, bounds[chosen], lengths[chosen])
