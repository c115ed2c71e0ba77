"""Decoding in numpy over every step, as the first release did. It is the oracle for the compiled loops."""

from itertools import pairwise

import numpy as np

from voteens.base.arrays import Floats, Ints
from voteens.toolkit.decoding import _locksteps, softmax

_LEAST_ODDS = 1e-80
"""Keeps some path possible, even where the labels seen in training allow no legal one."""


def viterbi(scores: Floats, transitions: Floats, offsets: Ints, biases: Floats) -> Ints:
    """`[biases, tokens]`: the best labels when each row of `biases` is added to every token's scores.

    `scores` is `[tokens, labels]`. `transitions` is `[previous, label]`, with a last row for the start of a sentence
    and a last column for its end.
    """
    variants, size = biases.shape
    between, opening, closing = transitions[:-1, :-1], transitions[-1, :-1, None], transitions[:-1, -1, None]
    labels = np.empty((len(scores), variants), dtype=np.int32)
    for group in _locksteps(offsets, size * size * variants):
        # The batch is the last axis, so that numpy's inner loops are long.
        best = np.repeat(scores.take(group.tokens, axis=0).T, variants, axis=1)
        best += np.tile(biases.T, len(group.tokens))
        steps = [(start * variants, end * variants) for start, end in group.steps]
        best[:, : steps[0][1]] += opening
        for (before, _), (start, end) in pairwise(steps):
            best[:, start:end] += (best[:, None, before : before + end - start] + between[:, :, None]).max(axis=0)
        # Choosing on the way back needs an argmax for one label a token, where back pointers need one for each.
        path = np.empty(best.shape[1], dtype=np.int32)
        following = np.full(steps[0][1], size, dtype=np.intp)
        onward = np.hstack([between, closing])
        for start, end in reversed(steps):
            chosen = (best[:, start:end] + onward.take(following[: end - start], axis=1)).argmax(axis=0)
            path[start:end] = following[: end - start] = chosen
        labels[group.tokens] = path.reshape(-1, variants)
    return labels.T


def marginals(scores: Floats, transitions: Floats, offsets: Ints) -> Floats:
    """`[tokens, labels]`: each label's probability, over all sequences. The arguments are as for `viterbi`."""
    from scipy.sparse import csr_array

    steps = np.exp(transitions.astype(np.float64) - transitions[:-1, :-1].max())
    odds = softmax(scores.astype(np.float64))
    odds[offsets[:-1]] *= steps[-1, :-1]
    odds[offsets[1:] - 1] *= steps[:-1, -1]
    odds += _LEAST_ODDS
    # Sparse, because a scheme forbids up to three steps in four.
    onward, back = csr_array(steps[:-1, :-1].T), csr_array(steps[:-1, :-1])
    joint = np.empty_like(odds)
    for group in _locksteps(offsets, len(steps) * 16):
        own = np.ascontiguousarray(odds[group.tokens].T)
        forward, backward = own.copy(), np.ones_like(own)
        for (before, _), (start, end) in pairwise(group.steps):
            forward[:, start:end] *= _rescaled(onward @ forward[:, before : before + end - start])
        for (start, end), (before, _) in pairwise(reversed(group.steps)):
            backward[:, before : before + end - start] = _rescaled(back @ (own[:, start:end] * backward[:, start:end]))
        joint[group.tokens] = (forward * backward).T
    return np.asarray(joint / joint.sum(axis=1, keepdims=True))


def _rescaled(carried: Floats) -> Floats:
    """So that a long sentence does not underflow."""
    carried += _LEAST_ODDS
    return np.asarray(carried / carried.max(axis=0))
