"""The compiled loops of `Lattice`, which describes their arguments. Results come last."""

import math

import numpy as np

from voteens.base.arrays import Bools, Floats, Ints
from voteens.base.compiling import compiled
from voteens.toolkit.decoding import FORBIDDEN

_TEXT = "float32[:, ::1], int64[::1]"
_ROUNDING = 1e-5
"""A share of a path's score that is more than float32's rounding error."""
_LEAST_ODDS = 1e-80
"""Keeps some path possible, even where the labels seen in training allow no legal one."""
_NOTHING = np.float32(-np.inf)
_STEPS = "float32[:, ::1], uint32[:, ::1], float32[:, ::1]"


@compiled(f"float32[:, ::1], float32[::1], {_STEPS}, boolean", "float32[:, ::1], int32[::1]")
def _best_path(
    scores: Floats, bias: Floats, steps: Floats, narrow: Ints, reach: Floats, prunes: bool, best: Floats, path: Ints
) -> bool:
    """Find the best path through one sentence. Returns False if it is not legal."""
    length, size = scores.shape
    for label in range(size):
        best[0, label] = scores[0, label] + bias[label] + steps[size, label]
    for place in range(1, length):
        before, now, of_token, bar = best[place - 1], best[place], scores[place], _NOTHING
        for label in range(size):
            now[label] = _NOTHING
            least = before[label] + reach[0, label]
            bar = least if least > bar else bar
        bar -= np.float32(_ROUNDING * (abs(bar) + 100))
        for previous in range(size):
            if before[previous] + reach[1, previous] >= bar or not prunes:
                so_far, onward = before[previous], steps[previous]
                for label in range(size):
                    total = so_far + onward[label]
                    now[label] = total if total > now[label] else now[label]
        for step in range(narrow.shape[1]):
            source, target = narrow[0, step], narrow[1, step]
            total = before[source] + steps[source, target]
            now[target] = total if total > now[target] else now[target]
        for label in range(size):
            now[label] += of_token[label] + bias[label]
    # Choosing on the way back needs an argmax for one label a token, where back pointers need one for each.
    following, is_legal = size, True
    for place in range(length - 1, -1, -1):
        chosen, top = 0, _NOTHING
        for label in range(size):
            total = best[place, label] + steps[label, following]
            if total > top:
                chosen, top = label, total
        path[place] = following = chosen
        is_legal &= bool(top > FORBIDDEN / 2)
    return is_legal


@compiled("int64, int32[::1], int32[::1]")
def _settles(rank: int, path: Ints, first: Ints) -> bool:
    """A path that wins under the least bias wins under all if it is all label 0, or wins under the greatest too."""
    is_settled = rank < 2
    for place in range(len(path)):
        is_settled &= bool(path[place] == (first[place] if rank else 0))
    return is_settled


@compiled("float32[:, ::1]")
def _extremes_first(biases: Floats) -> Ints:
    """The row with the least bias on label 0, then that with the greatest, and then the others."""
    order, bias = np.arange(len(biases)), biases[:, 0]
    for rank, sign in ((0, -1), (1, 1)):
        for other in range(rank + 1, len(order)):
            if sign * bias[order[other]] > sign * bias[order[rank]]:
                order[rank], order[other] = order[other], order[rank]
    return order


@compiled(f"{_TEXT}, float32[:, ::1], {_STEPS}", "int32[:, ::1]")
def viterbi(
    scores: Floats, offsets: Ints, biases: Floats, steps: Floats, narrow: Ints, reach: Floats, paths: Ints
) -> None:
    order, best = _extremes_first(biases), np.empty(scores.shape, dtype=np.float32)
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        of_sentence, is_settled = scores[start:end], False
        for rank in range(len(order) if end > start else 0):
            bias, path, first = biases[order[rank]], paths[order[rank], start:end], paths[order[0], start:end]
            if is_settled:
                for place in range(len(path)):
                    path[place] = first[place]
                continue
            if not _best_path(of_sentence, bias, steps, narrow, reach, True, best, path):
                _best_path(of_sentence, bias, steps, narrow, reach, False, best, path)
            is_settled = _settles(rank, path, first)


@compiled("float32[::1]")
def _log_total(scores: Floats) -> float:
    top, total = _NOTHING, np.float32(0)
    for score in scores:
        top = score if score > top else top
    for score in scores:
        total += np.float32(math.exp(score - top))
    return float(top + math.log(np.float64(total)))


@compiled("int32[:, ::1], int64, int64, int64")
def _needs_scores(paths: Ints, start: int, end: int, unscored: int) -> bool:
    for path in range(len(paths)):
        for token in range(start, end):
            if paths[path, token] != unscored:
                return True
    return False


@compiled("float32[:, ::1], int32[:, ::1], int64", "float32[:, ::1]")
def softmax_at(scores: Floats, paths: Ints, unscored: int, chances: Floats) -> None:
    for token in range(len(scores)):
        if _needs_scores(paths, token, token + 1, unscored):
            total = _log_total(scores[token])
            for path in range(len(paths)):
                chances[path, token] = math.exp(np.float32(scores[token, paths[path, token]] - total))


@compiled(
    f"{_TEXT}, float32[:, ::1], float32[:, ::1], float32[:, :, ::1], int64",
    "int32[:, ::1], float32[:, ::1]",
)
def greedy(
    scores: Floats,
    offsets: Ints,
    biases: Floats,
    steps: Floats,
    history: Floats,
    unscored: int,
    paths: Ints,
    chances: Floats,
) -> None:
    size, order = scores.shape[1], _extremes_first(biases)
    first, of_token = order[0], np.empty(size, dtype=np.float32)
    for sentence in range(len(offsets) - 1):
        start, end, is_settled = offsets[sentence], offsets[sentence + 1], False
        for rank in range(len(order)):
            variant, previous = order[rank], size
            if is_settled:
                for token in range(start, end):
                    paths[variant, token], chances[variant, token] = paths[first, token], chances[first, token]
                continue
            for token in range(start, end):
                for label in range(size):
                    of_token[label] = 0
                for back in range(len(history)):
                    of_history = history[back, paths[variant, token - back - 1] if token - back > start else size]
                    for label in range(size):
                        of_token[label] += of_history[label]
                chosen, top = 0, _NOTHING
                for label in range(size):
                    of_token[label] += scores[token, label]
                    step = steps[previous, label] + (steps[label, size] if token == end - 1 else np.float32(0))
                    total = of_token[label] + biases[variant, label] + step
                    if total > top:
                        chosen, top = label, total
                paths[variant, token] = previous = chosen
                if chosen != unscored:
                    chances[variant, token] = math.exp(np.float32(of_token[chosen] - _log_total(of_token)))
            is_settled = _settles(rank, paths[variant, start:end], paths[first, start:end])


@compiled("float64[::1], float64[:, ::1], uint32[::1], uint32[::1], uint32[::1], float64[::1]", "float64[::1]")
def _carry(given: Floats, wide: Floats, rows: Ints, sources: Ints, targets: Ints, narrow: Floats, into: Floats) -> None:
    """One step on or back, rescaled to a sum of 1 so that a long sentence does not underflow."""
    for label in range(len(into)):
        into[label] = _LEAST_ODDS
    for row in rows:
        share = given[row]
        for label in range(len(into)):
            into[label] += share * wide[row, label]
    for step in range(len(narrow)):
        into[targets[step]] += given[sources[step]] * narrow[step]
    total = 0.0
    for label in range(len(into)):
        total += into[label]
    for label in range(len(into)):
        into[label] *= 1 / total


@compiled(
    f"{_TEXT}, int32[:, ::1], int64, float64[:, ::1], float64[:, :, ::1], uint32[::1], uint32[::1], uint32[:, ::1], "
    "float64[::1]",
    "float64[:, ::1]",
)
def marginals_at(
    scores: Floats,
    offsets: Ints,
    paths: Ints,
    unscored: int,
    edges: Floats,
    wide: Floats,
    wide_sources: Ints,
    wide_targets: Ints,
    narrow: Ints,
    narrow_odds: Floats,
    chances: Floats,
) -> None:
    size, token_odds, forward = scores.shape[1], np.empty(scores.shape), np.empty(scores.shape)
    backward, onward = np.empty(size), np.empty(size)
    sources, targets, ahead, back = narrow[0], narrow[1], wide[0], wide[1]
    for sentence in range(len(offsets) - 1):
        start, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        if not _needs_scores(paths, start, start + length, unscored):
            continue
        for place in range(length):
            token, top = start + place, _NOTHING
            for label in range(size):
                top = max(scores[token, label], top)
            for label in range(size):
                at_edges = (edges[0, label] if place == 0 else 1.0) * (edges[1, label] if place == length - 1 else 1.0)
                token_odds[place, label] = math.exp(np.float64(scores[token, label]) - top) * at_edges + _LEAST_ODDS
                onward[label] = backward[label] = 1
            if place:
                _carry(forward[place - 1], ahead, wide_sources, sources, targets, narrow_odds, onward)
            for label in range(size):
                forward[place, label] = onward[label] * token_odds[place, label]
        for place in range(length - 1, -1, -1):
            token, total = start + place, 0.0
            for label in range(size):
                forward[place, label] *= backward[label]
                total += forward[place, label]
                onward[label] = token_odds[place, label] * backward[label]
            for path in range(len(paths)):
                chances[path, token] = forward[place, paths[path, token]] / total
            _carry(onward, back, wide_targets, targets, sources, narrow_odds, backward)


@compiled(
    "int32[:, ::1], float64[:, ::1], int64[::1], boolean[:, ::1], int64[::1]",
    "int64[:, ::1], float64[::1], int64[::1]",
    checked=True,
)
def entities(
    labels: Ints, sureness: Floats, offsets: Ints, continues: Bools, types: Ints, found: Ints, least: Floats, ends: Ints
) -> None:
    """`LabelSet.decode` for each row of `labels`. `found` gets starts, ends and types; `ends`, where rows end."""
    count = 0
    for row in range(len(labels)):
        for sentence in range(len(offsets) - 1):
            previous = -1
            for token in range(offsets[sentence], offsets[sentence + 1]):
                label = labels[row, token]
                if types[label] >= 0:
                    sure = sureness[row, token] if sureness[row, token] > 0 else 0.0
                    if previous < 0 or not continues[previous, label]:
                        found[0, count], found[2, count], least[count] = token, types[label], sure
                        count += 1
                    found[1, count - 1], least[count - 1] = token + 1, min(least[count - 1], sure)
                previous = label
        ends[row] = count
