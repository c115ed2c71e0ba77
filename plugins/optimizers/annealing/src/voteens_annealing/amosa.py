"""Archived multi-objective simulated annealing (Bandyopadhyay, Saha, Maulik and Deb, 2008)."""

import math
from typing import ClassVar

import attrs
import numpy as np
from attrs.validators import ge

from voteens import Problem, Search, pareto_front
from voteens_annealing.archive import Archive, Point
from voteens_annealing.walk import Annealing, Setbacks


@attrs.frozen(kw_only=True)
class Amosa(Annealing):
    """Archived simulated annealing for two objectives. It returns the whole front."""

    objective_count: ClassVar[int] = 2

    hard_limit: int = attrs.field(default=100, validator=ge(2))
    soft_limit: int = 200

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if self.soft_limit < self.hard_limit:
            raise ValueError("'soft_limit' must not be below 'hard_limit'")

    def optimize(self, problem: Problem, rng: np.random.Generator) -> Search:
        first = self.first_candidates(problem, rng)
        values = problem.evaluate(first)
        points = [Point(x, y, genes) for (x, y), genes in zip(values.tolist(), first, strict=True)]
        archive, setbacks = Archive(self.hard_limit, self.soft_limit), Setbacks()
        for row in pareto_front(values):
            archive.add(points[row])
        history = [(len(first), tuple(values.max(axis=0).tolist()))]
        current = archive.points[rng.integers(len(archive.points))]
        for temperature, steps, spent in self.stages(problem, len(first)):
            for move in self.moves(problem, steps, rng):
                genes = move.applied_to(current.genes)
                x, y = problem.evaluate(genes[None])[0].tolist()
                current = next_point(current, Point(x, y, genes), archive, setbacks, temperature, move.luck)
            history.append((spent, (archive.points[-1].x, archive.points[0].y)))
        # Clustering may have dropped a start that nothing dominates.
        finalists = points[: len(problem.starts)] + archive.points
        front = pareto_front(np.array([(point.x, point.y) for point in finalists]))
        return Search(np.array([finalists[row].genes for row in front]), history)


def next_point(
    current: Point, new: Point, archive: Archive, setbacks: Setbacks, temperature: float, luck: float
) -> Point:
    """Where the walk goes on from, by the three cases of the paper. A point that nothing dominates is archived."""
    dominating = archive.dominating(new)
    if current.dominates(new):
        dominating.append(current)
    if not dominating:
        archive.add(new)
        return new
    ranges = archive.ranges(current, new)
    amounts = [amount_of_domination(point, new, ranges) for point in dominating]
    if new.dominates(current):
        least = min(amounts)
        return dominating[amounts.index(least)] if luck < _logistic(least) else new
    return new if luck < _logistic(-setbacks.relative(sum(amounts) / len(amounts)) / temperature) else current


def amount_of_domination(better: Point, worse: Point, ranges: tuple[float, float]) -> float:
    """The product of the differences, each as a share of its range, over the objectives in which the two differ."""
    across, down = better.x - worse.x, better.y - worse.y
    return (across / ranges[0] if across else 1.0) * (down / ranges[1] if down else 1.0)


def _logistic(value: float) -> float:
    return (1 + math.tanh(value / 2)) / 2  # Unlike exp, tanh cannot overflow.
