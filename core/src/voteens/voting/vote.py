"""A vote before it has seen any data, and after."""

from typing import Any, Literal, Self

import attrs
import numpy as np

from voteens.corpus.spans import Spans
from voteens.interfaces.ballots import Ballots, VoteRule
from voteens.interfaces.combiner import Combiner
from voteens.interfaces.encoding import Encoding
from voteens.plugins.component import Component
from voteens.voting.candidates import settled


@attrs.frozen(eq=False)
class Vote:
    voter: Component[Combiner] | Component[Encoding]
    """The plugin that applies the rule."""
    rule: VoteRule

    def apply(self, ballots: Ballots) -> Spans:
        """`ballots` are those of all the members."""
        ballots = _as_taken(self.voter, ballots.of_members(self.rule.members))
        return settled(self.voter.value.vote(self.rule, ballots), ballots.nesting)

    @property
    def has_candidates(self) -> bool:
        return hasattr(self.voter.value, "candidates")

    def candidates(self, ballots: Ballots) -> Spans:
        """What it keeps and what it rejects, scored alike."""
        voter: Any = self.voter.value
        found: Spans = voter.candidates(self.rule, _as_taken(self.voter, ballots.of_members(self.rule.members)))
        return found


@attrs.frozen(eq=False)
class VoteSpec:
    """A baseline or an ensemble of a run."""

    name: str
    kind: Literal["baseline", "ensemble"]
    settings: dict[str, Any]
    """All that decides the vote besides the data and the seed, as JSON."""
    combiner: Combiner
    voter: Component[Combiner] | Component[Encoding]
    """What a model needs to apply it: the combiner or, of a search, the encoding alone."""
    tools: tuple[Component[Any], ...] = ()
    """The plugins that only learning needs."""
    is_random: bool = True
    """Whether another repeat may give another vote."""

    @classmethod
    def of_combiner(cls, name: str, combiner: Component[Combiner]) -> Self:
        return cls(name, "ensemble", {"combiner": combiner.name, "params": combiner.params()}, combiner.value, combiner)

    def learn(self, ballots: Ballots, gold: Spans, rng: np.random.Generator) -> Vote:
        taken = _as_taken(self.voter, ballots)
        return Vote(self.voter, self.combiner.learn(taken, gold if taken is ballots else gold.outermost(), rng))


def _as_taken(voter: Component[Any], ballots: Ballots) -> Ballots:
    """With the outermost entities alone, for a vote that cannot keep the others."""
    if not ballots.nesting or getattr(voter.value, "keeps_nesting", False):
        return ballots
    members, own = (tuple(each.outermost() for each in side) for side in (ballots.members, ballots.own))
    return attrs.evolve(ballots, members=members, own=own, nesting=None)
