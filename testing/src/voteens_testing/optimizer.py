"""Checks of an optimizer, on small problems whose answers are known."""

import random
from unittest import SkipTest

import attrs
import numpy as np

from voteens.base.arrays import Floats
from voteens.interfaces.optimizer import Optimizer, Problem, Search
from voteens.toolkit.breeding import Breeder, pareto_front
from voteens_testing.common import brief, describes_itself, in_worker, is_pair, unchanged
from voteens_testing.explaining import explained


def _problem(optimizer: Optimizer, size: int = 30, *, binary: bool = False) -> tuple[Problem, Floats]:
    """Each objective is nearness to a point of its own. The points come with the problem."""
    rng = np.random.default_rng(size)
    lower, upper = (np.zeros(size), np.ones(size)) if binary else (-rng.uniform(1, 8, size), rng.uniform(1, 8, size))
    shares = np.tile(rng.random(size), (optimizer.objective_count, 1))
    shares[1:, ::4] = 1 - shares[1:, ::4]
    optima = shares.round() if binary else lower + shares * (upper - lower)

    def evaluate(candidates: Floats) -> Floats:
        return np.asarray(1 - np.abs((candidates[:, None] - optima) / (upper - lower)).mean(axis=2))

    def loss(genes: Floats) -> tuple[float, Floats]:
        return float(((genes - optima[0]) ** 2).sum()), 2 * (genes - optima[0])

    return Problem(lower, upper, evaluate, binary, loss=loss if optimizer.needs_loss else None), optima


def _search(optimizer: Optimizer, problem: Problem) -> tuple[Search, int]:
    """The search and how many candidates it tried, all of which must be legal."""
    tried = 0

    def evaluate(candidates: Floats) -> Floats:
        nonlocal tried
        _assert_legal(candidates, problem, "candidates")
        tried += len(candidates)
        return problem.evaluate(candidates)

    search = optimizer.optimize(attrs.evolve(problem, evaluate=evaluate), np.random.default_rng(0))
    assert isinstance(search, Search), "optimize must return a voteens.Search"
    _assert_legal(search.solutions, problem, "solutions")
    return search, tried


def _assert_legal(genes: Floats, problem: Problem, what: str) -> None:
    assert isinstance(genes, np.ndarray), f"{what} must be a numpy array, not {brief(genes)}"
    assert genes.shape[1:] == (problem.size,), (
        f"{what} must have the shape [count, {problem.size}], not {genes.shape}. For one, write genes[None]"
    )
    assert len(genes), f"there are no {what}"
    assert ((genes >= problem.lower) & (genes <= problem.upper)).all(), (
        f"{what} must stay within the bounds, problem.lower and problem.upper"
    )
    assert not problem.binary or (genes == genes.round()).all(), (
        f"binary {what} must hold 0 and 1 alone: where problem.binary is true, round them"
    )


def _assert_beats_random_search(optimizer: Optimizer, problem: Problem) -> None:
    search, tried = _search(optimizer, problem)
    at_random = Breeder(problem, np.random.default_rng(0)).first(max(tried, 1))
    found, by_chance = (problem.evaluate(genes).mean(axis=1).max() for genes in (search.solutions, at_random))
    assert found > by_chance, f"it reached {found:.3f}, and as many random candidates ({tried}) reach {by_chance:.3f}"


def declares_what_it_needs(optimizer: Optimizer) -> None:
    assert optimizer.objective_count in (1, 2), "objective_count must be 1 or 2"
    assert isinstance(optimizer.needs_loss, bool), "needs_loss must be True or False"


def beats_random_search_on_real_genes(optimizer: Optimizer) -> None:
    _assert_beats_random_search(optimizer, _problem(optimizer)[0])


def beats_random_search_on_binary_genes(optimizer: Optimizer) -> None:
    if optimizer.needs_loss:
        raise SkipTest("binary genes have no smooth loss")
    _assert_beats_random_search(optimizer, _problem(optimizer, 40, binary=True)[0])


def is_no_worse_than_its_starts(optimizer: Optimizer) -> None:
    problem, optima = _problem(optimizer)
    search, _ = _search(optimizer, attrs.evolve(problem, starts=np.vstack([optima, optima.mean(axis=0)])))
    found = problem.evaluate(search.solutions)
    for start in problem.evaluate(np.vstack([optima, optima.mean(axis=0)])):
        assert (found >= start - 1e-6).all(axis=1).any(), f"no solution is as good as the start that scores {start}"


def returns_the_best_alone_or_a_front(optimizer: Optimizer) -> None:
    problem, _ = _problem(optimizer)
    values = problem.evaluate(_search(optimizer, problem)[0].solutions)
    if optimizer.objective_count == 1:
        assert len(values) == 1, f"one objective has one solution, not {len(values)}"
    else:
        assert len(pareto_front(values)) == len(values), "a solution is dominated or repeated"


def keeps_a_true_history(optimizer: Optimizer) -> None:
    search, _ = _search(optimizer, _problem(optimizer)[0])
    if not search.history:
        raise SkipTest("it keeps no history")
    for step in search.history:
        assert is_pair(step) and np.ndim(step[1]) == 1, (  # noqa: PT018
            f"a step of history must be (evaluations so far, [the best value of each objective]), not {brief(step)}"
        )
    counts, best = (np.array(column) for column in zip(*search.history, strict=True))
    assert best.shape[1:] == (optimizer.objective_count,), "each step needs one value for each objective"
    assert (np.diff(counts) > 0).all(), "the evaluations so far must rise with each step"
    assert (np.diff(best, axis=0) >= 0).all(), "the best value so far must never fall"


def copes_with_one_gene(optimizer: Optimizer) -> None:
    _search(optimizer, _problem(optimizer, 1)[0])


def copes_when_every_candidate_scores_zero(optimizer: Optimizer) -> None:
    problem, _ = _problem(optimizer)
    _search(optimizer, attrs.evolve(problem, evaluate=lambda genes: 0 * problem.evaluate(genes)))


def repeats_under_a_seed(optimizer: Optimizer) -> None:
    assert np.array_equal(_solutions(optimizer), _solutions(optimizer)), "two searches differ: draw from `rng` alone"


def leaves_its_input_alone(optimizer: Optimizer) -> None:
    problem, optima = _problem(optimizer)
    problem, global_state = attrs.evolve(problem, starts=optima / 2), random.getstate()
    with unchanged(lower=problem.lower, upper=problem.upper, starts=problem.starts):
        _search(optimizer, problem)
    assert random.getstate() == global_state, "it changed the state of the global `random`"


def ignores_the_global_generator(optimizer: Optimizer) -> None:
    """In a Dask worker, other threads draw from it at any time."""
    problem, _ = _problem(optimizer)

    def evaluate(candidates: Floats) -> Floats:
        random.random()
        return problem.evaluate(candidates)

    disturbed = _search(optimizer, attrs.evolve(problem, evaluate=evaluate))[0].solutions
    assert np.array_equal(disturbed, _solutions(optimizer)), "its answer depends on the global `random`"


def runs_in_a_worker_process(optimizer: Optimizer) -> None:
    assert np.array_equal(_solutions(optimizer), in_worker(_solutions, optimizer)), (
        "another process gives a different answer"
    )


def _solutions(optimizer: Optimizer) -> Floats:
    return _search(optimizer, _problem(optimizer)[0])[0].solutions


OPTIMIZER_CHECKS = explained(
    describes_itself,
    declares_what_it_needs,
    beats_random_search_on_real_genes,
    beats_random_search_on_binary_genes,
    is_no_worse_than_its_starts,
    returns_the_best_alone_or_a_front,
    keeps_a_true_history,
    copes_with_one_gene,
    copes_when_every_candidate_scores_zero,
    repeats_under_a_seed,
    leaves_its_input_alone,
    ignores_the_global_generator,
    runs_in_a_worker_process,
    interfaces=(Optimizer,),
)
