"""The votes that need no optimizer: the paper's three, greedy selection, span majority and the union.

Their work is in modules that import scipy, which is slow to load.
"""

from collections.abc import Collection
from typing import ClassVar

import attrs
import numpy as np

from voteens.base.arrays import Floats
from voteens.base.names import BASELINE_NAMES
from voteens.corpus.labels import Task
from voteens.corpus.spans import Spans
from voteens.interfaces.ballots import Ballots, VoteRule
from voteens.plugins.component import Component
from voteens.plugins.registry import Registry
from voteens.voting.candidates import Overlaps, shares
from voteens.voting.encodings import RealVote, SpanVote
from voteens.voting.token_rules import member_f1, ranking_by, token_rule
from voteens.voting.vote import VoteSpec

MAJORITY, SPAN_MAJORITY, UNION = "majority", "span-majority", "union"
_RANDOM_PICKS = 251
_GREEDY_STEPS = 25


def baselines(task: Task, registry: Registry, taken: Collection[str] = (), *, has_gold: bool = True) -> list[VoteSpec]:
    """With no gold labels, the union alone. Its name is not reserved, so it gives way to any that is `taken`."""
    specs = []
    for kind in (*(BASELINE_NAMES if has_gold else ()), UNION):
        if task == "entities" or kind not in (SPAN_MAJORITY, UNION):
            plugin, name = registry.find("combiner", kind), kind
            while name in map(str.casefold, taken):
                name += "+"
            combiner = Component(plugin, plugin.value())
            specs.append(
                VoteSpec(name, "baseline", {"baseline": kind}, combiner.value, combiner, is_random=kind == MAJORITY)
            )
    return specs


class _ByToken:
    needs_gold: ClassVar[bool] = True

    def vote(self, rule: VoteRule, ballots: Ballots) -> Spans:
        return RealVote().vote(rule, ballots)


@attrs.frozen
class Majority(_ByToken):
    """One vote each for every token, with a seeded random pick where all members differ."""

    needs_gold: ClassVar[bool] = False

    def learn(self, ballots: Ballots, gold: Spans, rng: np.random.Generator) -> VoteRule:
        f1 = member_f1(ballots, gold)
        picks = {"random_picks": rng.integers(len(f1), size=_RANDOM_PICKS)}
        return token_rule(ballots, _on_every_label(ballots, np.ones(len(f1))), f1, picks)


@attrs.frozen
class F1Weighted(_ByToken):
    """Each member votes on every token with its F1."""

    def learn(self, ballots: Ballots, gold: Spans, rng: np.random.Generator) -> VoteRule:
        f1 = member_f1(ballots, gold)
        return token_rule(ballots, _on_every_label(ballots, f1), f1)


@attrs.frozen
class ClassWeighted(_ByToken):
    """Each member votes with its token-level F1 on the label that it proposes."""

    def learn(self, ballots: Ballots, gold: Spans, rng: np.random.Generator) -> VoteRule:
        label_set = ballots.label_set
        # Types that no member knows are numbered last, so that their tokens are wrong for everyone.
        unknown = tuple(name for name in gold.types if name not in label_set.types)
        gold_labels = attrs.evolve(label_set, types=label_set.types + unknown).encode(gold, ballots.offsets)
        weights = []
        for place, member in enumerate(ballots.members):
            answered = slice(None) if ballots.abstained is None else ~ballots.abstained[place]
            labels, truth = label_set.encode(member, ballots.offsets)[answered], gold_labels[answered]
            right, proposed, wanted = (
                np.bincount(each, minlength=len(label_set))[: len(label_set)]
                for each in (labels[labels == truth], labels, truth)
            )
            weights.append(2 * right / np.maximum(proposed + wanted, 1))
        return token_rule(ballots, np.array(weights), member_f1(ballots, gold))


@attrs.frozen
class Greedy(_ByToken):
    """Caruana's forward selection with replacement, cut at its best step."""

    def learn(self, ballots: Ballots, gold: Spans, rng: np.random.Generator) -> VoteRule:
        from voteens.voting.token_fitness import TokenFitness

        f1 = member_f1(ballots, gold)
        fitness = TokenFitness(ballots, gold, ranking_by(f1))
        # The slight edge settles ties among the chosen, so that members left out have no say in them.
        one_more = np.diag(1 + f1 / 1000)
        weights, steps = np.zeros(len(f1)), []
        for _ in range(_GREEDY_STEPS):
            correct, proposed = fitness.count(_on_every_label(ballots, weights + one_more))
            gains = correct / np.maximum(proposed + len(gold), 1)
            # While one member outvotes any newcomer all additions tie; the least used then widens the choice.
            weights = weights + one_more[np.lexsort((-f1, weights, -gains))[0]]
            steps.append((gains.max(), weights))
        weights = max(steps, key=lambda step: step[0])[1]
        chosen = np.flatnonzero(weights)
        rule = token_rule(ballots, _on_every_label(ballots, weights[chosen]), f1[chosen])
        return attrs.evolve(rule, members=tuple(chosen.tolist()))


@attrs.frozen
class SpanMajority:
    """The entities that more than half of the members proposed."""

    needs_gold: ClassVar[bool] = False
    keeps_nesting: ClassVar[bool] = True

    def learn(self, ballots: Ballots, gold: Spans, rng: np.random.Generator) -> VoteRule:
        from voteens.voting.span_vote import span_majority

        return span_majority(ballots)

    def vote(self, rule: VoteRule, ballots: Ballots) -> Spans:
        return SpanVote().vote(rule, ballots)


@attrs.frozen
class Union:
    """Every entity that any member proposed. Of those that overlap the longest stays, and then the most proposed."""

    needs_gold: ClassVar[bool] = False
    keeps_nesting: ClassVar[bool] = True

    def learn(self, ballots: Ballots, gold: Spans, rng: np.random.Generator) -> VoteRule:
        count, types = len(ballots.members), ballots.label_set.types
        return VoteRule(tuple(range(count)), types, np.ones((count, len(types))))

    def vote(self, rule: VoteRule, ballots: Ballots) -> Spans:
        spans = shares(ballots.members)
        return spans[Overlaps.on(ballots, spans).resolve(spans.ends - spans.starts + spans.scores)]


def _on_every_label(ballots: Ballots, weights: Floats) -> Floats:
    return np.repeat(weights[..., None], len(ballots.label_set), axis=-1)
