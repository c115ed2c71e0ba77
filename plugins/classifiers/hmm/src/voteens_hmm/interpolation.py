"""Deleted interpolation: how far to trust each of several estimates of one probability."""

from collections.abc import Sequence

import numpy as np

from voteens import Floats, Ints

# Stands in for zero, so that every sentence has a path and fewer impossible steps beat more.
_LEAST_PROBABILITY = 1e-30


def share(part: Ints | Floats, whole: Ints | Floats) -> Floats:
    """`part / whole`, and zero where the whole is zero."""
    return np.asarray(part / np.where(whole > 0, whole, np.inf))


def log(probabilities: Floats) -> Floats:
    return np.asarray(np.log(np.maximum(probabilities, _LEAST_PROBABILITY)))


def interpolation_weights(estimates: Sequence[tuple[Ints, Ints]]) -> Floats:
    """A weight for each estimate, given as (count of the event, count of its condition), the most specific last.

    Each event goes to the estimate that would rate it highest had it been left out, and a tie to the least specific.
    """
    held_out = np.broadcast_arrays(*(share(event - 1, condition - 1) for event, condition in estimates))
    wins = np.bincount(np.argmax(held_out, axis=0).ravel(), estimates[-1][0].ravel(), minlength=len(estimates))
    return np.asarray(wins / wins.sum())


def interpolate(ngram_counts: Ints) -> Floats:
    """The probability of the last axis given the others, as a mix of the estimates of every order."""
    by_order = [ngram_counts.sum(axis=tuple(range(dropped))) for dropped in reversed(range(ngram_counts.ndim))]
    estimates = [(counts, counts.sum(axis=-1, keepdims=True)) for counts in by_order]
    weights = interpolation_weights(estimates)
    return np.asarray(sum(weight * share(*estimate) for weight, estimate in zip(weights, estimates, strict=True)))
