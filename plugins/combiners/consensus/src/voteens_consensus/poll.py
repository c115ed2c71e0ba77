"""Every entity that any member proposed, and where each member stands on it."""

from typing import Self

import attrs
import numpy as np
from numpy.typing import NDArray

from voteens import Ballots, Floats, Spans

Mask = NDArray[np.bool_]


@attrs.frozen(eq=False)
class Poll:
    """The masks are `[candidates, members]`."""

    candidates: Spans
    proposed: Mask
    nearly: Mask
    """It proposed these ends with another type, or this type with other ends."""
    answered: Mask

    @classmethod
    def of(cls, ballots: Ballots) -> Self:
        everything = Spans.join(ballots.members).with_types(ballots.label_set.types)
        _, firsts = np.unique(np.column_stack([*everything.extents(), everything.type_ids]), axis=0, return_index=True)
        candidates = everything[firsts].in_order()
        proposed = np.column_stack([candidates.found_in(member) for member in ballots.members])
        nearly = np.column_stack([_is_near(candidates, member) for member in ballots.members]) & ~proposed
        return cls(candidates, proposed, nearly, proposed | nearly | ~ballots.abstained_on(candidates))

    def winners(self, support: Floats, threshold: float) -> Mask:
        """The candidates above the threshold, best first, unless they overlap one already kept."""
        starts, ends = self.candidates.extents()
        edges = np.unique([starts, ends])
        firsts, lasts = np.searchsorted(edges, starts).tolist(), np.searchsorted(edges, ends).tolist()
        kept, taken = np.zeros(len(support), dtype=bool), bytearray(len(edges))
        for best in np.argsort(-support, kind="stable")[: np.count_nonzero(support > threshold)].tolist():
            first, last = firsts[best], lasts[best]
            if 1 not in taken[first:last]:
                kept[best], taken[first:last] = True, b"\1" * (last - first)
        return kept


def _is_near(candidates: Spans, member: Spans) -> Mask:
    def untyped(spans: Spans) -> Spans:
        return spans.with_types(["any"], dict.fromkeys(spans.types, "any"))

    near, (starts, ends) = untyped(candidates).found_in(untyped(member)), candidates.extents()
    for name in member.type_counts():
        own_starts, own_ends = member.with_types([name]).extents()
        alike = np.flatnonzero(candidates.type_ids == candidates.types.index(name))
        near[alike] |= np.searchsorted(own_starts, ends[alike]) > np.searchsorted(own_ends, starts[alike], side="right")
    return near
