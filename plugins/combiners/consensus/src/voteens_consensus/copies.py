"""Outputs that are copies of one another, or nearly, and so would count twice."""

from collections.abc import Sequence

import numpy as np

from voteens import Floats, Ints
from voteens_consensus.poll import Poll

_LEAST_SHARED = 10
"""On fewer entities than this, unrelated taggers may well agree throughout."""
_MOST_DISAGREEMENT = 0.03
_SHARE_OF_USUAL = 0.25
"""Good taggers of an easy text all agree closely, so a near copy must also be much closer than the others are."""


def group_copies(poll: Poll, names: Sequence[str]) -> tuple[Ints, list[str]]:
    """For each member, the place of the first that it is a copy of, or its own. Then a warning for each group."""
    shared, offered = poll.in_pairs()
    # One less the F1 of either against the other, where both answered.
    apart = 1 - 2 * shared / np.maximum(offered, 1)
    groups = np.arange(len(apart))
    # Two people who met on a few easy sentences, and each labelled much else, are no copies.
    least = np.maximum(_LEAST_SHARED, np.minimum.outer(shared.diagonal(), shared.diagonal()) / 2)
    for first, second in np.argwhere(np.triu(shared >= least, 1)).tolist():
        if apart[first, second] <= _limit(apart[first]):
            joined = np.isin(groups, groups[[first, second]])
            groups[joined] = groups[joined].min()
    return groups, [_warning(np.flatnonzero(groups == group), apart, names) for group in _repeated(groups)]


def _limit(apart: Floats) -> float:
    others = apart[apart > _MOST_DISAGREEMENT]
    return min(_MOST_DISAGREEMENT, _SHARE_OF_USUAL * float(np.median(others))) if len(others) else 0.0


def _repeated(groups: Ints) -> Ints:
    return np.flatnonzero(np.bincount(groups) > 1)


def _warning(members: Ints, apart: Floats, names: Sequence[str]) -> str:
    *first, last = (str(member + 1) for member in members)
    is_exact = not apart[members[0], members].any()
    finding = "duplicates, with the same entities" if is_exact else "near duplicates, with almost the same entities"
    named = f": {', '.join(names[at] for at in members)}" if names else ""
    return f"Outputs {', '.join(first)} and {last}, in the order given, are {finding}, so they count once{named}."
