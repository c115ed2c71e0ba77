"""Logistic regression over a candidate's numbers and keys."""

import numpy as np

from voteens import Floats, State, compiled
from voteens_stacker.evidence import Evidence
from voteens_stacker.keys import Keys
from voteens_stacker.word_facts import place_of

_NUMBER_PENALTY, _VOTE_PENALTY, _WORD_PENALTY = 3.0, 10.0, 4.0
_LEAST_USES = 2
_ITERATIONS = 50


def fit_logistic(evidence: Evidence, right: Floats) -> State:
    from scipy import optimize, sparse, special

    keys = np.hstack([evidence.votes, evidence.words])
    table, columns, uses = np.unique(keys.ravel(), return_inverse=True, return_counts=True)
    columns = columns.reshape(keys.shape)
    key_penalties = np.full(len(table), _WORD_PENALTY)
    key_penalties[columns[:, : evidence.votes.shape[1]]] = _VOTE_PENALTY
    kept = (uses >= _LEAST_USES) & (table != 0)
    present = kept[columns]
    starts = np.append(0, np.cumsum(present.sum(axis=1)))
    parts = np.ones(starts[-1], dtype=np.float32), (np.cumsum(kept) - 1)[columns[present]], starts
    matrix = sparse.csr_array(parts, shape=(len(keys), np.count_nonzero(kept)))
    transposed = matrix.T

    # Members agree so much that L-BFGS would crawl, so the numbers are rotated to be uncorrelated.
    mean = evidence.numbers.mean(axis=0)
    centred = evidence.numbers - mean
    spreads, rotation = np.linalg.eigh((centred.T @ centred).astype(np.float64))
    dense = np.column_stack([centred @ rotation.astype(np.float32), np.ones(len(keys), dtype=np.float32)])
    width = dense.shape[1]
    penalties = np.concatenate([np.full(width - 1, _NUMBER_PENALTY), [0.1], key_penalties[kept]])
    scale = (0.1 * np.concatenate([spreads.clip(0), [len(keys)], uses[kept]]) + penalties) ** -0.5

    def loss(point: Floats) -> tuple[float, Floats]:
        weights = point * scale
        single = weights.astype(np.float32)
        logits = (dense @ single[:width] + matrix @ single[width:]).astype(np.float64)
        chances = special.expit(logits)
        errors = (chances - right).astype(np.float32)
        value = (np.maximum(logits, 0) - np.log(np.maximum(chances, 1 - chances)) - right * logits).sum()
        slope = np.concatenate([errors @ dense, transposed @ errors]) + penalties * weights
        return float(value + penalties @ weights**2 / 2), slope * scale

    options = {"maxiter": _ITERATIONS, "maxcor": 5, "ftol": 1e-5}
    weights = optimize.minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options=options).x * scale
    of_numbers = rotation @ weights[: width - 1]
    return {
        "of_numbers": of_numbers.astype(np.float32),
        "bias": float(weights[width - 1] - mean @ of_numbers),
        "keys": table[kept],
        "of_keys": weights[width:].astype(np.float32),
    }


def logistic_logits(state: State, evidence: Evidence) -> Floats:
    logits = np.empty(len(evidence.numbers))
    weights = state["bias"], state["of_numbers"], state["keys"], state["of_keys"]
    _weigh(*weights, evidence.numbers, evidence.votes, evidence.words, logits)
    return logits


@compiled(
    "float64, float32[::1], int64[::1], float32[::1], float32[:, ::1], int64[:, ::1], int64[:, ::1]",
    "float64[::1]",
    checked=True,
)
def _weigh(
    bias: float,
    of_numbers: Floats,
    table: Keys,
    of_keys: Floats,
    numbers: Floats,
    votes: Keys,
    words: Keys,
    logits: Floats,
) -> None:
    for row in range(len(logits)):
        total = bias
        for fact in range(max(len(of_numbers), numbers.shape[1])):
            total += numbers[row, fact] * of_numbers[fact]
        for keys in (votes, words):
            for key in keys[row]:
                place = place_of(table, key)
                total += of_keys[place] if place >= 0 else 0
        logits[row] = total
