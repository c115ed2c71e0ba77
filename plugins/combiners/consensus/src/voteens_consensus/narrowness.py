"""Telling a narrow member, such as a dictionary, from a general one, which looks for every entity."""

from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase

import numpy as np

from voteens import Ballots, Ints, Spans, Text, VoteensError
from voteens_consensus.poll import Mask, Poll

_LEAST_REACH = 0.5
"""The share of the others' entities that a general member finds, exactly or in part."""
_SURE_REACH = 0.9
_MOSTLY_GENERAL = 0.75
_DOUBT = 5
"""So many entities are credited to every member, so that a few misses prove nothing."""
_LEAST_LACKED = 0.2
_LEAST_REPEATS = 15
_MOST_PASSED_OVER = 0.03


def why_narrow(poll: Poll, ballots: Ballots, groups: Ints) -> list[str]:
    """For each member, the sign that it is narrow, or an empty string if it is general."""
    if not ballots.label_set.has_outside:
        return [""] * poll.member_count
    others = poll.of_others(poll.proposed, groups)
    found, offered = (poll.by_member(each).sum(axis=1) for each in (others * poll.touches, others))
    counts = poll.by_member(poll.proposed)
    # One that gives only the type that nearly all entities have may still look for all of them.
    lacks_much = (counts == 0) @ counts.sum(axis=0) > _LEAST_LACKED * counts.sum()
    reasons = []
    reaches = (found + _DOUBT) / (offered + _DOUBT)
    for at, reach in enumerate(reaches):
        # One who saw a small part of the text may have met one type alone, and each name only a few times.
        saw_most = ballots.abstained is None or ballots.abstained[at].mean() < 0.5
        if saw_most and lacks_much[at] and np.count_nonzero(counts[at]) == 1:
            reasons.append("one type")
        elif reach < _LEAST_REACH:
            reasons.append("finds little")
        elif saw_most and reach < _SURE_REACH and ballots.text and _is_a_list(ballots.members[at], ballots.text):
            reasons.append("a word list")
        else:
            reasons.append("")
    if reasons.count("") <= _MOSTLY_GENERAL * len(reasons):
        return reasons
    # Among many general members, one that finds a fair part of what they do is most likely a weak one of their kind.
    return [why if why == "one type" or x < _LEAST_REACH / 2 else "" for why, x in zip(reasons, reaches, strict=True)]


def _is_a_list(entities: Spans, text: Text) -> bool:
    """Whether it marks a phrase wherever that stands. People and trained taggers pass over many."""
    phrases = defaultdict[str, set[tuple[str, ...]]](set)
    is_marked = np.zeros(len(text), dtype=bool)
    for _, start, end in entities:
        phrases[text.tokens[start]].add(text.tokens[start:end])
        is_marked[start:end] = True
    repeats = len(entities) - sum(map(len, phrases.values()))
    passed_over = sum(
        text.tokens[at : at + len(phrase)] == phrase and not is_marked[at : at + len(phrase)].any()
        for at, token in enumerate(text.tokens)
        if token in phrases and not is_marked[at]
        for phrase in phrases[token]
    )
    return repeats >= _LEAST_REPEATS and passed_over <= _MOST_PASSED_OVER * repeats


def named(patterns: Sequence[str], names: Sequence[str]) -> Mask:
    """Which members the patterns stand for. Each must stand for some."""
    chosen = np.zeros(len(names), dtype=bool)
    for pattern in patterns:
        if not any(matches := [fnmatchcase(name, pattern) for name in names]):
            listed = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
            raise VoteensError(f"no member is called '{pattern}'. Choose from: {listed}.")
        chosen |= matches
    return chosen
