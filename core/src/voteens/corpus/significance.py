"""How sure a difference in F1 is: over the sentences that were scored, and over repeats of a run."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

import attrs
import numpy as np

from voteens.base.arrays import Floats, Ints
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text

RESAMPLES = 2000
ALPHA = 0.05
_RESAMPLES_AT_ONCE = 100


@attrs.frozen
class Comparison:
    """F1 of `system` less F1 of `against`, with a 95% interval."""

    system: str
    against: str
    difference: float
    low: float
    high: float
    p_value: float | None = None


@attrs.frozen
class Anova:
    """One-way analysis of variance of F1 over the repeats, with Tukey's pairwise differences."""

    systems: tuple[str, ...]
    f_statistic: float | None
    """None, as is the p-value, when no system's score varies between repeats."""
    p_value: float | None
    pairs: tuple[Comparison, ...]


def paired_bootstrap(
    gold: Spans, text: Text, system: tuple[str, Spans], against: tuple[str, Spans], rng: np.random.Generator
) -> Comparison:
    """The difference in F1 of outermost entities, with a percentile interval from resampling whole sentences."""
    gold = gold.outermost()
    counts = np.hstack([_f1_terms(gold, spans.outermost(), text.offsets) for _, spans in (system, against)])
    # Sentences with equal counts are interchangeable, so a resample is how often each distinct row is drawn.
    rows, frequencies = np.unique(counts, axis=0, return_counts=True)
    totals = [
        rng.multinomial(len(counts), frequencies / len(counts), size=_RESAMPLES_AT_ONCE) @ rows
        for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE)
    ]
    differences = _f1_differences(np.vstack(totals))
    low, high = np.quantile(differences, [ALPHA / 2, 1 - ALPHA / 2]).tolist()
    rarer_side = int(min((differences <= 0).sum(), (differences >= 0).sum()))
    p_value = min(1.0, 2 * (rarer_side + 1) / (RESAMPLES + 1))
    return Comparison(system[0], against[0], float(_f1_differences(counts.sum(axis=0))), low, high, p_value)


def _f1_terms(gold: Spans, predicted: Spans, offsets: Ints) -> Ints:
    """`[sentences, 2]`: what each sentence adds to the numerator and to the denominator of F1."""

    def per_sentence(spans: Spans) -> Ints:
        return np.diff(np.searchsorted(spans.starts, offsets))

    correct = predicted[predicted.found_in(gold)]
    return np.column_stack([2 * per_sentence(correct), per_sentence(predicted) + per_sentence(gold)])


def _f1_differences(totals: Ints) -> Floats:
    f1 = 100 * (totals[..., ::2] / np.maximum(totals[..., 1::2], 1))
    return np.asarray(f1[..., 0] - f1[..., 1])


def analyse_repeats(f1s: Mapping[str, Sequence[float]]) -> Anova:
    """One-way ANOVA and Tukey's differences. If nothing varies there is no test, and the intervals have no width."""
    groups = {name: np.asarray(values, dtype=np.float64) for name, values in f1s.items()}
    means = {name: float(values.mean()) for name, values in groups.items()}
    pairs = [(first, second, means[first] - means[second]) for first, second in combinations(groups, 2)]
    if not pairs or all(np.ptp(values) < 1e-9 for values in groups.values()):
        return Anova(tuple(groups), None, None, tuple(Comparison(a, b, gap, gap, gap) for a, b, gap in pairs))

    from scipy.optimize import brentq
    from scipy.special import fdtrc

    everything = np.concatenate(list(groups.values()))
    freedom = len(everything) - len(groups)
    within = sum(float(values.var()) * len(values) for values in groups.values()) / freedom
    between = sum(len(groups[name]) * (mean - float(everything.mean())) ** 2 for name, mean in means.items())
    f_statistic = between / (len(groups) - 1) / within
    tail = _studentized_range_tail(len(groups), freedom)
    critical = float(brentq(lambda q: tail(q) - ALPHA, 1, 100))

    def compare(first: str, second: str, gap: float) -> Comparison:
        error = (within / 2 * (1 / len(groups[first]) + 1 / len(groups[second]))) ** 0.5
        return Comparison(first, second, gap, gap - critical * error, gap + critical * error, tail(abs(gap) / error))

    p_value = float(fdtrc(len(groups) - 1, freedom, f_statistic))
    return Anova(tuple(groups), f_statistic, p_value, tuple(compare(*pair) for pair in pairs))


def _studentized_range_tail(groups: int, freedom: int) -> Callable[[float], float]:
    """The chance of a studentized range above q, to four decimals.

    scipy integrates twice for every q, which is slow for many pairs. The range of normals is tabulated once here.
    """
    from scipy.special import chdtr, ndtr

    z, step = np.linspace(-8, 8, 161, retstep=True)
    edges = np.linspace(0, 14, 1401)
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    range_below = groups * step * (ndtr(z + edges[:, None]) - ndtr(z)) ** (groups - 1) @ density
    ranges, chances = (edges[:-1] + edges[1:]) / 2, np.diff(range_below)
    return lambda q: min(1.0, float(chances @ chdtr(freedom, freedom * (ranges / q) ** 2))) if q > 1e-9 else 1.0
