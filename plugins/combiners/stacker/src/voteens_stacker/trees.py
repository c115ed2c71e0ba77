"""Boosted oblivious trees: each level of a tree asks one question, so a leaf's number is the answers read as bits.

Such trees are three flat arrays, and numpy walks them with no branching.
"""

import numpy as np

from voteens import Floats, Ints, State

_TREES, _DEPTH, _RATE = 100, 4, 0.12
_BINS = 16
_PENALTY = 10.0
_FACTS_TRIED = 0.25
_MOST_ROWS = 4000
_ROWS_AT_ONCE = 2048


def fit_trees(numbers: Floats, right: Floats, rng: np.random.Generator) -> State:
    from scipy.special import expit

    sample = np.sort(numbers[rng.permutation(len(numbers))[:_MOST_ROWS]].T, axis=1)
    edges = np.array([_edges(values) for values in sample])
    by_fact = np.ascontiguousarray(numbers.T)
    bins = np.zeros(by_fact.shape, dtype=np.uint8)
    for edge in edges.T:
        bins += by_fact > edge[:, None]
    varied = np.flatnonzero(bins.any(axis=1))
    count = _TREES if len(varied) else 0
    facts, cuts = np.zeros((2, count, _DEPTH), dtype=np.int32)
    values = np.zeros((count, 2**_DEPTH), dtype=np.float32)
    bias = float(np.log((right.sum() + 1) / (len(right) - right.sum() + 1)))
    logits = np.full(len(right), bias)
    for tree in range(count):
        chances = expit(logits)
        slopes, curves = right - chances, chances * (1 - chances)
        # Questions are chosen on a sample that favours the candidates with most left to learn.
        need = np.abs(slopes) + curves
        odds = np.minimum(need * (min(_MOST_ROWS, len(need) / 2) / need.sum()), 1)
        rows = np.flatnonzero(rng.random(len(odds)) < odds)
        tried = rng.permutation(varied)[: int(_FACTS_TRIED * len(varied)) + 1]
        asked, cuts[tree] = _questions(bins[tried][:, rows], slopes[rows] / odds[rows], curves[rows] / odds[rows])
        facts[tree] = tried[asked]
        leaves = _leaves(bins[facts[tree]] > cuts[tree, :, None].astype(np.uint8)).astype(np.intp)
        pull, weight = (np.bincount(leaves, each, 2**_DEPTH) for each in (slopes, curves))
        values[tree] = _RATE * pull / (weight + _PENALTY)
        logits += values[tree][leaves]
    return {"facts": facts.T.copy(), "thresholds": edges[facts, cuts].T.copy(), "values": values, "bias": bias}


def tree_logits(state: State, numbers: Floats) -> Floats:
    """`facts` and `thresholds` are `[levels, trees]`, and `values` is `[trees, leaves]`."""
    values, logits = state["values"], np.empty(len(numbers))
    first_leaves = np.arange(len(values)) * values.shape[1]
    for start in range(0, len(numbers), _ROWS_AT_ONCE):
        some = np.ascontiguousarray(numbers[start : start + _ROWS_AT_ONCE].T)
        leaves = _leaves(some[state["facts"]] > state["thresholds"][:, :, None])
        logits[start : start + _ROWS_AT_ONCE] = values.take(np.ascontiguousarray(leaves.T) + first_leaves).sum(axis=1)
    return np.asarray(logits + state["bias"])


def _edges(ordered: Floats) -> Floats:
    """Quantiles of the values but the commonest, which is mostly 0, and that value with the one before it."""
    distinct, counts = np.unique(ordered, return_counts=True)
    counts = np.minimum(counts, max(len(ordered) // _BINS, 1))
    places = np.searchsorted(np.cumsum(counts), np.arange(1, _BINS) * counts.sum() / _BINS)
    return np.asarray((distinct[places] + distinct[np.minimum(places + 1, len(distinct) - 1)]) / 2)


def _questions(bins: Ints, slopes: Floats, curves: Floats) -> tuple[list[int], list[int]]:
    """Level by level, the row of `bins` and the cut in it that lower the loss most."""
    size = len(bins) * _BINS
    cells = bins + np.arange(0, size, _BINS)[:, None]
    weights = [np.tile(each, len(bins)) for each in (slopes, curves)]
    facts, cuts = [], []
    for level in range(_DEPTH):
        pull, weight = (
            np.bincount(cells.ravel(), each, size << level).reshape(-1, len(bins), _BINS).cumsum(axis=2)
            for each in weights
        )
        gains = pull**2 / (weight + _PENALTY) + (pull[..., -1:] - pull) ** 2 / (weight[..., -1:] - weight + _PENALTY)
        fact, cut = divmod(int(gains[..., :-1].sum(axis=0).argmax()), _BINS - 1)
        facts.append(fact)
        cuts.append(cut)
        cells += (bins[fact] > cut) * (size << level)
    return facts, cuts


def _leaves(answers: np.ndarray) -> Ints:
    """The first level's answer is the lowest bit."""
    leaves = np.zeros(answers.shape[1:], dtype=np.uint8)
    for level, answer in enumerate(answers):
        leaves += answer * np.uint8(1 << level)
    return leaves
