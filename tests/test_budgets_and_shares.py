from itertools import pairwise

import attrs
import numpy as np
import pytest

from voteens import Problem, Search, Text, pareto_front
from voteens.corpus.splits import take_share
from voteens.plugins.registry import Registry
from voteens.voting.search import _search_within


@attrs.frozen
class Guessing:
    """Knows nothing of budgets, and reports no history."""

    rounds: int
    objective_count: int = 1
    needs_loss = False

    def optimize(self, problem, rng):
        for _ in range(self.rounds):
            try:  # noqa: SIM105
                problem.evaluate(rng.random((7, problem.size)))
            except Exception:
                pass
        return Search(rng.random((1, problem.size)))


def optimizer_named(name):
    return Registry.discover().find("optimizer", name).value()


@pytest.mark.parametrize("budget", [1, 30, 333])
@pytest.mark.parametrize("optimizer", ["ga", "nsga2", "sa", "amosa", Guessing(0), Guessing(2, 2), Guessing(10**9)])
def test_any_optimizer_spends_exactly_the_budget_and_gives_the_best_that_it_saw(optimizer, budget):
    optimizer, seen = optimizer_named(optimizer) if isinstance(optimizer, str) else optimizer, []

    def objectives(genes):
        return np.column_stack([genes.mean(axis=1), 1 - genes[:, 0]])[:, : optimizer.objective_count]

    def evaluate(genes):
        seen.extend(objectives(genes))
        return objectives(genes)

    problem = Problem(np.zeros(6), np.ones(6), evaluate)
    search, values = _search_within(budget, optimizer, problem, np.random.default_rng(0)), np.array(seen)
    assert len(values) == budget
    assert np.allclose(objectives(search.solutions), values[pareto_front(values[:, [0, -1]])])
    assert search.history[-1] == (budget, tuple(values.max(axis=0)))
    assert all(earlier < later for (earlier, _), (later, _) in pairwise(search.history))


@pytest.mark.parametrize("budget", [1, 4, 1000])
def test_lbfgs_counts_its_loss_and_keeps_within_the_budget(budget):
    calls, scales = [], np.geomspace(1, 100, 6)

    def loss(genes):
        calls.append(float(scales @ (genes - 0.3) ** 2))
        return calls[-1], 2 * scales * (genes - 0.3)

    problem = Problem(np.zeros(6), np.ones(6), lambda genes: genes[:, :1], loss=loss, budget=budget)
    search = optimizer_named("lbfgs").optimize(problem, np.random.default_rng(0))
    assert search.history[-1][0] == len(calls) <= budget
    assert loss(search.solutions[0])[0] <= calls[0]


@pytest.mark.parametrize("seed", range(5))
def test_shares_are_nested_and_keep_documents_and_their_copies_whole(seed):
    stories = [*range(40), 3, 17]
    sentences = [[f"story{story}", f"line{line}", "of", "some", "length"] for story in stories for line in range(5)]
    text = attrs.evolve(Text.from_sentences(sentences), documents=np.arange(len(sentences)) // 5)
    shares = {share: take_share(text, share, np.random.default_rng(seed)) for share in (0.001, 0.25, 0.5, 0.9)}
    assert all(set(smaller) < set(larger) for smaller, larger in pairwise(shares.values()))
    for share, kept in shares.items():
        taken = {sentences[at][0] for at in kept}
        assert kept.tolist() == [at for at, sentence in enumerate(sentences) if sentence[0] in taken]
        assert abs(len(kept) - share * len(sentences)) <= 10
