"""Asking a model for a recall or a precision, and the thresholds that this comes to."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias, TypedDict

import attrs

from voteens.corpus.scoring import Match

Percents: TypeAlias = float | str | Mapping[str, float] | Sequence[float | str] | None


class Target(TypedDict, total=False):
    """The keywords that choose an operating point. In a command, a field of this type stands for their options."""

    recall: Percents
    """The recall to reach, in percent: `98` overall, `{"PER": 99}` for a type, or `[98, "PER=99"]` for both."""
    precision: Percents
    """The precision to reach, in percent and in the same forms as `recall`."""
    match: Match | None
    """The match by which recall and precision are measured. The default is `covered`."""


@attrs.frozen
class Promise:
    """One request, which new text of the tuning data's kind will meet about 19 times in 20."""

    measure: Literal["recall", "precision"]
    type: str | None
    """The type that the promise is about, or None for all types together."""
    asked: float
    threshold: float
    recall: float
    """What this threshold gave in cross-validation, with no margin."""
    precision: float
    """What this threshold gave in cross-validation, with no margin."""

    def __str__(self) -> str:
        return f"a {self.measure} of {self.asked:g}{f' on {self.type}' if self.type else ''}"


@attrs.frozen
class OperatingPoint:
    """The thresholds that meet a `Target`. As a string, it tells a user what is promised and what that costs."""

    match: Match
    promises: tuple[Promise, ...]
    thresholds: Mapping[str, float]
    """By type, the least chance that is kept. A type that is not here keeps the model's usual answer."""

    def __str__(self) -> str:
        return "\n".join(
            f"For {each} ({self.match}), candidates need a chance of {each.threshold:g}. "
            f"In cross-validation that gave a recall of {each.recall:.1f} at a precision of {each.precision:.1f}."
            for each in self.promises
        )
