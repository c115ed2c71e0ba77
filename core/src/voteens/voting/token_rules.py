"""Making the rule of a token vote from weights and the members' F1."""

import numpy as np

from voteens.base.arrays import Floats, Ints, State
from voteens.corpus.scoring import score
from voteens.corpus.spans import Spans
from voteens.interfaces.ballots import Ballots, VoteRule


def member_f1(ballots: Ballots, gold: Spans) -> Floats:
    """Each member's F1 from 0 to 1, on the text that it answered."""
    asked = ~ballots.abstained_on(gold).T
    pairs = zip(ballots.members, asked, strict=True)
    return np.array([score(gold[seen], member, ballots.match).f1 / 100 for member, seen in pairs])


def ranking_by(f1: Floats) -> Ints:
    return np.argsort(-f1, kind="stable")


def token_rule(ballots: Ballots, weights: Floats, f1: Floats, extra: State | None = None) -> VoteRule:
    """A vote with these `[members, labels]` weights, whose ties go to the member with the higher F1."""
    state = {"ranking": ranking_by(f1), **(extra or {})}
    return VoteRule(tuple(range(len(f1))), ballots.label_set.names, weights, state)
