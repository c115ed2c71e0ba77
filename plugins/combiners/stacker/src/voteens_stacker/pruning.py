"""Which members are worth running, by backward elimination from a small logistic model of their votes."""

import numpy as np

from voteens import Floats
from voteens_stacker.evidence import TypedCandidates

_PENALTY = 1.0
_NEWTON_STEPS = 8
_LEAST_GAIN = 3.0
"""In log likelihood. The facts of a member that knows nothing gain half of one each by chance."""
_MOST_ROWS = 20_000
_WORTH_KEEPING = 0.35
"""The chance from which a candidate that one member alone found is a gain."""
_FEWEST_RIGHT = 100
"""With fewer right candidates, a useful member cannot be told from a useless one."""


def useful_members(candidates: TypedCandidates, right: Floats) -> list[int]:
    kept = list(range(candidates.proposed.shape[1]))
    if right.sum() < _FEWEST_RIGHT:
        return kept
    step = len(right) // _MOST_ROWS + 1
    facts, right = candidates.by_member[::step], right[::step]
    weights = np.zeros((len(kept), facts.shape[1] + 1))
    bias = 0.0
    while len(kept) > 1:
        backing = (facts[:, 0, kept] > 0) & (candidates.proposed[::step, kept] > 0)
        lone = backing & (backing.sum(axis=1, keepdims=True) == 1)
        rows = backing.any(axis=1) & ~lone[:, right @ lone == 0].any(axis=1)
        alone = lone[rows]
        # A member's lone candidates leave with it, so telling that they are wrong is no merit: they get their own bias.
        design = np.concatenate([facts[rows][:, :, kept], alone[:, None]], axis=1).transpose(0, 2, 1)
        design = np.column_stack([design.reshape(len(alone), -1), np.ones(len(alone), dtype=np.float32)])
        fitted, covariance, chances = _newton(design, right[rows], np.append(weights, bias))
        weights, bias = fitted[:-1].reshape(len(kept), -1), fitted[-1]
        gains = ((right[rows] - _WORTH_KEEPING) * (chances > _WORTH_KEEPING)) @ alone
        for place, columns in enumerate(np.arange(weights.size).reshape(weights.shape)[:, :-1]):
            gains[place] += fitted[columns] @ np.linalg.solve(covariance[np.ix_(columns, columns)], fitted[columns]) / 2
        weakest = int(gains.argmin())
        if gains[weakest] >= _LEAST_GAIN:
            break
        del kept[weakest]
        weights = np.delete(weights, weakest, axis=0)
    return kept


def _newton(design: Floats, right: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """The best weights from this start, their covariance, and each row's chance."""
    from scipy.special import expit

    for _ in range(_NEWTON_STEPS):
        chances = expit(design @ weights.astype(np.float32))
        weighted = design * np.sqrt(chances * (1 - chances))[:, None]
        covariance = np.linalg.inv(weighted.T @ weighted + _PENALTY * np.eye(len(weights)))
        slope = (chances - right).astype(np.float32) @ design + _PENALTY * weights
        step = covariance @ slope
        weights = weights - step / max(np.abs(step).max() / 2, 1)
        if step @ slope < 1:
            break
    return weights, covariance, chances
