"""A vote in which each member is trusted as far as the others bear it out."""

from typing import ClassVar

import attrs
import numpy as np

from voteens import Ballots, Floats, Ints, RecipePart, RecipeRequest, Spans, VoteRule
from voteens_consensus.copies import group_copies
from voteens_consensus.poll import Poll

_NEAR_VOTE = 0.2
_POOLING = 30
"""A type with few entities is given this many more, on which the member is as trusty as it is overall."""
_LEAST_WEIGHT = 1e-6


@attrs.frozen
class Consensus:
    """Weighs each member by its agreement with the others on each type. It never reads gold labels."""

    needs_gold: ClassVar[bool] = False
    keeps_nesting: ClassVar[bool] = True

    @staticmethod
    def recommend(request: RecipeRequest) -> list[RecipePart]:
        return [] if request.has_gold else [RecipePart("Trusts each member as far as the others agree with it.")]

    def learn(self, ballots: Ballots, gold: Spans, rng: np.random.Generator) -> VoteRule:
        poll = Poll.of(ballots)
        groups, warnings = group_copies(poll)
        if len(set(groups.tolist())) < 3:
            warnings.append("With fewer than three distinct outputs, agreement cannot tell which to trust.")
        trust = _trust(poll, groups)
        # Where every token has a label, the best candidate wins however weak it is.
        threshold = 0.0 if ballots.label_set.scheme == "plain" else _threshold(poll, trust, groups)
        state = {"groups": groups, "threshold": threshold}
        return VoteRule(tuple(range(len(groups))), ballots.label_set.types, trust, state, warnings=tuple(warnings))

    def vote(self, rule: VoteRule, ballots: Ballots) -> Spans:
        poll = Poll.of(ballots)
        support = _support(poll, rule.weights, rule.state["groups"], _NEAR_VOTE)
        return attrs.evolve(poll.candidates, scores=support)[poll.overlaps.resolve(support, rule.state["threshold"])]


def _voices(poll: Poll, groups: Ints) -> Floats:
    """`[candidates, members]`: the copies that answered share one voice."""
    answered = poll.answered.astype(np.float64)
    return np.asarray(answered / np.maximum(answered @ (groups[:, None] == groups), 1))


def _trust(poll: Poll, groups: Ints) -> Floats:
    """`[members, types]`: each member's F1, were a candidate right as often as the other members propose it.

    This is one step of a latent-class model. More steps let members that share their errors confirm one another.
    """
    voices, others = _voices(poll, groups), groups[:, None] != groups
    heard = voices @ others
    chances, judged = (voices * poll.proposed) @ others / np.maximum(heard, 1), poll.answered & (heard > 0)
    terms = np.zeros((len(poll.candidates.types), 2, len(groups)))
    each = np.stack([2 * poll.proposed * chances, (poll.proposed + chances) * judged], axis=1)
    np.add.at(terms, poll.candidates.type_ids, each)
    above, below = terms.sum(axis=0)
    overall = np.where(below > 0, above / np.where(below > 0, below, 1), 0.5)
    by_type = (terms[:, 0] + _POOLING * overall) / (terms[:, 1] + _POOLING)
    return np.asarray((by_type + overall).T / 2)


def _support(poll: Poll, trust: Floats, groups: Ints, near_vote: float) -> Floats:
    """The weighted share in favour of each candidate, which stands for the chance that it is right."""
    weights = np.maximum(trust.T**2, _LEAST_WEIGHT)[poll.candidates.type_ids] * _voices(poll, groups)
    share = (weights * (poll.proposed + near_vote * poll.nearly)).sum(axis=1) / weights.sum(axis=1)
    # Rounded, so that the order of a sum cannot settle a tie.
    return np.asarray(share.round(9))


def _threshold(poll: Poll, trust: Floats, groups: Ints) -> float:
    """F1 peaks where the least chance accepted is half of that F1, which is here an expectation under the chances."""
    support, chances = (_support(poll, trust, groups, near_vote) for near_vote in (_NEAR_VOTE, 0))
    kept = poll.overlaps.resolve(support, 0)
    right = np.cumsum(chances[kept][np.argsort(-support[kept], kind="stable")])
    return float((right / (np.arange(1, len(right) + 1) + chances.sum())).max(initial=0))
