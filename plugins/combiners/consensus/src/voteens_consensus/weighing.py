"""How far each member is trusted, and how much support that gives each candidate."""

import numpy as np

from voteens import Floats, Ints
from voteens_consensus.poll import Mask, Poll

NEAR_VOTE = 0.2
GOLD_WEIGHT = 3.0
"""A candidate in text with gold labels counts as this many that only the other members judged."""
_POOLING = 30
"""A type with few entities is given this many more, on which the member is as trusty as it is overall."""
_LEAST_WEIGHT = 1e-6


def voices_of(poll: Poll, groups: Ints, narrow: Mask) -> Floats:
    """For each stance: copies share one voice, and a narrow member has none where it is silent."""
    speaks = ~narrow[poll.member] | poll.proposed | poll.contradicts
    return np.asarray(speaks / np.maximum(poll.within_group(speaks, groups), 1))


def estimate_trust(poll: Poll, groups: Ints, narrow: Mask, truth: Floats) -> Floats:
    """`[members, types]`: each member's F1, were a candidate right as often as the other members propose it.

    Of a narrow member it is the precision. `truth` is 1 or 0 for a candidate that gold labels judge, and else NaN.
    This is one step of a latent-class model. More steps let members that share their errors confirm one another.
    """
    voices, known = voices_of(poll, groups, narrow), truth[poll.candidate]
    if narrow.all() and np.isnan(truth).all():  # Where rules meet says little of the rest that each finds.
        return np.full((poll.member_count, len(poll.candidates.types)), 0.5)
    heard = poll.of_others(voices, groups)
    chances = np.where(np.isnan(known), poll.of_others(voices * poll.proposed, groups) / np.maximum(heard, 1), known)
    counts = np.where(np.isnan(known), heard > 0, GOLD_WEIGHT)
    wanted = np.where(narrow[poll.member], poll.proposed, chances)
    above, below = (poll.by_member(counts * each) for each in (2 * poll.proposed * chances, poll.proposed + wanted))
    total = below.sum(axis=1, keepdims=True)
    overall = np.where(total > 0, above.sum(axis=1, keepdims=True) / np.where(total > 0, total, 1), 0.5)
    return np.asarray(((above + _POOLING * overall) / (below + _POOLING) + overall) / 2)


def weights_of(poll: Poll, trust: Floats, groups: Ints, narrow: Mask) -> Floats:
    """The weight of each stance in the vote."""
    return np.asarray(np.maximum(trust**2, _LEAST_WEIGHT)[poll.member, poll.type_ids] * voices_of(poll, groups, narrow))


def best_threshold(poll: Poll, support: Floats, chances: Floats) -> float:
    """F1 peaks where the least chance accepted is half of that F1, which is here an expectation under the chances."""
    kept = poll.overlaps.resolve(support, 0)
    right = np.cumsum(chances[kept][np.argsort(-support[kept], kind="stable")])
    return float((right / (np.arange(1, len(right) + 1) + chances.sum())).max(initial=0))
