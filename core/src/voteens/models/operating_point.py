"""From a recall or a precision that is asked for to thresholds, and from those to an answer."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal

import numpy as np

from voteens.base.errors import VoteensError
from voteens.corpus.nesting import Nesting
from voteens.corpus.scoring import Match
from voteens.corpus.spans import Spans
from voteens.interfaces.results import Curve
from voteens.interfaces.target import OperatingPoint, Percents, Promise
from voteens.voting.covering import widened, winners


def resolve_target(
    curve_of: Callable[[str | None, Match], Curve],
    types: Sequence[str],
    recall: Percents = None,
    precision: Percents = None,
    match: Match | None = None,
) -> OperatingPoint | None:
    """None if nothing is asked for. A recall caps the threshold of its types, and a precision puts a floor under it."""
    match, thresholds = match or "covered", {}
    recalls = [_promise("recall", *each, curve_of(each[0], match)) for each in _requests("recall", recall)]
    precisions = [_promise("precision", *each, curve_of(each[0], match)) for each in _requests("precision", precision)]
    for name in types:
        caps, floors = ([p.threshold for p in each if p.type in (None, name)] for each in (recalls, precisions))
        if caps and floors and min(caps) < max(floors):
            both = OperatingPoint(match, tuple(p for p in (*recalls, *precisions) if p.type in (None, name)), {})
            raise VoteensError(f"that recall and that precision cannot both be promised. Ask for less.\n{both}")
        if caps or floors:
            thresholds[name] = min(caps) if caps else max(floors)
    return OperatingPoint(match, (*recalls, *precisions), thresholds) if thresholds else None


def _requests(measure: str, given: Percents) -> Iterator[tuple[str | None, float]]:
    if isinstance(given, Mapping):
        given = [f"{name}={percent}" for name, percent in given.items()]
    for each in given if isinstance(given, list | tuple) else [] if given is None else [given]:
        name, _, number = str(each).rpartition("=")
        try:
            percent = float(number.removesuffix("%"))
        except ValueError:
            percent = math.nan
        if not 1 < percent <= 100:  # Taken as a percentage, 0.98 would hide next to nothing.
            raise VoteensError(f"the {measure} cannot be '{each}'. Give it in percent, as in 98 or PER=98.")
        yield name.strip() or None, percent


def _promise(measure: Literal["recall", "precision"], name: str | None, asked: float, curve: Curve) -> Promise:
    """Choose the threshold that keeps the promise and costs least in the other measure."""
    promised = curve.promised_recall if measure == "recall" else curve.promised_precision
    if not (enough := [at for at, each in enumerate(promised) if each >= asked]):
        raise VoteensError(
            f"a {measure} of {asked:g}{f' on {name}' if name else ''} cannot be promised. The most that can be is "
            f"{math.floor(10 * max(promised)) / 10:g}: cross-validation reached {max(getattr(curve, measure)):.1f}, "
            "less a margin for the size of the tuning data. More labelled text or more members would raise it."
        )
    at = enough[-1] if measure == "recall" else enough[0]
    return Promise(measure, name, asked, curve.thresholds[at], curve.recall[at], curve.precision[at])


def choose(point: OperatingPoint, candidates: Spans, usual: Spans, nesting: Nesting | None) -> tuple[Spans, Spans]:
    """The candidates that win at this point; and the same, widened over the losers if coverage was asked for."""
    least = np.array([point.thresholds.get(name, np.nan) for name in candidates.types])[candidates.type_ids]
    likely = candidates[np.where(np.isnan(least), candidates.found_in(usual), candidates.scores >= least)]
    wins = winners(likely, nesting, point.match)
    answer = widened(likely, wins) if point.match == "covered" else likely[wins]
    return likely[wins], nesting.ordered(answer) if nesting else answer
