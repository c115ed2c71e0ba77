import attrs
import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der

from voteens import Problem, VoteensError
from voteens_lbfgs import Lbfgs

VALLEY = Problem(
    np.full(6, -4.0),
    np.full(6, 4.0),
    lambda genes: 1 / (1 + rosen(genes.T)[:, None]),
    loss=lambda genes: (rosen(genes), rosen_der(genes)),
)


def solve(**changes):
    return Lbfgs().optimize(attrs.evolve(VALLEY, **changes), np.random.default_rng(0))


def test_the_bottom_of_rosenbrocks_valley_is_found_with_few_evaluations_of_the_objective():
    search = solve()
    assert search.solutions[0] == pytest.approx(np.ones(6), abs=1e-3)
    assert len(search.history) < 10 < search.history[-1][0]


def test_a_minimum_beyond_the_bounds_stops_at_them():
    assert solve(loss=lambda genes: (((genes - 9) ** 2).sum(), 2 * (genes - 9))).solutions.tolist() == [[4] * 6]


def test_the_first_start_decides_which_of_two_minima_is_found():
    def wells(genes):
        return ((genes**2 - 4) ** 2).sum(), 4 * genes * (genes**2 - 4)

    found = solve(loss=wells, starts=np.array([[-1.9] * 6, [1.9] * 6])).solutions[0]
    assert found == pytest.approx([-2] * 6, abs=1e-3)


def test_a_problem_with_no_loss_is_refused():
    with pytest.raises(VoteensError, match="smooth loss"):
        solve(loss=None)
