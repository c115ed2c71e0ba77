"""NSGA-II optimizer for voteens."""

from typing import ClassVar

import attrs
import numpy as np
from attrs.validators import ge, gt, le

from voteens import Breeder, Floats, Optimizer, Problem, Search, hookimpl

VOTEENS_INTERFACE = 1


@attrs.frozen
class Nsga2:
    """NSGA-II for two objectives, on Platypus. It returns the whole front."""

    objective_count: ClassVar[int] = 2
    needs_loss: ClassVar[bool] = False

    population: int = attrs.field(default=100, validator=ge(2))
    generations: int = attrs.field(default=50, validator=ge(1))
    crossover_rate: float = attrs.field(default=0.9, validator=[ge(0), le(1)])
    mutation_rate: float = attrs.field(default=0.2, validator=[ge(0), le(1)])
    step: float = attrs.field(default=0.1, validator=gt(0))

    def optimize(self, problem: Problem, rng: np.random.Generator) -> Search:
        from voteens_nsga2.evolution import evolve

        breeder = Breeder(problem, rng)

        def breed(parents: Floats) -> Floats:
            children = breeder.cross(parents[::2], parents[1::2], self.crossover_rate)
            return breeder.mutate(children, self.mutation_rate, self.step)[: self.population]

        first = breeder.first(max(self.population, len(problem.starts)))
        generations = problem.budget // self.population if problem.budget else self.generations
        return evolve(problem, first, breed, self.population, generations, seed=int(rng.integers(2**63)))


@hookimpl
def voteens_optimizers() -> dict[str, type[Optimizer]]:
    return {"nsga2": Nsga2}
