"""The paper's vote: each token takes the proposed label with the most weight behind it."""

import numpy as np

from voteens.base.arrays import Floats
from voteens.corpus.spans import Spans
from voteens.interfaces.ballots import Ballots, VoteRule
from voteens.interfaces.encoding import VoteSpace
from voteens.voting.patterns import Patterns
from voteens.voting.token_fitness import TokenFitness
from voteens.voting.token_rules import member_f1, ranking_by, token_rule


def token_space(ballots: Ballots, gold: Spans, *, binary: bool, least_gene: float = 0.0) -> VoteSpace:
    f1 = member_f1(ballots, gold)
    fitness = TokenFitness(ballots, gold, ranking_by(f1))
    size = len(f1) * len(ballots.label_set)

    def weights(population: Floats) -> Floats:
        return np.asarray(np.maximum(population, 0).reshape(len(population), len(f1), -1) * f1[:, None])

    return VoteSpace(
        lower=np.full(size, least_gene),
        upper=np.ones(size),
        count=lambda population: fitness.count(weights(population)),
        rule=lambda genes: token_rule(ballots, weights(genes[None])[0], f1),
        binary=binary,
    )


def token_vote(rule: VoteRule, ballots: Ballots) -> Spans:
    """An entity's score is the least share of the members, by overall weight, that agreed on any of its tokens."""
    patterns = Patterns(ballots, rule.state["ranking"])
    labels = patterns.winners(rule.weights[None])[patterns.of_token, 0]
    if (picks := rule.state.get("random_picks")) is not None:
        tokens = np.flatnonzero(patterns.slot_counts[patterns.of_token] == len(ballots.members))
        # The pick follows from the token's place in its sentence, so it does not depend on the batch.
        sentences = np.searchsorted(ballots.offsets, tokens, side="right")
        place = tokens + ballots.offsets[sentences] - 2 * ballots.offsets[sentences - 1]
        labels[tokens] = patterns.labels[tokens, picks[place % len(picks)]]
    entities = ballots.label_set.decode(labels, ballots.offsets)
    support = np.zeros(len(labels))
    for member, trust in enumerate(rule.weights.sum(axis=1) / (rule.weights.sum() or 1)):
        support += trust * (patterns.labels[:, member] == labels)
    return entities.scored_by_tokens(support)
