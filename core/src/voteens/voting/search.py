"""The combiner in which an optimizer searches an encoding's genes, and one of its solutions is picked."""

from collections.abc import Sequence
from typing import ClassVar, Literal, TypeAlias

import attrs
import numpy as np

from voteens.base.arrays import Floats
from voteens.base.errors import VoteensError
from voteens.corpus.scoring import Score
from voteens.corpus.spans import Spans
from voteens.interfaces.ballots import Ballots, VoteRule
from voteens.interfaces.encoding import Encoding, VoteSpace
from voteens.interfaces.optimizer import Optimizer, Problem, Search
from voteens.interfaces.results import FrontPoint, Step
from voteens.plugins.component import Component
from voteens.toolkit.breeding import pareto_front
from voteens.voting.vote import VoteSpec

Objective: TypeAlias = Literal["recall", "precision", "f1"]
RANDOM_START, ENCODING_START = "random", "encoding"


@attrs.frozen
class Pick:
    """Which solution of a front to take: the best F-beta, or the best recall at a least precision."""

    beta: float | None = attrs.field(default=None, validator=attrs.validators.optional(attrs.validators.gt(0)))
    min_precision: float | None = attrs.field(default=None)

    @min_precision.validator
    def _is_a_percentage(self, _: object, value: float | None) -> None:
        if value is not None and not 1 < value <= 100:
            raise ValueError("min_precision is a percentage, such as 90")

    def __attrs_post_init__(self) -> None:
        if self.beta is not None and self.min_precision is not None:
            raise ValueError("give beta or min_precision, not both")

    def merit(self, score: Score) -> tuple[float, ...]:
        if self.min_precision is not None:
            return min(score.precision, self.min_precision), score.recall
        squared = (self.beta or 1) ** 2
        return ((1 + squared) * score.correct / max(squared * score.gold + score.predicted, 1),)


@attrs.frozen
class EncodingSearch:
    """An encoding with an optimizer."""

    needs_gold: ClassVar[bool] = True

    encoding: Component[Encoding]
    optimizer: Component[Optimizer]
    objectives: tuple[Objective, ...]
    start: Component[Optimizer] | None = None
    """An optimizer of one objective whose answer the search starts from."""
    pick: Pick = attrs.field(factory=Pick)
    uses_starts: bool = False
    """With no `start`, whether the search begins at the encoding's own starts, and not at random."""
    budget: int | None = None

    def spec(self, name: str) -> VoteSpec:
        settings = {
            "encoding": self.encoding.name,
            "encoding_params": self.encoding.params(),
            "optimizer": self.optimizer.name,
            "params": self.optimizer.params(),
            "objectives": list(self.objectives),
            "start": self.start.name if self.start else ENCODING_START if self.uses_starts else RANDOM_START,
            "pick": attrs.asdict(self.pick, filter=lambda _, value: value is not None),
        } | ({"evaluations": self.budget} if self.budget else {})
        optimizers = (self.optimizer, self.start) if self.start else (self.optimizer,)
        return VoteSpec(name, "ensemble", settings, self, self.encoding, optimizers)

    def vote(self, rule: VoteRule, ballots: Ballots) -> Spans:
        return self.encoding.value.vote(rule, ballots)

    def learn(self, ballots: Ballots, gold: Spans, rng: np.random.Generator) -> VoteRule:
        space = self.encoding.value.space(ballots, gold)
        problem = attrs.evolve(_problem(space, len(gold), self.objectives), budget=self.budget)
        if self.start:
            first = self.start.value.optimize(_problem(space, len(gold), ["f1"]), rng)
            problem = attrs.evolve(problem, starts=first.solutions)
        elif not (self.uses_starts or self.optimizer.value.needs_loss):
            problem = attrs.evolve(problem, starts=problem.starts[:0])
        optimizer, budget = self.optimizer.value, None if self.optimizer.value.needs_loss else self.budget
        search = _search_within(budget, optimizer, problem, rng) if budget else optimizer.optimize(problem, rng)
        solutions = np.asarray(search.solutions, dtype=np.float64)
        if solutions.shape[1:] != (problem.size,) or not len(solutions) or not np.isfinite(solutions).all():
            raise VoteensError(f"the optimizer '{self.optimizer.name}' must return rows of {problem.size} finite genes")

        counts = zip(*(each.tolist() for each in space.count(solutions)), strict=True)
        scores = [Score.from_counts(correct, proposed, len(gold)) for correct, proposed in counts]
        chosen = max(range(len(scores)), key=lambda index: self.pick.merit(scores[index]))
        front = [
            FrontPoint(score.precision, score.recall, score.f1, index == chosen, tuple(genes.round(4).tolist()))
            for index, (score, genes) in enumerate(zip(scores, solutions, strict=True))
        ]
        return attrs.evolve(
            space.rule(solutions[chosen]),
            front=tuple(sorted(front, key=lambda point: point.recall)) if len(self.objectives) > 1 else (),
            history=tuple(Step(int(count), tuple(100 * float(x) for x in best)) for count, best in search.history),
            warnings=self._shortfall(scores[chosen]),
        )

    def _shortfall(self, chosen: Score) -> tuple[str, ...]:
        if self.pick.min_precision is None or chosen.precision >= self.pick.min_precision:
            return ()
        return (
            f"no solution reaches a precision of {self.pick.min_precision:g} on the tuning data, so the "
            f"most precise one ({chosen.precision:.2f}) was taken.",
        )


def _search_within(budget: int, optimizer: Optimizer, problem: Problem, rng: np.random.Generator) -> Search:
    """The best candidates in exactly `budget` evaluations. An optimizer that ends early is started again."""
    genes, values, spent, reached_at = problem.starts[:0], np.empty((0, 2)), 0, dict[tuple[float, ...], int]()

    def evaluate(population: Floats) -> Floats:
        nonlocal genes, values, spent
        found = problem.evaluate(allowed := population[: budget - spent])
        front = pareto_front(values := np.vstack([values, found[:, [0, -1]]]))  # One objective stands for both.
        genes, values, spent = np.vstack([genes, allowed])[front], values[front], spent + len(allowed)
        reached_at.setdefault(tuple(values.max(axis=0)[: optimizer.objective_count]), spent)
        if spent == budget:
            raise GeneratorExit  # An optimizer that catches every `Exception` lets this through.
        return found

    try:
        while True:
            evaluate(optimizer.optimize(attrs.evolve(problem, evaluate=evaluate, budget=budget - spent), rng).solutions)
    except GeneratorExit:
        return Search(genes, [*({at: best for best, at in reached_at.items()} | {budget: max(reached_at)}).items()])


def _problem(space: VoteSpace, gold_count: int, objectives: Sequence[Objective]) -> Problem:
    def evaluate(population: Floats) -> Floats:
        correct, proposed = space.count(np.asarray(population, dtype=np.float64))
        values = np.empty((len(population), len(objectives)))
        for column, objective in enumerate(objectives):
            share = {"recall": 0.0, "precision": 1.0, "f1": 0.5}[objective]
            values[:, column] = correct / np.maximum(share * proposed + (1 - share) * gold_count, 0.5)
        return values

    problem = Problem(space.lower, space.upper, evaluate, space.binary, loss=space.loss)
    return problem if space.starts is None else attrs.evolve(problem, starts=space.starts)
