"""From a system's own scores to the chance that an entity is exactly right."""

from typing import Self

import attrs
import numpy as np

from voteens.base.arrays import Floats
from voteens.corpus.spans import Spans
from voteens.interfaces.results import CalibrationBin

_NEWTON_STEPS = 25
_BINS = 10


@attrs.frozen(eq=False)
class Calibration:
    """Platt scaling, with an intercept for each type."""

    types: tuple[str, ...]
    slope: float | None
    """The slope of the Platt scaling, or None if the scores are chances already."""
    intercepts: Floats

    @classmethod
    def unchanged(cls, types: tuple[str, ...]) -> Self:
        return cls(types, None, np.zeros(len(types)))

    @classmethod
    def fit(cls, predicted: Spans, gold: Spans, types: tuple[str, ...]) -> Self:
        from scipy import sparse, special

        predicted = predicted.with_types(types)
        right, size = predicted.found_in(gold), len(predicted)
        by_type = sparse.csr_array((np.ones(size), (np.arange(size), predicted.type_ids)), shape=(size, len(types)))
        design = sparse.hstack([sparse.csr_array(np.column_stack([predicted.scores, np.ones(size)])), by_type]).tocsr()
        # The shared intercept is almost free, so a type with few entities falls back on it.
        penalty = np.array([0.1, 0.1, *[1.0] * len(types)])
        weights = np.zeros(design.shape[1])
        for _ in range(_NEWTON_STEPS):
            chance = special.expit(design @ weights)
            curvature = (design.T @ design.multiply((chance * (1 - chance))[:, None])).toarray() + np.diag(penalty)
            step = np.linalg.solve(curvature, design.T @ (chance - right) + penalty * weights)
            weights -= step / max(np.abs(step).max() / 2, 1)
        return cls(types, float(weights[0]), weights[1] + weights[2:])

    def apply(self, entities: Spans) -> Spans:
        entities = entities.with_types(self.types)
        if not len(entities):
            return entities
        if self.slope is None:
            return entities.with_scores(entities.scores.clip(0, 1))
        logits = self.slope * entities.scores + self.intercepts[entities.type_ids]
        return entities.with_scores(np.exp(-np.logaddexp(0, -logits)))


def reliability(calibrated: Spans, gold: Spans) -> tuple[CalibrationBin, ...]:
    """How often entities of each confidence were right."""
    bins, right = np.minimum((calibrated.scores * _BINS).astype(int), _BINS - 1), calibrated.found_in(gold)
    return tuple(
        CalibrationBin(int(inside.sum()), float(calibrated.scores[inside].mean()), float(right[inside].mean()))
        for inside in (bins == each for each in np.unique(bins))
    )


def brier_score(calibrated: Spans, gold: Spans) -> float:
    return float(np.mean((calibrated.scores - calibrated.found_in(gold)) ** 2))
