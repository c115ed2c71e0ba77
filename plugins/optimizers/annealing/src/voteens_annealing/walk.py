"""What both kinds of annealing share: where the walk begins, its moves and its cooling."""

from collections.abc import Iterator
from typing import ClassVar

import attrs
import numpy as np
from attrs.validators import ge, gt

from voteens import Breeder, Floats, Ints, Problem

FIRST_CANDIDATES = 50
STEPS_PER_TEMPERATURE = 50
_LARGEST_MOVE = 0.05
"""The largest share of the genes that one move may change."""


@attrs.frozen(kw_only=True)
class Annealing:
    needs_loss: ClassVar[bool] = False

    evaluations: int = attrs.field(default=5000, validator=ge(2))
    step: float = attrs.field(default=0.4, validator=gt(0))
    first_temperature: float = attrs.field(default=0.3, validator=gt(0))
    last_temperature: float = attrs.field(default=0.003, validator=gt(0))

    def __attrs_post_init__(self) -> None:
        if self.last_temperature > self.first_temperature:
            raise ValueError("'last_temperature' must not be above 'first_temperature'")

    def first_candidates(self, problem: Problem, rng: np.random.Generator) -> Floats:
        count = min(FIRST_CANDIDATES, (problem.budget or self.evaluations) // 2)
        return Breeder(problem, rng).first(max(count, len(problem.starts), 1))

    def stages(self, problem: Problem, spent: int) -> Iterator[tuple[float, int, int]]:
        """Each temperature, the number of steps to take at it, and the evaluations spent after them."""
        budget = problem.budget or self.evaluations
        begins = range(spent, budget, STEPS_PER_TEMPERATURE)
        temperatures = np.geomspace(self.first_temperature, self.last_temperature, len(begins)).tolist()
        for temperature, begin in zip(temperatures, begins, strict=True):
            end = min(begin + STEPS_PER_TEMPERATURE, budget)
            yield temperature, end - begin, end

    def moves(self, problem: Problem, count: int, rng: np.random.Generator) -> Iterator["Move"]:
        """Drawn together, since a draw per step would cost as much as an evaluation. Most change few genes."""
        most = max(2, round(_LARGEST_MOVE * problem.size))
        sizes = ((most + 1) ** rng.random(count)).astype(np.int64).tolist()
        places = rng.integers(0, problem.size, (count, most))
        shifts = rng.laplace(0, self.step, places.shape) * (problem.upper - problem.lower)[places]
        for row, (size, luck) in enumerate(zip(sizes, rng.random(count).tolist(), strict=True)):
            yield Move(problem, places[row, :size], shifts[row, :size], luck)


@attrs.define(eq=False)
class Move:
    problem: Problem
    places: Ints
    shifts: Floats
    luck: float
    """Uniform in [0, 1). The move is accepted if its chance is above this."""

    def applied_to(self, genes: Floats) -> Floats:
        problem, places, moved = self.problem, self.places, genes.copy()
        if problem.binary:
            moved[places] = 1 - genes[places]
        else:
            raised = np.maximum(genes[places] + self.shifts, problem.lower[places])
            moved[places] = np.minimum(raised, problem.upper[places])
        return moved


@attrs.define
class Setbacks:
    """Measures each setback against the mean one so far, so that one schedule suits objectives of any scale."""

    _total: float = 0.0
    _count: int = 0

    def relative(self, setback: float) -> float:
        self._total += setback
        self._count += 1
        return setback * self._count / self._total if setback else 0.0
