"""The trade between recall and precision that the model offers when it tags."""

import math
from collections.abc import Sequence

import attrs

from voteens import Curve, Results

_TITLES = {"covered": "Covered", "maximal": "Exactly right"}
_ROUND_RECALLS = (50, 60, 70, 75, 80, 85, 90, 95, 98, 99)
_ROWS = 4


@attrs.frozen
class Offer:
    """A recall that can be asked for, and what its threshold gave in cross-validation."""

    asked: float
    threshold: float
    recall: float
    precision: float


@attrs.frozen
class Axis:
    """Round percentages that span some values. Every run has these charts, so they do without matplotlib's start-up."""

    ticks: range

    @classmethod
    def spanning(cls, values: Sequence[float]) -> "Axis":
        step = next(each for each in (1, 2, 5, 10, 20) if max(values) - min(values) <= 5 * each)
        top = max(math.ceil(max(values) / step) * step, step)
        return cls(range(min(math.floor(min(values) / step) * step, top - step), top + 1, step))

    def place(self, value: float) -> float:
        """From 0 at the first tick to 1 at the last."""
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


@attrs.frozen
class Trade:
    match: str
    title: str
    points: Sequence[tuple[float, float, float]]
    """The recall, the promised recall and the precision at each threshold that is drawn."""
    across: Axis
    up: Axis
    offers: Sequence[Offer]
    """The last is the most that can be promised."""


def trades(results: Results) -> list[Trade]:
    return [_trade(match, results.curves[match]) for match in _TITLES if match in results.curves]


def _trade(match: str, curve: Curve) -> Trade:
    # Few users want under half of the recall that can be had, and that part would crowd out the rest.
    everything = zip(curve.recall, curve.promised_recall, curve.precision, strict=True)
    points = [each for each in everything if each[0] >= max(curve.recall) / 2]
    recall, promised, precision = zip(*points, strict=True)
    axes = Axis.spanning([*recall, *promised]), Axis.spanning(precision)
    return Trade(match, _TITLES[match], points, *axes, _offers(curve))


def _offers(curve: Curve) -> list[Offer]:
    most = int(10 * max(curve.promised_recall) + 1e-6) / 10
    offers = []
    for asked in [*(each for each in _ROUND_RECALLS if each < most), most][-_ROWS:] if most > 1 else ():
        at = max(at for at, promised in enumerate(curve.promised_recall) if promised >= asked)
        offers.append(Offer(asked, curve.thresholds[at], curve.recall[at], curve.precision[at]))
    return offers
