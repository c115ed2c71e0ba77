"""What each member's type names stand for, counted from the gold types of its entities."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np

from voteens import Ballots, Floats, Ints, Spans
from voteens_stacker.proposals import NO_KIND, Proposals, gold_types

_LEAST_SHARE = 0.08
"""Of a name's entities whose extent is right, the share that a gold type needs to be considered."""
_WRONG_EXTENT_WEIGHT = 0.05
"""Keeps a name that is hardly ever right, such as DATE in a corpus with no dates, from standing for anything."""
_LEAST_SHOWN = 0.005


def own_names(ballots: Ballots, types: Sequence[str]) -> list[list[str]]:
    """For each member, the names that it used in tuning, and those that need no tuning to be understood."""
    return [sorted({*each.type_counts(), *(name for name in each.types if name in types)}) for each in ballots.own]


@attrs.frozen(eq=False)
class TypeCounts:
    """A kind is one own type of one member, as `Proposals` numbers them."""

    names: Sequence[Sequence[str]]
    types: tuple[str, ...]
    counts: Floats
    """`[blocks, kinds, types + 1]`: how often each kind was each gold type, and then none."""
    pinned: Sequence[frozenset[str]]

    @classmethod
    def of(
        cls, proposals: Proposals, names: Sequence[Sequence[str]], ballots: Ballots, gold: Spans, blocks: Ints
    ) -> Self:
        """`blocks` has each token's block."""
        counts = np.zeros((blocks.max(initial=0) + 1, sum(map(len, names)), len(gold.types) + 1), dtype=np.float32)
        for layer in filter(None, (proposals, proposals.twins)):
            extents, members = np.nonzero(layer.kinds != NO_KIND)
            truth = gold_types(layer.spans, gold, outer=layer is not proposals)[extents]
            np.add.at(counts, (blocks[layer.spans.starts[extents]], layer.kinds[extents, members], truth), 1)
        return cls(names, gold.types, counts, ballots.pinned)

    def meanings(self, *, without_each_block: bool) -> Floats:
        """`[blocks or 1, kinds + 1, types]`: how far each kind stands for each type. `NO_KIND` stands for none."""
        total = self.counts.sum(axis=0, keepdims=True)
        counts = total - self.counts if without_each_block else total
        namesakes, allowed = self._namesakes_and_allowed()
        right = (counts[..., :-1] + namesakes) * allowed
        shares = right / (right.sum(axis=2, keepdims=True) + _WRONG_EXTENT_WEIGHT * counts[..., -1:] + 0.5)
        shares[(shares < _LEAST_SHARE) & ~namesakes] = 0
        return np.pad(shares, ((0, 0), (0, 1), (0, 0))).astype(np.float32)

    def mapping(self) -> dict[int, dict[str, dict[str, float]]]:
        """For each member's name for a type, the share of its entities that are of each gold type."""
        total, (_, allowed) = self.counts.sum(axis=0), self._namesakes_and_allowed()
        mapping: dict[int, dict[str, dict[str, float]]] = {member: {} for member in range(len(self.names))}
        for (member, name), counts, may_be in zip(self._kinds(), total, allowed, strict=True):
            if counts.any():
                shares = zip(self.types, (counts[:-1] * may_be / counts.sum()).tolist(), strict=True)
                ranked = sorted(shares, key=lambda pair: -pair[1])
                mapping[member][name] = {kind: round(share, 4) for kind, share in ranked if share >= _LEAST_SHOWN}
        return mapping

    def _kinds(self) -> list[tuple[int, str]]:
        return [(member, name) for member, names in enumerate(self.names) for name in names]

    def _namesakes_and_allowed(self) -> tuple[np.ndarray, np.ndarray]:
        kinds = self._kinds()
        namesakes = np.array([[name == each for each in self.types] for _, name in kinds], dtype=bool)
        namesakes = namesakes.reshape(len(kinds), len(self.types))
        is_free = np.array([name not in self.pinned[member] for member, name in kinds], dtype=bool)
        # One hit among misses may be a coincidence, and must not make a national id a mail address.
        total = self.counts.sum(axis=0)
        is_free &= (total[:, :-1].sum(axis=1) > 1) | (total[:, -1] == 0)
        return namesakes, namesakes | is_free[:, None]
