"""Recall and precision at each threshold on candidates, and how much of either can be promised for new text."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self, get_args

import attrs
import numpy as np

from voteens.base.arrays import Bools, Floats, Ints, offsets_of
from voteens.corpus.coverage import Coverage, LetterPlaces
from voteens.corpus.nesting import Nesting
from voteens.corpus.scoring import Match, credited
from voteens.corpus.significance import resampling_units
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text
from voteens.interfaces.results import Curve
from voteens.voting.covering import winners

_CERTAINTY = 0.95
_NEW_ENTITIES = 1000
"""A promise allows for the luck of a new text that has this many entities, or as many as the tuning data if fewer."""
_STEPS = 40
_SCALES = np.array([[10_000], [100], [100], [100], [100]])
"""Makes whole numbers of a `Curve`'s fields."""


@attrs.frozen(eq=False)
class Curves:
    """A curve for each match, overall and for each type. They are one table, which is small and quick to load."""

    keys: Sequence[Sequence[str]]
    """Each curve's match and type. The overall one has an empty type."""
    bounds: Ints
    table: Ints

    @classmethod
    def of(
        cls,
        candidates: Spans,
        gold: Spans,
        text: Text,
        letters: LetterPlaces,
        nesting: Nesting | None,
        out_of_fold: float,
    ) -> Self:
        """The candidates' scores are chances, rounded as tagging rounds them.

        `out_of_fold` is the share of the text that was tagged by fits of less data than the model's own. Those miss
        more than the model will, which stands in for a recall's allowance for new text.
        """
        blocks = resampling_units(text)[text.sentence_ids]
        tables = dict(_tables(candidates, gold, letters, blocks, nesting, 1 - out_of_fold))
        table = np.floor(np.hstack([np.zeros((len(_SCALES), 0)), *tables.values()]) * _SCALES + 1e-6).astype(np.uint16)
        return cls(list(tables), offsets_of([each.shape[1] for each in tables.values()]), table)

    def get(self, match: str, type: str | None) -> Curve | None:
        """None for a type that the tuning data lacks, or that was never proposed."""
        for key, first, end in zip(self.keys, self.bounds, self.bounds[1:], strict=False):
            if tuple(key) == (match, type or ""):
                return Curve(*map(tuple, (self.table[:, first:end] / _SCALES).tolist()))
        return None

    def for_report(self) -> dict[str, Curve]:
        return {match: curve for match in ("covered", "maximal") if (curve := self.get(match, None))}


def _tables(
    candidates: Spans, gold: Spans, letters: LetterPlaces, blocks: Ints, nesting: Nesting | None, allowance: float
) -> Iterator[tuple[tuple[str, str], Floats]]:
    """`blocks` has each token's. A type's curve counts its own candidates alone, so it holds whatever the others do."""
    won_by = {match: candidates[winners(candidates, nesting, match)] for match in get_args(Match)}
    for name in ("", *gold.type_counts()):
        types = [name] if name else sorted({*gold.types, *candidates.types})
        if not len(proposed := candidates.with_types(types)):
            continue
        wanted, thresholds = gold.with_types(types), _thresholds(proposed.scores, _STEPS if name else 3 * _STEPS)
        totals = partial(_totals, thresholds, blocks)
        for match, all_won in won_by.items():
            won = all_won.with_types(types)
            if match == "covered":
                cover = Coverage.of(gold, proposed, letters)
                units, recalled = wanted, totals(wanted.starts, cover.gold_levels[gold.found_in(wanted)])
                right, claimed = totals(cover.tokens, cover.levels, cover.is_gold), totals(cover.tokens, cover.levels)
            else:
                units, found, credits = credited(wanted, won, match)
                recalled = right = totals(found.starts, found.scores, credits)
                claimed = totals(found.starts, found.scores)
            everything = totals(units.starts, np.ones(len(units)))
            recall = _share(recalled, everything, np.full(len(thresholds), len(wanted)), allowance)
            precision = _share(right, claimed, totals(won.starts, won.scores).sum(axis=1), 1)
            yield (match, name), np.array([thresholds, recall[0], precision[0], recall[1], precision[1]])


def _totals(
    thresholds: Floats, blocks: Ints, tokens: Ints, levels: Floats, amounts: Floats | Bools | None = None
) -> Floats:
    """`[thresholds, blocks]`: the sum of the amounts, or the count, of those whose level reaches the threshold."""
    width = int(blocks.max()) + 1
    cells = thresholds.searchsorted(levels, side="right") * width + blocks[tokens]
    return np.bincount(cells, amounts, (len(thresholds) + 1) * width).reshape(-1, width)[:0:-1].cumsum(axis=0)[::-1]


def _thresholds(chances: Floats, steps: int) -> Floats:
    """Rising. They are close together both where candidates are many, and where they are few and doubtful."""
    by_rank = np.quantile(chances, np.linspace(0, 1, steps), method="lower")
    distinct = np.unique(chances)
    by_odds = 1 / (1 + np.exp(np.linspace(7, -3, steps)))
    return np.union1d(by_rank, distinct[distinct.searchsorted(by_odds).clip(max=len(distinct) - 1)])


def _share(parts: Floats, wholes: Floats, entities: Floats, allowance: float) -> tuple[Floats, Floats]:
    """At each threshold, in percent: the share, and what new text will reach 19 times in 20.

    The bound is Wilson's. Entities of one document succeed and fail together, so they count as only so many independent
    ones as would make the share vary as much as it does between the blocks.
    """
    from scipy.special import stdtrit

    whole, blocks = np.maximum(wholes.sum(axis=1), 1), np.maximum(np.count_nonzero(wholes, axis=1), 2)
    share = parts.sum(axis=1) / whole
    variance = ((parts - share[:, None] * wholes) ** 2).sum(axis=1) / whole**2 * blocks / (blocks - 1)
    independent = np.minimum(np.maximum(entities, 1), (share * (1 - share) + 1e-9) / (variance + 1e-18))
    with_new_text = 1 + allowance * np.maximum(entities / _NEW_ENTITIES, 1)
    doubt = stdtrit(blocks - 1, _CERTAINTY) ** 2 * with_new_text / independent
    least = (share + doubt / 2 - np.sqrt(doubt * share * (1 - share) + doubt**2 / 4)) / (1 + doubt)
    return 100 * share, 100 * least.clip(0)
