"""The searches, with their default budgets, on problems whose optima and fronts are known."""

import numpy as np
import pytest

from voteens import Problem, pareto_front
from voteens_annealing import Amosa, SimulatedAnnealing
from voteens_ga import GeneticAlgorithm
from voteens_nsga2 import Nsga2

ONE_OBJECTIVE = pytest.mark.parametrize("optimizer", [GeneticAlgorithm(), SimulatedAnnealing()], ids=["ga", "sa"])
TWO_OBJECTIVES = pytest.mark.parametrize("optimizer", [Nsga2(), Amosa()], ids=["nsga2", "amosa"])


def solve(optimizer, evaluate, size, lower=0.0, upper=1.0, **fields):
    problem = Problem(np.full(size, lower), np.full(size, upper), evaluate, **fields)
    return optimizer.optimize(problem, np.random.default_rng(0))


def zdt1(genes):
    """Zitzler, Deb and Thiele's first problem, turned over to be maximised."""
    distance = 1 + 9 * genes[:, 1:].mean(axis=1)
    return np.column_stack([1 - genes[:, 0], 1 - (distance - np.sqrt(genes[:, 0] * distance)) / 10])


def leading_ones_and_trailing_zeros(genes):
    return np.column_stack([genes.cumprod(axis=1).mean(axis=1), (1 - genes[:, ::-1]).cumprod(axis=1).mean(axis=1)])


def hypervolume(values):
    front = values[pareto_front(values)]
    return front[:, 0] @ np.diff(front[:, 1], prepend=0)


@ONE_OBJECTIVE
def test_a_hidden_pattern_of_bits_is_found(optimizer):
    pattern = np.random.default_rng(1).integers(0, 2, 20)
    search = solve(optimizer, lambda genes: (genes == pattern).mean(axis=1, keepdims=True), 20, binary=True)
    assert search.solutions.tolist() == [pattern.tolist()]


@ONE_OBJECTIVE
def test_the_highest_of_many_peaks_is_found(optimizer):
    def rastrigin(genes):
        shifted = genes - 2
        return 1 / (1 + (shifted**2 + 3 - 3 * np.cos(2 * np.pi * shifted)).sum(axis=1, keepdims=True))

    assert solve(optimizer, rastrigin, 2, -5.0, 5.0).solutions[0] == pytest.approx([2, 2], abs=0.1)


@ONE_OBJECTIVE
def test_a_good_start_among_many_genes_is_improved(optimizer):
    start = np.random.default_rng(1).normal(0, 1, (1, 300))
    search = solve(
        optimizer, lambda genes: 1 - (genes**2).mean(axis=1, keepdims=True) / 64, 300, -8.0, 8.0, starts=start
    )
    assert (search.solutions**2).mean() < (start**2).mean()


@TWO_OBJECTIVES
def test_every_point_of_a_binary_front_is_found_once(optimizer):
    found = solve(optimizer, leading_ones_and_trailing_zeros, 12, binary=True).solutions
    assert sorted(found.tolist()) == [[1] * ones + [0] * (12 - ones) for ones in range(13)]


@TWO_OBJECTIVES
def test_a_real_front_is_covered_as_random_search_does_not_cover_it(optimizer):
    search = solve(optimizer, zdt1, 10)
    at_random = np.random.default_rng(0).random((search.history[-1][0], 10))
    assert hypervolume(zdt1(search.solutions)) == pytest.approx(1 - 1 / 30, abs=0.003)
    assert hypervolume(zdt1(at_random)) < 0.85


@pytest.mark.parametrize(
    ("optimizer", "budget"),
    [
        (GeneticAlgorithm(population=7, generations=3), 28),
        (Nsga2(population=7, generations=3), 28),
        (SimulatedAnnealing(evaluations=173), 173),
        (Amosa(evaluations=3), 3),
    ],
)
def test_the_budget_is_spent_exactly_and_the_history_ends_at_the_best_seen(optimizer, budget):
    seen = []

    def evaluate(genes):
        seen.extend(values := zdt1(genes)[:, -optimizer.objective_count :])
        return values

    evaluations, best = solve(optimizer, evaluate, 5).history[-1]
    assert evaluations == len(seen) == budget
    assert list(best) == np.max(seen, axis=0).tolist()


@pytest.mark.parametrize("optimizer", [Nsga2(4, 5), Amosa(evaluations=100, hard_limit=2, soft_limit=4)])
def test_starts_on_the_front_are_kept_even_if_there_is_no_room_for_them(optimizer):
    starts = np.column_stack([np.linspace(0, 1, 9), np.zeros(9)])
    assert set(map(tuple, starts)) <= set(map(tuple, solve(optimizer, zdt1, 2, starts=starts).solutions))
