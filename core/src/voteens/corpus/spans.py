"""Entities as arrays of token spans."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Self

import attrs
import numpy as np

from voteens.base.arrays import Bools, Floats, Ints

OUTSIDE = "O"
# More than any document has characters, so that a token and a cut in it make one number.
_CUT_RANGE = 2**28
_INT64 = np.dtype(np.int64)


@attrs.frozen(eq=False)
class Spans:
    """The entities of a text, which may nest. They are ordered by start, and outer before inner.

    Positions count tokens from the start of the whole text, and ends are exclusive. Iterating gives each
    entity as (type, start, end). `Spans.from_triples([("PER", 0, 2)])` is the easy way to make one.
    """

    starts: Ints
    ends: Ints
    type_ids: Ints
    """Each entity's place in `types`."""
    types: tuple[str, ...]
    scores: Floats = attrs.field()
    """Higher where the system that found the entity is surer. Zero where it does not say."""
    cuts: Ints | None = attrs.field(default=None, kw_only=True)
    """`[entities, 2]`, if any entity came with character offsets that do not fall between tokens.

    They count the characters from the start of its first token to its start, and from the start of its last token to
    its end; 0 stands for a whole token. One that runs past its sentence ends, in tokens, with the sentence. Two
    entities are equal only if their cuts are.
    """

    @scores.default
    def _no_scores(self) -> Floats:
        return np.zeros(len(self.starts))

    @classmethod
    def from_triples(cls, triples: Iterable[tuple[str, int, int]]) -> Self:
        """Make spans from (type, start, end) in any order. Of two with one extent, the earlier is the outer."""
        return cls.from_scored((*triple, None) for triple in triples)

    @classmethod
    def from_scored(cls, entities: Iterable[tuple[str, int, int, float | None]]) -> Self:
        """Make spans from (type, start, end, score) in any order. Of two with one extent, the earlier is the outer."""
        listed = sorted(entities, key=lambda entity: (entity[1], -entity[2]))
        types = tuple(sorted({entity[0] for entity in listed}))
        id_of = {name: index for index, name in enumerate(types)}
        table = np.array([(start, end, id_of[name]) for name, start, end, _ in listed], dtype=np.int64).reshape(-1, 3)
        return cls(table[:, 0], table[:, 1], table[:, 2], types, np.array([entity[3] or 0.0 for entity in listed]))

    @classmethod
    def join(cls, parts: Sequence["Spans"], shifts: Iterable[int] | None = None) -> "Spans":
        """The entities of all the parts together, each part's moved on by its shift in tokens."""
        if not parts:
            return cls.from_triples([])
        types = tuple(sorted({name for part in parts for name in part.types}))
        moved = [
            part.with_types(types).moved(shift) for part, shift in zip(parts, shifts or [0] * len(parts), strict=True)
        ]
        return concatenated(moved).in_order()

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[tuple[str, int, int]]:
        names = (self.types[index] for index in self.type_ids.tolist())
        return zip(names, self.starts.tolist(), self.ends.tolist(), strict=True)

    def __getitem__(self, chosen: Bools | Ints) -> "Spans":
        """Some entities, by a mask or by their places."""
        cuts = None if self.cuts is None else self.cuts[chosen]
        starts, ends = self.starts[chosen], self.ends[chosen]
        return Spans(starts, ends, self.type_ids[chosen], self.types, self.scores[chosen], cuts=cuts)

    def all_cuts(self) -> Ints:
        """`cuts`, with zeros in place of None."""
        return np.zeros((len(self), 2), dtype=np.int64) if self.cuts is None else self.cuts

    def extents(self) -> tuple[Ints, Ints]:
        """Starts and ends on a scale finer than tokens, on which entities are equal or overlap as their text does."""
        starts, ends = self.starts.astype(np.int64) * _CUT_RANGE, self.ends.astype(np.int64) * _CUT_RANGE
        if self.cuts is None:
            return starts, ends
        return starts + self.cuts[:, 0], np.where(self.cuts[:, 1] > 0, ends - _CUT_RANGE + self.cuts[:, 1], ends)

    def with_extents(self, starts: Ints, ends: Ints) -> "Spans":
        """The same entities with other starts and ends, given on the scale of `extents`."""
        cuts = np.column_stack([starts, ends]) % _CUT_RANGE
        firsts, ends = starts // _CUT_RANGE, -(-ends // _CUT_RANGE)
        return attrs.evolve(self, starts=firsts, ends=ends, cuts=cuts if cuts.any() else None)

    def in_order(self) -> "Spans":
        """The same entities sorted by start, and outer before inner."""
        starts, ends = self.extents()
        return self[np.lexsort((-ends, starts))]

    def moved(self, shift: int | Ints) -> "Spans":
        """The same entities, `shift` tokens further on: one number for all, or one for each."""
        return attrs.evolve(self, starts=self.starts + shift, ends=self.ends + shift)

    def with_scores(self, scores: Floats) -> "Spans":
        """The same entities, with other scores."""
        return Spans(self.starts, self.ends, self.type_ids, self.types, scores, cuts=self.cuts)

    def placed_at(self, positions: Ints) -> "Spans":
        """The same entities, with token `i` now at `positions[i]`. The tokens of a sentence must stay together."""
        return self.moved(positions[self.starts] - self.starts)

    def scored_by_tokens(self, token_scores: Floats) -> "Spans":
        """The same entities, each with the lowest of its tokens' scores."""
        # Every other stretch lies between two entities, and the last one ends with the token that is appended.
        edges = np.empty(2 * len(self.starts), dtype=np.intp)
        edges[::2], edges[1::2] = self.starts, self.ends
        return self.with_scores(np.minimum.reduceat(np.concatenate([token_scores, [0.0]]), edges)[::2])

    def outermost(self) -> "Spans":
        """The entities that start after the end of every earlier one, so that none overlap."""
        if len(self.starts) < 2 or (self.cuts is None and not np.count_nonzero(self.starts[1:] < self.ends[:-1])):
            return self
        starts, ends = self.extents()
        reach_before = np.concatenate([[0], np.maximum.accumulate(ends)[:-1]])[: len(self)]
        return self[starts >= reach_before]

    def distinct(self) -> "Spans":
        """The entities without any that repeats an earlier one's extent and type."""
        _, firsts = np.unique(np.stack([*self.extents(), self.type_ids]), axis=1, return_index=True)
        return self[np.sort(firsts)]

    def claims(self, gold: "Spans | None" = None) -> "Spans":
        """What an output is scored on: the outermost entities, and their rivals, which cross one or retype it.

        A rival that `gold` has as an inner entity is neither right nor wrong, and is left out.
        """
        if len(outermost := self.outermost()) == len(self):
            return self
        starts, ends = self.extents()
        reaches_further = np.diff(np.maximum.accumulate(ends), prepend=-1) > 0
        widest = np.flatnonzero(reaches_further)[np.cumsum(reaches_further) - 1]
        counts = (starts == starts[widest]) & (ends == ends[widest])
        if gold is not None:
            counts &= self.found_in(outermost) | self.found_in(gold.outermost()) | ~self.found_in(gold)
        return self[counts].distinct()

    @property
    def nests(self) -> bool:
        """Whether any two overlap."""
        return len(self.outermost()) < len(self)

    def type_counts(self) -> dict[str, int]:
        """How many entities there are of each type that occurs."""
        counts = np.bincount(self.type_ids, minlength=len(self.types)).tolist()
        return {name: count for name, count in zip(self.types, counts, strict=True) if count}

    def with_types(self, types: Sequence[str], renamed: Mapping[str, str] | None = None) -> "Spans":
        """The entities with their types numbered by `types`, after any renaming. Those of other types are dropped."""
        if not renamed and self.types == types and self.type_ids.dtype == _INT64:
            return self
        id_of = {name: index for index, name in enumerate(types)}
        new_ids = np.array([id_of.get((renamed or {}).get(name, name), -1) for name in self.types], dtype=np.int64)
        renumbered = attrs.evolve(self, type_ids=new_ids[self.type_ids], types=tuple(types))
        return renumbered[renumbered.type_ids >= 0]

    def select(self, positions: Ints, token_count: int) -> "Spans":
        """The entities of whole sentences, given as their tokens' positions, renumbered to match."""
        new_position = np.full(token_count, -1, dtype=np.int64)
        new_position[positions] = np.arange(len(positions))
        return self[new_position[self.starts] >= 0].placed_at(new_position).in_order()

    def found_in(self, other: "Spans") -> Bools:
        """For each entity, whether `other` has one of the same extent and type."""
        other = other.with_types(self.types)
        if self.cuts is not None or other.cuts is not None:
            mine, theirs = (np.column_stack([*s.extents(), s.type_ids]).view("V24").ravel() for s in (self, other))
            return np.isin(mine, theirs)
        limit = max(self.ends.max(initial=0), other.ends.max(initial=0)) + 1
        mine, theirs = ((s.starts * limit + s.ends) * len(self.types) + s.type_ids for s in (self, other))
        return np.isin(mine, theirs)


def concatenated(parts: Sequence[Spans]) -> Spans:
    """In the order given. The parts number their types alike."""
    starts = np.concatenate([part.starts for part in parts], dtype=np.int64, casting="unsafe")
    ends = np.concatenate([part.ends for part in parts], dtype=np.int64, casting="unsafe")
    type_ids = np.concatenate([part.type_ids for part in parts], dtype=np.int64, casting="unsafe")
    cuts = np.vstack([part.all_cuts() for part in parts]) if any(part.cuts is not None for part in parts) else None
    return Spans(starts, ends, type_ids, parts[0].types, np.concatenate([part.scores for part in parts]), cuts=cuts)
