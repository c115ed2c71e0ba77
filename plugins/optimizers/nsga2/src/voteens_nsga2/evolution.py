"""Platypus's NSGA-II, made to work on a whole generation at a time. A solution's one variable is its gene array."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import platypus

from voteens import Floats, Ints, Problem, Search, pareto_front


def evolve(
    problem: Problem, first: Floats, breed: Callable[[Floats], Floats], population: int, generations: int, seed: int
) -> Search:
    """`first` opens with the problem's starts. `breed` turns parents, paired row by row, into a generation."""
    algorithm = _BatchedNsga2(problem, first, breed, population, _CrowdedTournament(seed))
    algorithm.run(len(first) + population * generations)
    # Crowding may have pushed out a start that nothing dominates.
    finalists = algorithm.starts + algorithm.population
    return Search(_genes_of(finalists)[pareto_front(_values_of(finalists))], algorithm.history)


class _BatchedNsga2(platypus.NSGAII):  # type: ignore[misc]
    def __init__(
        self, task: Problem, first: Floats, breed: Callable[[Floats], Floats], population: int, selector: Any
    ) -> None:
        problem = platypus.Problem(1, 2)
        problem.directions[:] = platypus.Direction.MAXIMIZE
        super().__init__(problem, population, selector=selector)
        self.task, self.first, self.breed = task, first, breed
        self.history: list[tuple[int, Sequence[float]]] = []

    def initialize(self) -> None:
        solutions = self._evaluated(self.first)
        self.starts = solutions[: len(self.task.starts)]
        self._keep_best_of(solutions)

    def iterate(self) -> None:
        parents = self.selector.select(self.population_size + self.population_size % 2, self.population)
        self._keep_best_of(self._evaluated(self.breed(_genes_of(parents))) + self.population)

    def _evaluated(self, candidates: Floats) -> list[Any]:
        solutions = [platypus.Solution(self.problem) for _ in candidates]
        for solution, genes, values in zip(solutions, candidates, self.task.evaluate(candidates).tolist(), strict=True):
            # A copy, or one survivor would keep its whole generation in memory.
            solution.variables[0] = genes.copy()
            solution.objectives[0], solution.objectives[1] = values
        self.nfe += len(solutions)
        return solutions

    def _keep_best_of(self, solutions: list[Any]) -> None:
        values = _values_of(solutions)
        ranked: list[Any] = []
        for rank, rows in enumerate(fronts_of(values)):
            front = [solutions[row] for row in rows.tolist()]
            for solution in front:
                solution.rank = rank
            platypus.crowding_distance(front)
            ranked += front
            if len(ranked) >= self.population_size:
                break
        self.population: list[Any] = platypus.nondominated_truncate(ranked, self.population_size)
        self.history.append((self.nfe, tuple(values.max(axis=0).tolist())))


class _CrowdedTournament(platypus.Selector):  # type: ignore[misc]
    """Of two, the lower rank wins, and then the less crowded.

    Platypus's own tournament draws from the global generator, as other threads do in a Dask worker.
    """

    def __init__(self, seed: int) -> None:
        super().__init__()
        self._random = random.Random(seed)

    def select_one(self, population: list[Any]) -> Any:
        first, second = self._random.choice(population), self._random.choice(population)
        return second if platypus.nondominated_sort_cmp(first, second) > 0 else first


def fronts_of(values: Floats) -> Iterator[Ints]:
    """The rows of each non-dominated front, best first. Platypus's own sort compares every pair in Python."""
    distinct, distinct_row = np.unique(values, axis=0, return_inverse=True)
    left = np.arange(len(distinct))
    while len(left):
        front = pareto_front(distinct[left])
        yield np.flatnonzero(np.isin(distinct_row, left[front]))
        left = np.delete(left, front)


def _genes_of(solutions: list[Any]) -> Floats:
    return np.array([solution.variables[0] for solution in solutions])


def _values_of(solutions: list[Any]) -> Floats:
    return np.array([solution.objectives[:] for solution in solutions])
