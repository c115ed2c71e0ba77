import numpy as np
import pytest

from voteens import Problem
from voteens_ga import GeneticAlgorithm, disruption_of


def test_rates_are_full_up_to_the_mean_and_fall_to_nothing_at_the_best():
    assert disruption_of(np.array([0.0, 0.2, 0.4, 0.6, 0.8])) == pytest.approx([1, 1, 1, 0.5, 0])


@pytest.mark.parametrize("fitness", [0.0, 0.1, 0.7])
def test_rates_are_full_when_the_best_equals_the_mean(fitness):
    assert disruption_of(np.full(7, fitness)).tolist() == [1] * 7


def test_a_parent_with_all_the_fitness_has_all_the_children_and_they_mutate_at_the_least_rate():
    generations = []

    def evaluate(genes):
        generations.append(genes)
        return np.eye(len(genes), 1)

    problem = Problem(np.zeros(1000), np.ones(1000), evaluate)
    GeneticAlgorithm(generations=1).optimize(problem, np.random.default_rng(0))
    assert (generations[1] != generations[0][0]).mean() == pytest.approx(0.02, abs=0.003)


@pytest.mark.parametrize("elite_breeds", [True, False])
def test_the_best_ever_seen_is_returned_and_has_children_only_if_asked(elite_breeds):
    generations = []

    def evaluate(genes):
        generations.append(genes)
        return np.eye(len(genes), 1) * {1: 1.0, 2: 1e-9, 3: 0.0}[len(generations)]

    problem = Problem(np.zeros(1000), np.ones(1000), evaluate)
    search = GeneticAlgorithm(generations=2, elite_breeds=elite_breeds).optimize(problem, np.random.default_rng(0))
    assert search.solutions.tolist() == [generations[0][0].tolist()]
    parent = generations[0][0] if elite_breeds else generations[1][0]
    assert (generations[2] != parent).mean() == pytest.approx(0.02, abs=0.003)
