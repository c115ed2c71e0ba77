"""The vote on whole entities. Its work is in a module that imports scipy, which is slow to load."""

from typing import ClassVar

import attrs

import voteens
from voteens import Ballots, Spans, VoteRule, VoteSpace

VOTEENS_INTERFACE = 1


@attrs.frozen
class SpanVote:
    """Members vote on whole entities, with a weight for each member and type and a learned threshold."""

    shrinkage: float = attrs.field(default=3.0, validator=attrs.validators.ge(0))
    """How strongly the smooth loss draws each member's overall weight toward zero."""
    pooling: float = attrs.field(default=10.0, validator=attrs.validators.ge(0))
    """How strongly it draws a member's weight on each type toward its overall weight."""

    has_loss: ClassVar[bool] = True
    keeps_nesting: ClassVar[bool] = True

    def space(self, ballots: Ballots, gold: Spans) -> VoteSpace:
        from voteens_span.span_vote import span_space

        return span_space(ballots, gold, shrinkage=self.shrinkage, pooling=self.pooling)

    def vote(self, rule: VoteRule, ballots: Ballots) -> Spans:
        from voteens_span.span_vote import span_vote

        return span_vote(rule, ballots)

    def candidates(self, rule: VoteRule, ballots: Ballots) -> Spans:
        from voteens_span.span_vote import span_candidates

        return span_candidates(rule, ballots)


@voteens.hookimpl
def voteens_encodings() -> dict[str, type]:
    return {"span": SpanVote}
