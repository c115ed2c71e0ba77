"""How sure a difference in F1 is: over the text that was scored, and over repeats of a run."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import Self

import attrs
import numpy as np

from voteens.base.arrays import Floats, Ints
from voteens.corpus.blocks import block_edges, block_size
from voteens.corpus.scoring import Match, f1_terms
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text

RESAMPLES = 2000
ALPHA = 0.05
_LEAST_BLOCKS = 15
_ENOUGH_BLOCKS = 25
_LEAST_DOCUMENTS = 8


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


@attrs.frozen(eq=False)
class Bootstrap:
    """Each system's F1 on the same resamples of a text's documents, or blocks of its sentences."""

    found: Floats
    """`[systems]`: on the text itself."""
    resampled: Floats
    """`[resamples, systems]`."""

    @classmethod
    def of(
        cls, gold: Spans, text: Text, systems: Iterable[Spans], rng: np.random.Generator, match: Match = "maximal"
    ) -> Self:
        edges = resampling_edges(text)
        terms = np.hstack([f1_terms(gold, spans, text.offsets[edges], match) for spans in systems])
        found, chances = _f1(terms.sum(axis=0)), np.full(len(terms), 1 / len(terms))
        resampled = _f1(rng.multinomial(len(terms), chances, size=RESAMPLES) @ terms)
        return cls(found, found + _widening(edges) * (resampled - found))

    def interval(self, system: int) -> tuple[float, float]:
        return _middle(self.resampled[:, system], 0)

    def comparison(self, system: int, against: int, names: Sequence[str]) -> Comparison:
        # Rounded, so that a tie is on both sides of zero.
        differences = np.round(self.resampled[:, system] - self.resampled[:, against], 9)
        rarer_side = int(min((differences <= 0).sum(), (differences >= 0).sum()))
        p_value = min(1.0, 2 * (rarer_side + 1) / (RESAMPLES + 1))
        difference = float(self.found[system] - self.found[against])
        return Comparison(names[system], names[against], difference, *_middle(differences, -100), p_value)


def paired_bootstrap(
    gold: Spans, text: Text, system: tuple[str, Spans], against: tuple[str, Spans], rng: np.random.Generator
) -> Comparison:
    """The difference in F1 of outermost entities, with its interval."""
    return Bootstrap.of(gold, text, [system[1], against[1]], rng).comparison(0, 1, [system[0], against[0]])


def resampling_edges(text: Text) -> Ints:
    """The first sentence of each unit that the bootstrap draws, and then the number of sentences."""
    count = text.sentence_count
    # Where a story ends is seldom marked, so blocks grow with the text once there are enough of them.
    size = max(block_size(count, _LEAST_BLOCKS), count // _ENOUGH_BLOCKS)
    return block_edges(text, size, max(count // _LEAST_DOCUMENTS, 1))


def _f1(totals: Floats) -> Floats:
    return np.asarray(100 * (totals[..., ::2] / np.maximum(totals[..., 1::2], 1)))


def _widening(edges: Ints) -> float:
    """Resamples of a few blocks spread too little, by the factor between Student's interval and the normal one."""
    from scipy.special import ndtri, stdtrit

    # Blocks of unequal sizes tell as much as fewer of one size: Kish's effective sample size.
    freedom = max(edges[-1] ** 2 / (np.diff(edges) ** 2).sum() - 1, 1)
    return float(np.sqrt(1 + 1 / freedom) * stdtrit(freedom, ALPHA / 2) / ndtri(ALPHA / 2))


def _middle(values: Floats, least: float) -> tuple[float, float]:
    low, high = np.quantile(values, [ALPHA / 2, 1 - ALPHA / 2]).clip(least, 100).tolist()
    return low, high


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
