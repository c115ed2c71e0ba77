"""Adaptive genetic algorithm for voteens."""

from typing import ClassVar

import attrs
import numpy as np
from attrs.validators import ge, gt

from voteens import Breeder, Floats, Optimizer, Problem, Search, hookimpl

VOTEENS_INTERFACE = 1

# Srinivas and Patnaik's k1 and k3, their k2 and k4, and the floor that keeps the best from taking over unchanged.
CROSSOVER_RATE, MUTATION_RATE, LEAST_MUTATION_RATE = 1.0, 0.5, 0.02


@attrs.frozen
class GeneticAlgorithm:
    """A genetic algorithm for one objective, with roulette selection, adaptive rates and elitism."""

    objective_count: ClassVar[int] = 1
    needs_loss: ClassVar[bool] = False

    population: int = attrs.field(default=50, validator=ge(2))
    generations: int = attrs.field(default=40, validator=ge(1))
    step: float = attrs.field(default=0.1, validator=gt(0))
    elite_breeds: bool = True

    def optimize(self, problem: Problem, rng: np.random.Generator) -> Search:
        breeder = Breeder(problem, rng)
        genes = breeder.first(max(self.population, len(problem.starts)))
        fitness = np.array(problem.evaluate(genes)[:, 0])
        elite, elite_fitness = genes[fitness.argmax()], float(fitness.max())
        history = [(len(genes), (elite_fitness,))]
        for _ in range(problem.budget // self.population if problem.budget else self.generations):
            genes = self._children(breeder, genes, fitness)
            fitness = np.array(problem.evaluate(genes)[:, 0])
            if fitness.max() > elite_fitness:
                elite, elite_fitness = genes[fitness.argmax()], float(fitness.max())
            elif self.elite_breeds:
                worst = fitness.argmin()
                genes, fitness[worst] = np.vstack([genes[:worst], elite, genes[worst + 1 :]]), elite_fitness
            history.append((history[-1][0] + len(genes), (elite_fitness,)))
        return Search(elite[None], history)

    def _children(self, breeder: Breeder, genes: Floats, fitness: Floats) -> Floats:
        chances = fitness / fitness.sum() if fitness.any() else None
        parents = breeder.rng.choice(len(genes), (2, (self.population + 1) // 2), p=chances)
        disruption = disruption_of(fitness)[parents]
        children = breeder.cross(genes[parents[0]], genes[parents[1]], CROSSOVER_RATE * disruption.min(axis=0))
        rates = np.maximum(MUTATION_RATE * disruption.ravel(), LEAST_MUTATION_RATE)
        return breeder.mutate(children, rates, self.step)[: self.population]


def disruption_of(fitness: Floats) -> Floats:
    """The share of the full rates that each candidate gets: 0 for the best, rising to 1 at the mean and below it."""
    lead = fitness.max() - fitness.mean()
    # The mean of equal numbers can differ from them by a rounding error.
    return np.minimum((fitness.max() - fitness) / lead, 1) if lead > 1e-12 else np.ones_like(fitness)


@hookimpl
def voteens_optimizers() -> dict[str, type[Optimizer]]:
    return {"ga": GeneticAlgorithm}
