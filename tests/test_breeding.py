import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voteens import Breeder, Problem, pareto_front


def breeder(size=200, lower=-8.0, upper=8.0, **fields):
    return Breeder(Problem(np.full(size, lower), np.full(size, upper), None, **fields), np.random.default_rng(0))


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=20))
def test_the_front_is_the_first_of_each_point_that_nothing_dominates(points):
    expected = {points.index(p) for p in points if not any(q != p and q[0] >= p[0] and q[1] >= p[1] for q in points)}
    assert sorted(pareto_front(np.array(points, dtype=float).reshape(-1, 2))) == sorted(expected)


def test_the_first_candidates_are_the_starts_and_then_their_neighbours():
    starts = np.array([np.full(200, -3.0), np.full(200, 3.0)])
    first = breeder(starts=starts).first(40)
    distances = np.abs(first - np.tile(starts, (20, 1))).mean(axis=1)
    assert distances[:2].tolist() == [0, 0]
    assert 0 < distances[2:].min() < distances.max() < 1


def test_crossover_swaps_the_tails_at_one_point_inside_the_chromosome():
    children = breeder(6).cross(np.zeros((200, 6)), np.ones((200, 6)), np.repeat([1.0, 0.0], 100))
    assert {tuple(child) for child in children[:100]} == {(0,) * cut + (1,) * (6 - cut) for cut in range(1, 6)}
    assert not children[100:200].any()
    assert (children[:200] + children[200:] == 1).all()


def test_mutation_has_the_rate_asked_for_and_steps_that_scale_with_the_range():
    mutated = breeder(20_000).mutate(np.zeros((2, 20_000)), np.array([0.1, 0.5]), 0.05)
    assert (mutated != 0).mean(axis=1) == pytest.approx([0.1, 0.5], abs=0.01)
    assert np.abs(mutated[mutated != 0]).mean() == pytest.approx(0.05 * 16, rel=0.03)


def test_a_mutated_bit_is_redrawn_and_so_changes_half_the_time():
    assert breeder(20_000, 0, 1, binary=True).mutate(np.zeros((1, 20_000)), 0.4, 0.1).mean() == pytest.approx(
        0.2, abs=0.01
    )
