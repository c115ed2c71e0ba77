"""A vote encoding says what the genes mean, and knows nothing of how they are found."""

from collections.abc import Callable
from typing import ClassVar, Protocol

import attrs

from voteens.base.arrays import Floats, Ints
from voteens.corpus.spans import Spans
from voteens.interfaces.ballots import Ballots, VoteRule


@attrs.frozen(eq=False)
class VoteSpace:
    """An encoding's genes over some tuning data. The fields shared with `Problem` mean the same here."""

    lower: Floats
    upper: Floats
    count: Callable[[Floats], tuple[Ints, Ints]]
    """`[candidates, genes]` to how many entities each candidate's vote gets right, and how many it proposes."""
    rule: Callable[[Floats], VoteRule]
    """Turns one candidate's genes into the rule that `vote` applies."""
    binary: bool = False
    starts: Floats | None = None
    loss: Callable[[Floats], tuple[float, Floats]] | None = None


class Encoding(Protocol):
    """An attrs class whose fields are its parameters."""

    has_loss: ClassVar[bool]
    """Whether its spaces have a `loss`."""

    def space(self, ballots: Ballots, gold: Spans) -> VoteSpace:
        """The genes to search for this tuning data. `gold` does not nest, and may have types that no member knows."""

    def vote(self, rule: VoteRule, ballots: Ballots) -> Spans:
        """Entities that do not overlap, with `scores` that rise with the vote's support."""
