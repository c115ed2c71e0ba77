"""What a vote is given, and what is kept of a tuned one."""

from collections.abc import Sequence

import attrs

from voteens.base.arrays import Floats, Ints, State, offsets_of, ranges
from voteens.corpus.labels import LabelSet
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text
from voteens.interfaces.results import FrontPoint, Step


@attrs.frozen(eq=False)
class Ballots:
    """What the members made of one text."""

    members: tuple[Spans, ...]
    """Each member's entities. They do not nest, and their types are numbered as `label_set.types`."""
    offsets: Ints
    """The sentences', as in `Text`."""
    label_set: LabelSet
    text: Text | None = None
    """None when the members gave bare labels, as they do to `learn_vote`."""

    @classmethod
    def of(cls, members: Sequence[Spans], offsets: Ints, label_set: LabelSet, text: Text | None = None) -> "Ballots":
        """From entities whose types are numbered in any way."""
        return cls(tuple(member.with_types(label_set.types) for member in members), offsets, label_set, text)

    def of_members(self, members: Sequence[int]) -> "Ballots":
        """The ballots of some members, in the order given."""
        return attrs.evolve(self, members=tuple(self.members[index] for index in members))

    def of_sentences(self, sentences: Ints, gold: Spans) -> tuple["Ballots", Spans]:
        """The ballots and the gold entities of some sentences."""
        starts, ends = self.offsets[sentences], self.offsets[sentences + 1]
        positions = ranges(starts, ends)
        *members, gold = (spans.select(positions, int(self.offsets[-1])) for spans in (*self.members, gold))
        text = self.text and self.text.select(sentences)
        return Ballots(tuple(members), offsets_of(ends - starts), self.label_set, text), gold


@attrs.frozen(eq=False)
class VoteRule:
    """A tuned vote. The first four fields are saved in a model, and the rest go to the run's results alone."""

    members: tuple[int, ...]
    """The members that it needs. `vote` is given the ballots of these alone."""
    classes: tuple[str, ...]
    """What the columns of `weights` stand for: types or labels."""
    weights: Floats
    """`[members, classes]`: how far each is trusted on each class."""
    state: State = attrs.field(factory=dict)
    """Whatever else `vote` needs."""
    warnings: tuple[str, ...] = attrs.field(default=(), kw_only=True)
    """For the user, each a sentence."""
    front: tuple[FrontPoint, ...] = attrs.field(default=(), kw_only=True)
    """The solutions that a search for two objectives found."""
    history: tuple[Step, ...] = attrs.field(default=(), kw_only=True)
    """How a search went."""
