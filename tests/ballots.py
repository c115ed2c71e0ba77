"""Random ballots, and the token vote written out the slow way."""

from itertools import pairwise

import numpy as np
from seqeval.metrics.sequence_labeling import get_entities

from voteens import Ballots, LabelSet


def random_ballots(seed, members=4, scheme="bio", sentences=12):
    """Ballots and gold entities. The gold has a type that no member knows."""
    rng = np.random.default_rng(seed)
    offsets = np.concatenate([[0], np.cumsum(rng.integers(1, 8, sentences))])
    known, wider = LabelSet(("A", "B"), scheme), LabelSet(("A", "B", "C"), scheme)
    truth = rng.integers(len(wider), size=offsets[-1]) * (rng.random(offsets[-1]) < 0.7)
    wrong = (rng.random((members, len(truth))) < rng.random((members, 1)) * 0.6) | (truth >= len(known))
    labels = np.where(wrong, rng.integers(len(known), size=wrong.shape), truth)
    return Ballots(tuple(known.decode(row, offsets) for row in labels), offsets, known), wider.decode(truth, offsets)


def named(labels, label_set, offsets):
    return [[label_set.names[label] for label in labels[start:end]] for start, end in pairwise(offsets)]


def seqeval_entities(labels, label_set, offsets):
    return [
        (kind, offset + start, offset + last + 1)
        for offset, sentence in zip(offsets.tolist(), named(labels, label_set, offsets), strict=False)
        for kind, start, last in get_entities(sentence)
    ]


def slow_token_vote(ballots, weights, f1):
    votes = np.array([ballots.label_set.encode(member, ballots.offsets) for member in ballots.members])
    best_first = sorted(range(len(votes)), key=lambda member: -f1[member])
    winners = []
    for proposed in votes.T:
        total = {label: round(weights[proposed == label, label].sum(), 7) for label in proposed}
        winners.append(next(proposed[m] for m in best_first if total[proposed[m]] == max(total.values())))
    return seqeval_entities(winners, ballots.label_set, ballots.offsets)
