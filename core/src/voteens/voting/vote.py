"""A vote before it has seen any data, and after."""

from collections.abc import Callable
from typing import Any, Literal, Self

import attrs
import numpy as np

from voteens.corpus.nesting import DEFAULT_VIEWS, View, flat_view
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
        return settled(self._asked(self.voter.value.vote, ballots), ballots.nesting)

    @property
    def has_candidates(self) -> bool:
        return hasattr(self.voter.value, "candidates")

    def candidates(self, ballots: Ballots) -> Spans:
        """What it keeps and what it rejects, scored alike."""
        voter: Any = self.voter.value
        return self._asked(voter.candidates, ballots)

    def _asked(self, method: Callable[[VoteRule, Ballots], Spans], ballots: Ballots) -> Spans:
        ballots = ballots.of_members(self.rule.members)
        if not _needs_views(self.voter, ballots):
            return method(self.rule, ballots)
        return Spans.join([method(self.rule, _viewed(ballots, view)) for view in DEFAULT_VIEWS]).distinct()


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
        if _needs_views(self.voter, ballots):
            ballots, gold = _viewed(ballots, "outermost"), gold.outermost()
        return Vote(self.voter, self.combiner.learn(ballots, gold, rng))


def _needs_views(voter: Component[Any], ballots: Ballots) -> bool:
    return ballots.nesting is not None and not getattr(voter.value, "keeps_nesting", False)


def _viewed(ballots: Ballots, view: View) -> Ballots:
    members, own = (tuple(flat_view(each, view) for each in side) for side in (ballots.members, ballots.own))
    return attrs.evolve(ballots, members=members, own=own, nesting=None)
