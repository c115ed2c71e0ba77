import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fclusterdata

from voteens import Problem
from voteens_annealing import Amosa, SimulatedAnnealing
from voteens_annealing.amosa import amount_of_domination, next_point
from voteens_annealing.archive import Archive, Point
from voteens_annealing.walk import Setbacks


def point(x, y):
    return Point(x, y, None)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=30))
def test_the_archive_answers_as_comparing_every_pair_does(pairs):
    archive, seen = Archive(50, 50), set()
    for new in (point(*pair) for pair in pairs):
        assert archive.dominating(new) == [old for old in archive.points if old.dominates(new)]
        if not archive.dominating(new):
            archive.add(new)
        seen.add(new)
        assert archive.points == sorted(each for each in seen if not any(other.dominates(each) for other in seen))


def test_an_archive_past_its_soft_limit_keeps_its_ends_and_one_point_of_each_single_linkage_cluster():
    xs = np.sort(np.random.default_rng(0).random(41))
    values = np.column_stack([xs, 1 - xs**2])
    clusters = fclusterdata(values, 10, criterion="maxclust", method="single")
    archive = Archive(10, 40)
    for row, (x, y) in enumerate(values.tolist()):
        archive.add(Point(x, y, row))
    kept = [each.genes for each in archive.points]
    assert sorted(clusters[kept]) == list(range(1, 11))
    assert (kept[0], kept[-1]) == (0, 40)


def test_the_amount_of_domination_leaves_out_an_objective_that_is_equal():
    assert amount_of_domination(point(5, 9), point(3, 8), (4, 10)) == pytest.approx(0.05)
    assert amount_of_domination(point(5, 9), point(3, 9), (4, 0)) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("current", "new", "chance", "if_lucky", "otherwise"),
    [
        ((4, 4), (3, 3), 1 / (1 + math.exp(2)), (3, 3), (4, 4)),
        ((0, 8), (3, 3), 1 / (1 + math.exp(2)), (3, 3), (0, 8)),
        ((0, 0), (2, 2), 1 / (1 + math.exp(-1 / 16)), (4, 4), (2, 2)),
        ((4, 4), (5, 3), 0.5, (5, 3), (5, 3)),
    ],
    ids=["dominated by the current point", "dominated by the archive", "dominates the current point", "on the front"],
)
def test_amosa_moves_on_with_the_chances_of_the_paper(current, new, chance, if_lucky, otherwise):
    def outcome(luck):
        archive = Archive(9, 9, [point(0, 8), point(4, 4), point(8, 0)])
        return next_point(point(*current), point(*new), archive, Setbacks(), 0.5, luck)[:2]

    assert (outcome(chance - 0.001), outcome(chance + 0.001)) == (if_lucky, otherwise)


def test_heat_takes_the_walk_down_from_a_lesser_peak_where_cold_does_not():
    def best(temperature):
        heights = np.array([0.8, 0.7, 0.6, 0.5, 0.4, 0.5, 0.6, 0.9, 1.0])
        problem = Problem(
            np.zeros(8), np.ones(8), lambda genes: heights[genes.sum(axis=1, dtype=int), None], True, np.zeros((1, 8))
        )
        optimizer = SimulatedAnnealing(evaluations=1000, first_temperature=temperature, last_temperature=0.001)
        return optimizer.optimize(problem, np.random.default_rng(0)).history[-1][1][0]

    assert (best(0.001), best(30)) == (0.8, 1.0)


@pytest.mark.parametrize("parameters", [{"last_temperature": 5.0}, {"soft_limit": 10}])
def test_limits_in_the_wrong_order_are_refused(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        Amosa(**parameters)
