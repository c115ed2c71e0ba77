"""How sure a difference in F1 is: over the text that was scored, and over repeats of a run."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any, Self

import attrs
import numpy as np

from voteens.base.arrays import Floats, Ints
from voteens.corpus.blocks import block_edges, block_size
from voteens.corpus.copies import without_copies
from voteens.corpus.coverage import LetterPlaces, covered_terms
from voteens.corpus.scoring import Match, f1_terms
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text

RESAMPLES = 2000
ALPHA = 0.05
_LEAST_BLOCKS = 15
_ENOUGH_BLOCKS = 25
_LEAST_DOCUMENTS = 8
_NO_SPREAD = 1e-9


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
    """Whether systems' mean F1 over the repeats differs: Welch's test of each pair, corrected for their number."""

    systems: tuple[str, ...]
    f_statistic: float | None
    """The square of t for the pair with the smallest p-value, which is `p_value`. None if no system ever varies."""
    p_value: float | None
    pairs: tuple[Comparison, ...]


@attrs.frozen(eq=False)
class Bootstrap:
    """Each system's F1 on the same resamples of a text's documents, or blocks of its sentences."""

    found: Floats
    """`[systems]`: on the text itself."""
    resampled: Floats
    """`[resamples, systems]`."""
    terms: Floats
    """`[units, systems, terms]`: what each unit adds to the numerators and to the denominators that give F1."""

    @classmethod
    def of(
        cls,
        gold: Spans,
        text: Text,
        systems: Iterable[Spans],
        rng: np.random.Generator,
        match: Match | LetterPlaces = "maximal",
    ) -> Self:
        """The text's `LetterPlaces` stand for the `covered` match."""
        units, is_covered = resampling_units(text), isinstance(match, LetterPlaces)
        terms_of: Any = covered_terms if is_covered else f1_terms
        by_sentence = np.hstack([terms_of(gold, spans, text.offsets, match) for spans in systems])
        terms: Floats = np.zeros((units.max() + 1, by_sentence.shape[1]))
        np.add.at(terms, units, by_sentence)
        found, chances = _f1(terms.sum(axis=0)), np.full(len(terms), 1 / len(terms))
        resampled = _f1(rng.multinomial(len(terms), chances, size=RESAMPLES).astype(np.float64) @ terms)
        if is_covered:  # Those were recall and precision in turn.
            found, resampled = (_f1_of(each[..., ::2], each[..., 1::2]) for each in (found, resampled))
        by_system = terms.reshape(len(terms), len(found), -1)
        return cls(found, found + _widening(np.bincount(units)) * (resampled - found), by_system)

    def interval(self, system: int) -> tuple[float, float]:
        return _middle(self.resampled[:, system], 0)

    def comparison(self, system: int, against: int, names: Sequence[str]) -> Comparison:
        # Rounded, so that a tie is on both sides of zero.
        differences = np.round(self.resampled[:, system] - self.resampled[:, against], 9)
        rarer_side = int(min((differences <= 0).sum(), (differences >= 0).sum()))
        # However large the gap, chance puts all of a few differing units on one side as often as the sign test says.
        differing = int((self.terms[:, system] != self.terms[:, against]).any(axis=1).sum())
        least_p_value, (low, high) = 2.0 ** (1 - differing), _middle(differences, -100)
        if least_p_value > ALPHA:
            low, high = min(low, 0.0), max(high, 0.0)
        p_value = min(1.0, max(2 * (rarer_side + 1) / (RESAMPLES + 1), least_p_value))
        difference = float(self.found[system] - self.found[against])
        return Comparison(names[system], names[against], difference, low, high, p_value)


def paired_bootstrap(
    gold: Spans,
    text: Text,
    system: tuple[str, Spans],
    against: tuple[str, Spans],
    rng: np.random.Generator,
    match: Match = "maximal",
) -> Comparison:
    """The difference in F1, with its interval."""
    return Bootstrap.of(gold, text, [system[1], against[1]], rng, match).comparison(0, 1, [system[0], against[0]])


def resampling_units(text: Text) -> Ints:
    """For each sentence, the number of the unit that the bootstrap draws it with. A copy is in its original's."""
    text, places, longest_whole = without_copies(text, text.sentence_count // _LEAST_DOCUMENTS)
    # Where a story ends is seldom marked, so blocks grow with the text once there are enough of them.
    size = max(block_size(text.sentence_count, _LEAST_BLOCKS), text.sentence_count // _ENOUGH_BLOCKS)
    return np.searchsorted(block_edges(text, size, longest_whole), places, side="right") - 1


def _f1(totals: Floats) -> Floats:
    return np.asarray(100 * (totals[..., ::2] / np.maximum(totals[..., 1::2], 1)))


def _f1_of(recall: Floats, precision: Floats) -> Floats:
    return np.asarray(2 * recall * precision / np.maximum(recall + precision, 1e-9))


def _widening(sizes: Ints) -> float:
    """Resamples of a few blocks spread too little, by the factor between Student's interval and the normal one."""
    from scipy.special import ndtri, stdtrit

    # Blocks of unequal sizes tell as much as fewer of one size: Kish's effective sample size.
    freedom = max(sizes.sum() ** 2 / (sizes**2).sum() - 1, 1)
    return float(np.sqrt(1 + 1 / freedom) * stdtrit(freedom, ALPHA / 2) / ndtri(ALPHA / 2))


def _middle(values: Floats, least: float) -> tuple[float, float]:
    low, high = np.quantile(values, [ALPHA / 2, 1 - ALPHA / 2]).clip(least, 100).tolist()
    return low, high


def analyse_repeats(f1s: Mapping[str, Sequence[float]]) -> Anova:
    """No variance is pooled, as some systems vary much and others never. Two that never vary need no test.

    The p-values and intervals have Bonferroni's correction, so they hold for all the pairs at once.
    """
    from scipy.stats import ttest_1samp, ttest_ind

    groups = {name: np.asarray(values, dtype=np.float64) for name, values in f1s.items()}
    varying = {name for name, values in groups.items() if np.ptp(values) > _NO_SPREAD}
    tested = [pair for pair in combinations(groups, 2) if varying.intersection(pair)]
    pairs, outcomes = [], []
    for first, second in combinations(groups, 2):
        one, other = groups[first], groups[second]
        gap = float(one.mean() - other.mean())
        if (first, second) not in tested:
            pairs.append(Comparison(first, second, gap, gap, gap))
            continue
        if varying >= {first, second}:
            test = ttest_ind(one, other, equal_var=False)
        else:
            test = ttest_1samp(one - other[0] if first in varying else one[0] - other, 0)
        low, high = map(float, test.confidence_interval(1 - ALPHA / len(tested)))
        p_value = min(1.0, len(tested) * float(test.pvalue))
        pairs.append(Comparison(first, second, gap, max(low, -100), min(high, 100), p_value))
        outcomes.append((p_value, float(test.statistic) ** 2))
    least_p_value, f_statistic = min(outcomes, default=(None, None))
    return Anova(tuple(groups), f_statistic, least_p_value, tuple(pairs))
