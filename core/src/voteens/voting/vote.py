"""A tuned vote, and what tunes one."""

from typing import Any, Protocol

import attrs
import numpy as np

from voteens.interfaces.encoding import Ballots, Encoding, VoteRule
from voteens.results import FrontPoint, Step
from voteens.spans import Spans


@attrs.frozen(eq=False)
class Vote:
    encoding_name: str
    encoding: Encoding
    rule: VoteRule
    front: tuple[FrontPoint, ...] = ()
    history: tuple[Step, ...] = ()
    warning: str = ""

    def apply(self, ballots: Ballots) -> Spans:
        """`ballots` are those of all the members."""
        return self.encoding.vote(self.rule, ballots.of_members(self.rule.members))


class Tuner(Protocol):
    """A baseline or an ensemble, before it has seen any data."""

    @property
    def name(self) -> str: ...

    @property
    def is_random(self) -> bool:
        """Whether another repeat may give another vote."""

    def settings(self) -> dict[str, Any]:
        """All that decides the vote besides the data and the seed, as JSON."""

    def tune(self, ballots: Ballots, gold: Spans, rng: np.random.Generator) -> Vote: ...
