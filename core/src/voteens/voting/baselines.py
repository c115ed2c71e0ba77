"""The votes that need no optimizer: the paper's three, greedy selection and span majority."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from voteens.arrays import Floats
from voteens.interfaces.encoding import Ballots, VoteRule
from voteens.labels import Task
from voteens.spans import Spans
from voteens.voting.encodings import RealVote, SpanVote
from voteens.voting.span_vote import span_majority
from voteens.voting.token_fitness import TokenFitness
from voteens.voting.token_vote import member_f1, ranking_by, token_rule
from voteens.voting.vote import Vote

MAJORITY = "majority"
_RANDOM_PICKS = 251
_GREEDY_STEPS = 25


@attrs.frozen
class Baseline:
    name: str
    tune: Callable[[Ballots, Spans, np.random.Generator], Vote]
    is_random: bool = False

    def settings(self) -> dict[str, Any]:
        return {"baseline": self.name}


def baselines(task: Task) -> list[Baseline]:
    by_token = [
        Baseline(MAJORITY, _majority, is_random=True),
        Baseline("f1-weighted", _f1_weighted),
        Baseline("class-weighted", _class_weighted),
        Baseline("greedy", _greedy),
    ]
    return by_token if task == "tokens" else [*by_token, Baseline("span-majority", _span_majority)]


def _majority(ballots: Ballots, gold: Spans, rng: np.random.Generator) -> Vote:
    f1 = member_f1(ballots, gold)
    picks = {"random_picks": rng.integers(len(f1), size=_RANDOM_PICKS)}
    return _by_token(token_rule(ballots, _on_every_label(ballots, np.ones(len(f1))), f1, picks))


def _f1_weighted(ballots: Ballots, gold: Spans, _: np.random.Generator) -> Vote:
    f1 = member_f1(ballots, gold)
    return _by_token(token_rule(ballots, _on_every_label(ballots, f1), f1))


def _class_weighted(ballots: Ballots, gold: Spans, _: np.random.Generator) -> Vote:
    label_set = ballots.label_set
    # Types that no member knows are numbered last, so that their tokens are wrong for everyone.
    unknown = tuple(name for name in gold.types if name not in label_set.types)
    truth = attrs.evolve(label_set, types=label_set.types + unknown).encode(gold, ballots.offsets)
    weights = []
    for member in ballots.members:
        labels = label_set.encode(member, ballots.offsets)
        right, proposed, wanted = (
            np.bincount(each, minlength=len(label_set))[: len(label_set)]
            for each in (labels[labels == truth], labels, truth)
        )
        weights.append(2 * right / np.maximum(proposed + wanted, 1))
    return _by_token(token_rule(ballots, np.array(weights), member_f1(ballots, gold)))


def _greedy(ballots: Ballots, gold: Spans, _: np.random.Generator) -> Vote:
    """Caruana's forward selection with replacement, cut at its best step."""
    f1 = member_f1(ballots, gold)
    fitness = TokenFitness(ballots, gold, ranking_by(f1))
    # The slight edge settles ties among the chosen, so that members left out have no say in them.
    one_more = np.diag(1 + f1 / 1000)
    weights, steps = np.zeros(len(f1)), []
    for _step in range(_GREEDY_STEPS):
        correct, proposed = fitness.count(_on_every_label(ballots, weights + one_more))
        gains = correct / np.maximum(proposed + len(gold), 1)
        # While one member outvotes any newcomer all additions tie; the least used then widens the choice.
        weights = weights + one_more[np.lexsort((-f1, weights, -gains))[0]]
        steps.append((gains.max(), weights))
    weights = max(steps, key=lambda step: step[0])[1]
    chosen = np.flatnonzero(weights)
    rule = token_rule(ballots, _on_every_label(ballots, weights[chosen]), f1[chosen])
    return _by_token(attrs.evolve(rule, members=tuple(chosen.tolist())))


def _span_majority(ballots: Ballots, _gold: Spans, _: np.random.Generator) -> Vote:
    return Vote("span", SpanVote(), span_majority(ballots))


def _on_every_label(ballots: Ballots, weights: Floats) -> Floats:
    return np.repeat(weights[..., None], len(ballots.label_set), axis=-1)


def _by_token(rule: VoteRule) -> Vote:
    return Vote("real", RealVote(), rule)
