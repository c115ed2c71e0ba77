"""AMOSA's archive: points with two objectives, none of which dominates another."""

from bisect import bisect_left, bisect_right
from operator import attrgetter
from typing import NamedTuple

import attrs
import numpy as np

from voteens import Floats


class Point(NamedTuple):
    x: float
    y: float
    genes: Floats

    def dominates(self, other: "Point") -> bool:
        return self.x >= other.x and self.y >= other.y and (self.x > other.x or self.y > other.y)


@attrs.define
class Archive:
    """The points are kept by rising `x`, and so by falling `y`. Those that dominate a point are then one slice."""

    hard_limit: int
    soft_limit: int
    points: list[Point] = attrs.field(factory=list)

    def dominating(self, point: Point) -> list[Point]:
        first = bisect_left(self.points, point.x, key=attrgetter("x"))
        end = bisect_right(self.points, -point.y, key=lambda other: -other.y)
        # Only a lone point of the slice can be equal to this one.
        return self.points[first:end] if first < end and self.points[first].dominates(point) else []

    def add(self, point: Point) -> None:
        """Take in a point that none here dominates, in place of those that it dominates or equals."""
        first = bisect_left(self.points, -point.y, key=lambda other: -other.y)
        end = bisect_right(self.points, point.x, key=attrgetter("x"))
        self.points[first:end] = [point]
        if len(self.points) > self.soft_limit:
            self._cluster()

    def ranges(self, *others: Point) -> tuple[float, float]:
        """How widely each objective spreads over the archive and some other points."""
        xs, ys, _ = zip(self.points[0], self.points[-1], *others, strict=True)
        return max(xs) - min(xs), max(ys) - min(ys)

    def _cluster(self) -> None:
        """Keep the most central point of each single-linkage cluster, and at the two ends the outermost."""
        values = np.array([(point.x, point.y) for point in self.points])
        # Along a front a point's nearest neighbours are next to it, so single linkage is cutting the widest gaps.
        gaps = np.linalg.norm(np.diff(values, axis=0), axis=1)
        cuts = np.sort(np.argsort(-gaps, kind="stable")[: self.hard_limit - 1]) + 1
        central = [
            rows[np.linalg.norm(values[rows, None] - values[rows], axis=2).sum(axis=1).argmin()]
            for rows in np.split(np.arange(len(values)), cuts)[1:-1]
        ]
        self.points = [self.points[row] for row in (0, *central, -1)]
