import numpy as np
import platypus
from hypothesis import given
from hypothesis import strategies as st

from voteens_nsga2.evolution import fronts_of


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=25))
def test_the_fast_sort_ranks_as_platypus_does(points):
    problem = platypus.Problem(1, 2)
    problem.directions[:] = platypus.Direction.MAXIMIZE
    solutions = [platypus.Solution(problem) for _ in points]
    for solution, point in zip(solutions, points, strict=True):
        solution.objectives[:] = point
    platypus.nondominated_sort(solutions)

    ranks = {row: rank for rank, rows in enumerate(fronts_of(np.array(points, dtype=float))) for row in rows}

    assert ranks == {row: solution.rank for row, solution in enumerate(solutions)}
