"""Greedy decoding by a scorer in Python, which is asked about many sentences at once.

Nothing here sums across sentences or calls BLAS, so a sentence's result is the same to the bit in any batch.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

import attrs
import numpy as np

from voteens.base.arrays import Floats, Ints, offsets_of, ranges

FORBIDDEN = -1e6
"""The score of a step that the labelling scheme rules out. It is finite so that some path always wins."""

_CELLS_PER_STEP = 2**19


@attrs.frozen(eq=False)
class _Lockstep:
    """Sentences read side by side, longest first: all first tokens, then all second tokens, with no padding."""

    tokens: Ints
    steps: list[tuple[int, int]]
    """Each step's part of `tokens`. The sentences of a step are the leading ones of the step before."""


def _locksteps(offsets: Ints, cells_per_sentence: int) -> Iterator[_Lockstep]:
    """Groups of sentences, each small enough for one step's work to stay in the processor's cache."""
    lengths = np.diff(offsets)
    by_length = np.argsort(-lengths, kind="stable")
    size = max(_CELLS_PER_STEP // cells_per_sentence, 16)
    for first in range(0, len(lengths), size):
        group = by_length[first : first + size]
        places = np.arange(lengths[group[0]])
        counts = np.searchsorted(-lengths[group], -places)
        tokens = offsets[group][ranges(np.zeros_like(counts), counts)] + np.repeat(places, counts)
        yield _Lockstep(tokens, list(pairwise(offsets_of(counts).tolist())))


def greedy(score: Callable[[Ints, Ints], Floats], transitions: Floats, offsets: Ints, history: int) -> Ints:
    """Each token's best label given the ones chosen before it. `transitions` is as `Lattice.steps`.

    `score(tokens, previous)` gives `[tokens, labels]`. `previous` is `[tokens, history]`, nearest first, and holds the
    number of labels for a place before the sentence.
    """
    size = len(transitions) - 1
    labels = np.empty(offsets[-1], dtype=np.int32)
    # A sentence's last token takes its steps from the second half, which also scores the end.
    steps = np.vstack([transitions[:, :-1], transitions[:, :-1] + transitions[:-1, -1]])
    half = np.zeros(offsets[-1], dtype=np.intp)
    half[offsets[1:] - 1] = len(transitions)
    for group in _locksteps(offsets, size * size):
        previous = np.full((group.steps[0][1], history + 1), size, dtype=np.int32)
        for start, end in group.steps:
            tokens, previous = group.tokens[start:end], previous[: end - start]
            allowed = steps.take(previous[:, 0] + half[tokens], axis=0)
            labels[tokens] = chosen = (score(tokens, previous[:, :history]) + allowed).argmax(axis=1)
            previous = np.column_stack([chosen, previous[:, :-1]])
    return labels


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
