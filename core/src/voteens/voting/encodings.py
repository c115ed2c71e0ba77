"""The vote encodings that core offers. Their work is in modules that import scipy, which is slow to load."""

from typing import ClassVar

import attrs

from voteens.corpus.spans import Spans
from voteens.interfaces.ballots import Ballots, VoteRule
from voteens.interfaces.encoding import VoteSpace


@attrs.frozen
class RealVote:
    """Each member has a weight from 0 to 1 on each token label, which is multiplied by its F1."""

    has_loss: ClassVar[bool] = False
    _binary: ClassVar[bool] = False
    _least_gene: ClassVar[float] = 0.0

    def space(self, ballots: Ballots, gold: Spans) -> VoteSpace:
        from voteens.voting.token_vote import token_space

        return token_space(ballots, gold, binary=self._binary, least_gene=self._least_gene)

    def vote(self, rule: VoteRule, ballots: Ballots) -> Spans:
        from voteens.voting.token_vote import token_vote

        return token_vote(rule, ballots)


@attrs.frozen
class BinaryVote(RealVote):
    """Each member may or may not vote on each token label, with its F1 as its weight."""

    _binary: ClassVar[bool] = True


@attrs.frozen
class SparseVote(RealVote):
    """Real weights that a search can easily make 0. A gene runs from -4 to 1, and below 0 its member has no vote."""

    _least_gene: ClassVar[float] = -4.0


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
        from voteens.voting.span_vote import span_space

        return span_space(ballots, gold, shrinkage=self.shrinkage, pooling=self.pooling)

    def vote(self, rule: VoteRule, ballots: Ballots) -> Spans:
        from voteens.voting.span_vote import span_vote

        return span_vote(rule, ballots)

    def candidates(self, rule: VoteRule, ballots: Ballots) -> Spans:
        from voteens.voting.span_vote import span_candidates

        return span_candidates(rule, ballots)
