"""A vote encoding says what the genes mean, and knows nothing of how they are found."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Protocol

import attrs

from voteens.arrays import Floats, Ints, State, offsets_of, ranges
from voteens.labels import LabelSet
from voteens.spans import Spans


@attrs.frozen(eq=False)
class Ballots:
    """What the members made of one text."""

    members: tuple[Spans, ...]
    """Each member's entities. They do not nest, and their types are numbered as `label_set.types`."""
    offsets: Ints
    """The sentences', as in `Text`."""
    label_set: LabelSet

    @classmethod
    def of(cls, members: Sequence[Spans], offsets: Ints, label_set: LabelSet) -> "Ballots":
        """From entities whose types are numbered in any way."""
        return cls(tuple(member.with_types(label_set.types) for member in members), offsets, label_set)

    def of_members(self, members: Sequence[int]) -> "Ballots":
        return attrs.evolve(self, members=tuple(self.members[index] for index in members))

    def of_sentences(self, sentences: Ints, gold: Spans) -> tuple["Ballots", Spans]:
        """The ballots and the gold entities of some sentences."""
        starts, ends = self.offsets[sentences], self.offsets[sentences + 1]
        positions = ranges(starts, ends)
        *members, gold = (spans.select(positions, int(self.offsets[-1])) for spans in (*self.members, gold))
        return Ballots(tuple(members), offsets_of(ends - starts), self.label_set), gold


@attrs.frozen(eq=False)
class VoteRule:
    """A tuned vote, as it is saved."""

    members: tuple[int, ...]
    """The members that it needs. `Encoding.vote` is given the ballots of these alone."""
    classes: tuple[str, ...]
    weights: Floats
    """`[members, classes]`: how far each is trusted on each class."""
    state: State = attrs.field(factory=dict)
    """Whatever else the encoding needs."""


@attrs.frozen(eq=False)
class VoteSpace:
    """An encoding's genes over some tuning data. The fields shared with `Problem` mean the same here."""

    lower: Floats
    upper: Floats
    count: Callable[[Floats], tuple[Ints, Ints]]
    """`[candidates, genes]` to how many entities each candidate's vote gets right, and how many it proposes."""
    rule: Callable[[Floats], VoteRule]
    binary: bool = False
    starts: Floats | None = None
    loss: Callable[[Floats], tuple[float, Floats]] | None = None


class Encoding(Protocol):
    """An attrs class whose fields are its parameters."""

    has_loss: ClassVar[bool]

    def space(self, ballots: Ballots, gold: Spans) -> VoteSpace:
        """`gold` does not nest, and may have types that no member knows."""

    def vote(self, rule: VoteRule, ballots: Ballots) -> Spans:
        """Entities that do not overlap, with `scores` that rise with the vote's support."""
