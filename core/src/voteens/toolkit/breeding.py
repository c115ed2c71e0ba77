"""What several optimizers need: ways to make new candidates, and the best of candidates with two objectives."""

import attrs
import numpy as np

from voteens.base.arrays import Floats, Ints
from voteens.interfaces.optimizer import Problem

# The mean Laplace step from a start to its neighbours, as a share of a gene's range: the nearest's and the farthest's.
_NEIGHBOUR_STEPS = (0.001, 0.03)
_NEIGHBOUR_BIT_RATE = 0.1


@attrs.frozen(eq=False)
class Breeder:
    """Makes `[candidates, genes]` arrays that are legal in a problem, whether it is binary or real."""

    problem: Problem
    rng: np.random.Generator

    def first(self, count: int) -> Floats:
        """The best of the problem's starts and then their near neighbours, or with no starts random candidates."""
        problem = self.problem
        starts = problem.starts[:count]
        if not len(starts):
            shares = self.rng.random((count, problem.size))
            return shares.round() if problem.binary else problem.lower + shares * (problem.upper - problem.lower)
        copies = starts[np.arange(count - len(starts)) % len(starts)]
        rate = _NEIGHBOUR_BIT_RATE if problem.binary else 1.0
        return np.vstack([starts, self.mutate(copies, rate, np.geomspace(*_NEIGHBOUR_STEPS, len(copies)))])

    def cross(self, heads: Floats, tails: Floats, rate: float | Floats) -> Floats:
        """Single-point crossover of each pair with chance `rate`: the children of `heads`, then those of `tails`."""
        size = self.problem.size
        points = self.rng.integers(1, max(size, 2), len(heads))
        swapped = (np.arange(size) >= points[:, None]) & (self.rng.random(len(heads)) < rate)[:, None]
        return np.vstack([np.where(swapped, tails, heads), np.where(swapped, heads, tails)])

    def mutate(self, candidates: Floats, rate: float | Floats, step: float | Floats) -> Floats:
        """Copies in which each gene changes with chance `rate`. Both numbers may be given per candidate.

        A bit is redrawn. A real gene takes a Laplace step whose mean length is `step` times its range, and is clipped.
        """
        problem, mutated = self.problem, np.array(candidates, dtype=np.float64)
        rows, genes = np.nonzero(self.rng.random(mutated.shape) < np.reshape(rate, (-1, 1)))
        if problem.binary:
            mutated[rows, genes] = self.rng.integers(0, 2, len(rows))
        else:
            lower, upper = problem.lower[genes], problem.upper[genes]
            steps = self.rng.laplace(size=len(rows)) * np.broadcast_to(step, len(mutated))[rows] * (upper - lower)
            mutated[rows, genes] = np.clip(mutated[rows, genes] + steps, lower, upper)
        return mutated


def pareto_front(values: Floats) -> Ints:
    """The rows of `[candidates, 2]` that no other row dominates, by falling first value. Of equal rows, the first."""
    order = np.lexsort((-values[:, 1], -values[:, 0]))
    second = values[order, 1]
    best_before = np.concatenate([[-np.inf], np.maximum.accumulate(second)[:-1]])
    return np.compress(second > best_before, order)
