"""Token labels as a view of entities."""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal, TypeAlias

import attrs
import numpy as np

from voteens.base.arrays import Bools, Ints, ranges
from voteens.corpus.spans import OUTSIDE, Spans

Task: TypeAlias = Literal["entities", "tokens"]
Scheme: TypeAlias = Literal["bio", "iob1", "io", "bioes", "bilou", "plain"]

# The prefixes of an entity's first, inner and last tokens, and of an entity of one token.
PREFIXES: dict[Scheme, tuple[str, str, str, str]] = {
    "bio": ("B-", "I-", "I-", "B-"),
    "iob1": ("B-", "I-", "I-", "B-"),
    "io": ("I-", "I-", "I-", "I-"),
    "bioes": ("B-", "I-", "E-", "S-"),
    "bilou": ("B-", "I-", "L-", "U-"),
    "plain": ("", "", "", ""),
}


@attrs.frozen
class LabelSet:
    """The numbered labels of some entity types under a scheme.

    Label 0 is `O`, except under `plain`, the scheme of the `tokens` task, whose labels are the types themselves.
    """

    types: tuple[str, ...]
    scheme: Scheme = "bio"

    @classmethod
    def for_task(cls, types: Iterable[str], task: Task) -> "LabelSet":
        """BIO labels for entities, and plain ones for tokens."""
        return cls(tuple(types), "plain" if task == "tokens" else "bio")

    def __len__(self) -> int:
        return len(self.names)

    @property
    def has_outside(self) -> bool:
        """Whether label 0 is `O`. It is not in the `tokens` task."""
        return self.scheme != "plain"

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Such as `O`, `B-PER` and `I-PER`. A label is its place in these."""
        inside = tuple(prefix + name for name in self.types for prefix in self._distinct_prefixes)
        return (OUTSIDE, *inside) if self.has_outside else inside

    @cached_property
    def type_ids(self) -> Ints:
        """Each label's place in `types`; -1 for `O`."""
        return (np.arange(len(self)) - self.has_outside) // len(self._distinct_prefixes)

    @cached_property
    def continues(self) -> Bools:
        """`[previous, label]`: whether the label carries on the previous token's entity, by conlleval's rule."""
        same_type = self.type_ids[:, None] == self.type_ids
        return np.asarray(same_type & self._prefixed("B-", "I-")[:, None] & self._prefixed("I-", "E-", "L-"))

    @cached_property
    def legal(self) -> Bools:
        """`[previous, label]`: whether the scheme allows the step.

        There is one more row, the last, for the start of a sentence, and one more column for its end.
        """
        legal = np.ones((len(self) + 1, len(self) + 1), dtype=bool)
        continues = np.pad(self.continues, (0, 1))
        if self.scheme in ("bio", "bioes", "bilou"):
            legal &= continues | ~np.append(self._prefixed("I-", "E-", "L-"), False)
        if self.scheme in ("bioes", "bilou"):
            legal &= continues | ~np.append(self._prefixed("B-", "I-"), False)[:, None]
        if self.scheme == "iob1":
            same_type = np.pad(self.type_ids[:, None] == self.type_ids, (0, 1))
            legal &= same_type | ~np.append(self._prefixed("B-"), False)
        return legal

    def encode(self, entities: Spans, offsets: Ints) -> Ints:
        """Each token's label, from the outermost entities of these types. `offsets` is `text.offsets`."""
        spans = entities.with_types(self.types).outermost()
        base = spans.type_ids * len(self._distinct_prefixes) + self.has_outside
        first, inner, last, single = (base + self._distinct_prefixes.index(p) for p in PREFIXES[self.scheme])
        lengths = spans.ends - spans.starts
        opening = np.where(lengths == 1, single, first)
        if self.scheme == "iob1":
            touches = np.zeros(len(spans), dtype=bool)
            touches[1:] = (spans.starts[1:] == spans.ends[:-1]) & (spans.type_ids[1:] == spans.type_ids[:-1])
            opening = np.where(touches & ~np.isin(spans.starts, offsets), opening, inner)
        labels = np.zeros(offsets[-1], dtype=np.int32)
        labels[ranges(spans.starts, spans.ends)] = np.repeat(inner, lengths)
        labels[spans.ends - 1] = last
        labels[spans.starts] = opening
        return labels

    def decode(self, labels: Ints, offsets: Ints) -> Spans:
        """The entities that any sequence of labels stands for, legal or not. `offsets` is `text.offsets`."""
        carries_on = np.zeros(len(labels) + 1, dtype=bool)
        carries_on[1:-1] = self.continues[labels[:-1], labels[1:]]
        carries_on[offsets] = False
        type_ids = self.type_ids[labels]
        inside = type_ids >= 0
        starts, ends = (inside > carries_on[:-1]).nonzero()[0], (inside > carries_on[1:]).nonzero()[0] + 1
        return Spans(starts, ends, type_ids[starts], self.types)

    @property
    def _distinct_prefixes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(PREFIXES[self.scheme]))

    def _prefixed(self, *prefixes: str) -> Bools:
        return np.array([self.has_outside and name.startswith(prefixes) for name in self.names], dtype=bool)
