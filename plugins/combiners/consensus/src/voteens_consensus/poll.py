"""Every entity that any member proposed, and where each member stands on it."""

from typing import Self

import attrs
import numpy as np
from numpy.typing import NDArray

from voteens import Ballots, Candidates, Overlaps, Spans

Mask = NDArray[np.bool_]


@attrs.frozen(eq=False)
class Poll:
    """The masks are `[candidates, members]`."""

    candidates: Spans
    overlaps: Overlaps
    proposed: Mask
    nearly: Mask
    """It proposed these ends with another type, or this type with other ends."""
    answered: Mask

    @classmethod
    def of(cls, ballots: Ballots) -> Self:
        candidates = Candidates.of(ballots.members)
        spans, proposed, overlaps = candidates.spans, candidates.proposed_by, Overlaps.on(ballots, candidates.spans)
        one, other = np.append(overlaps.firsts, overlaps.seconds), np.append(overlaps.seconds, overlaps.firsts)
        starts, ends = spans.extents()
        has_same_ends = (starts[one] == starts[other]) & (ends[one] == ends[other])
        is_near = has_same_ends | (spans.type_ids[one] == spans.type_ids[other])
        pairs, members = proposed[other[is_near]].nonzero()
        nearly = np.zeros_like(proposed)
        nearly[one[is_near][pairs], members] = True
        nearly &= ~proposed
        return cls(spans, overlaps, proposed, nearly, proposed | nearly | ~ballots.abstained_on(spans))
