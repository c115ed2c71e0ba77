"""Means and paired differences of F1, with intervals that cover both the seeds and the luck of the test text.

The variance over seeds is that of a mean. The variance over text is the jackknife's, leaving one block of the test set
out of every run at once. The two are added, and Student's t takes Welch and Satterthwaite's degrees of freedom.
"""

from collections.abc import Sequence

import attrs
import numpy as np

from voteens import Floats
from voteens_study.outcomes import Scored

ALPHA = 0.05


@attrs.frozen
class Estimate:
    """A mean in points of F1, with its 95% interval."""

    mean: float
    low: float
    high: float
    p_value: float
    """Of the true mean's being zero."""

    def __format__(self, sign: str) -> str:
        """As `71.20 (68.90 to 73.50)`. The format `+` shows every sign."""
        return f"{self.mean:{sign}.2f} ({self.low:{sign}.2f} to {self.high:{sign}.2f})"


def mean_f1(scores: Sequence[Scored]) -> Estimate:
    """A system's mean test F1, from its score with each seed."""
    without_block = _f1_without_each_block(scores)[:, _has_entities(scores)]
    return _estimate(np.array([each.f1 for each in scores]), without_block, ALPHA, least=0)


def difference(scores: Sequence[Scored], others: Sequence[Scored], comparisons: int = 1) -> Estimate:
    """The first system's test F1 less the second's, paired by seed and by text.

    The interval and the p-value have Bonferroni's correction, so that they hold for all the `comparisons` at once.
    """
    gaps = np.array([one.f1 - other.f1 for one, other in zip(scores, others, strict=True)])
    without_block = _f1_without_each_block(scores) - _f1_without_each_block(others)
    found = _estimate(gaps, without_block[:, _has_entities([*scores, *others])], ALPHA / comparisons, least=-100)
    return attrs.evolve(found, p_value=min(found.p_value * comparisons, 1.0))


def _has_entities(scores: Sequence[Scored]) -> list[int]:
    return [int(block) for block in np.flatnonzero(np.array([each.blocks for each in scores]).any(axis=(0, 2)))]


def _f1_without_each_block(scores: Sequence[Scored]) -> Floats:
    """`[seeds, blocks]`."""
    counts = np.array([each.blocks for each in scores])
    rest = counts.sum(axis=1, keepdims=True) - counts
    return np.asarray(200 * rest[..., 0] / np.maximum(rest[..., 1], 1))


def _estimate(by_seed: Floats, without_block: Floats, alpha: float, least: float) -> Estimate:
    from scipy.stats import t

    mean, (seeds, blocks) = float(by_seed.mean()), without_block.shape
    if blocks < 2:  # Nothing can be said of other text.
        return Estimate(mean, least, 100, 1.0)
    parts = [((blocks - 1) * without_block.mean(axis=0).var(), blocks - 1)]
    parts += [(by_seed.var(ddof=1) / seeds, seeds - 1)] if seeds > 1 else []
    if (variance := sum(part for part, _ in parts)) < 1e-18:
        return Estimate(mean, mean, mean, float(mean == 0))
    freedom = variance**2 / sum(part**2 / its_freedom for part, its_freedom in parts)
    margin = float(t.isf(alpha / 2, freedom) * variance**0.5)
    p_value = float(2 * t.sf(abs(mean) / variance**0.5, freedom))
    return Estimate(mean, max(mean - margin, least), min(mean + margin, 100), p_value)
