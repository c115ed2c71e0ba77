"""Boosted oblivious trees: each level of a tree asks one question, so a leaf's number is the answers read as bits.

Such trees are three flat arrays, and are walked with no branching.
"""

import numpy as np

from voteens import Floats, Ints, State, compiled

_TREES, _DEPTH, _RATE = 100, 5, 0.12
_BINS = 16
_PENALTY = 10.0
_FACTS_TRIED = 0.25
_MOST_ROWS = 4000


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
    logits = np.empty(len(numbers))
    _walk(state["bias"], state["facts"], state["thresholds"], state["values"], numbers, logits)
    return logits


@compiled("float64, int32[:, ::1], float32[:, ::1], float32[:, ::1], float32[:, ::1]", "float64[::1]", checked=True)
def _walk(bias: float, facts: Ints, thresholds: Floats, values: Floats, numbers: Floats, logits: Floats) -> None:
    for row in range(len(numbers)):
        total = bias
        for tree in range(len(values)):
            leaf = 0
            for level in range(len(facts)):
                leaf |= int(numbers[row, facts[level, tree]] > thresholds[level, tree]) << level
            total += values[tree, leaf]
        logits[row] = total


def _edges(ordered: Floats) -> Floats:
    """Quantiles of the values but the commonest, which is mostly 0, and that value with the one before it."""
    distinct, counts = np.unique(ordered, return_counts=True)
    counts = np.minimum(counts, max(len(ordered) // _BINS, 1))
    places = np.searchsorted(np.cumsum(counts), np.arange(1, _BINS) * counts.sum() / _BINS)
    return np.asarray((distinct[places] + distinct[np.minimum(places + 1, len(distinct) - 1)]) / 2)


def _questions(bins: Ints, slopes: Floats, curves: Floats) -> tuple[list[int], list[int]]:
    """Level by level, the row of `bins` and the cut in it that lower the loss most."""
    leaves = np.zeros(len(slopes), dtype=np.int64)
    facts, cuts = [], []
    for level in range(_DEPTH):
        sums = np.zeros((1 << level, len(bins), _BINS, 2))
        _add_up(bins, leaves, slopes, curves, sums)
        pull, weight = np.moveaxis(sums.cumsum(axis=2), 3, 0)
        gains = pull**2 / (weight + _PENALTY) + (pull[..., -1:] - pull) ** 2 / (weight[..., -1:] - weight + _PENALTY)
        fact, cut = divmod(int(gains[..., :-1].sum(axis=0).argmax()), _BINS - 1)
        facts.append(fact)
        cuts.append(cut)
        leaves += (bins[fact] > cut) << level
    return facts, cuts


@compiled("uint8[:, :], int64[::1], float64[::1], float64[::1]", "float64[:, :, :, ::1]")
def _add_up(bins: Ints, leaves: Ints, slopes: Floats, curves: Floats, sums: Floats) -> None:
    """`[leaves, facts, bins, 2]`: the slopes and the curves."""
    for row, leaf in enumerate(leaves):
        for fact in range(len(bins)):
            sums[leaf, fact, bins[fact, row], 0] += slopes[row]
            sums[leaf, fact, bins[fact, row], 1] += curves[row]


def _leaves(answers: np.ndarray) -> Ints:
    """The first level's answer is the lowest bit."""
    leaves = np.zeros(answers.shape[1:], dtype=np.uint8)
    for level, answer in enumerate(answers):
        leaves += answer * np.uint8(1 << level)
    return leaves
