"""Simulated annealing of one objective."""

import math
from typing import ClassVar

import attrs
import numpy as np

from voteens import Problem, Search
from voteens_annealing.walk import Annealing, Setbacks


@attrs.frozen(kw_only=True)
class SimulatedAnnealing(Annealing):
    """Simulated annealing for one objective, with Metropolis acceptance and geometric cooling."""

    objective_count: ClassVar[int] = 1

    def optimize(self, problem: Problem, rng: np.random.Generator) -> Search:
        first = self.first_candidates(problem, rng)
        values = problem.evaluate(first)[:, 0]
        best, best_value = current, current_value = first[values.argmax()], float(values.max())
        history = [(len(first), (best_value,))]
        setbacks = Setbacks()
        for temperature, steps, spent in self.stages(problem, len(first)):
            for move in self.moves(problem, steps, rng):
                genes = move.applied_to(current)
                value = float(problem.evaluate(genes[None])[0, 0])
                setback = current_value - value
                if setback <= 0 or move.luck < math.exp(-setbacks.relative(setback) / temperature):
                    current, current_value = genes, value
                if value > best_value:
                    best, best_value = genes, value
            history.append((spent, (best_value,)))
        return Search(best[None], history)
