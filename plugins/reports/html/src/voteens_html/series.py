"""The things that a chart is made of."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import attrs

Point: TypeAlias = tuple[float, float]


@attrs.frozen
class Series:
    label: str
    points: Sequence[Point]
    colour: str
    marker: str = ""
    """The character that stands for it in the key."""
    line: Literal["none", "solid", "dashed"] = "none"


@attrs.frozen
class Box:
    label: str
    values: Sequence[float]
    colour: str
