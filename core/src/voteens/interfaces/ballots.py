"""What a vote is given, and what is kept of a tuned one."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from voteens.base.arrays import Bools, Floats, Ints, State, offsets_of, ranges
from voteens.corpus.labels import LabelSet
from voteens.corpus.nesting import Nesting
from voteens.corpus.scoring import Match
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text
from voteens.interfaces.results import FrontPoint, Step


@attrs.frozen(eq=False)
class Ballots:
    """What the members made of one text."""

    members: tuple[Spans, ...]
    """Each member's entities. Their types are numbered as `label_set.types`. They overlap only if `nesting`."""
    offsets: Ints
    """Where each sentence starts, as in `Text.offsets`."""
    label_set: LabelSet
    text: Text | None = None
    """The text that was tagged. None when the members gave bare labels, as they do to `learn_vote`."""
    own: tuple[Spans, ...] = attrs.field(kw_only=True)
    """Each member's entities under its own type names, before `members` mapped each name to one type or dropped it.

    Here and in `members`, `scores` are the member's own, from 0 to 1, and 0 where it gave none.
    """
    pinned: tuple[frozenset[str], ...] = attrs.field(kw_only=True)
    """For each member, the types in `own` that the user mapped it to. These stand for that type and no other."""
    abstained: Bools | None = attrs.field(default=None, kw_only=True)
    """`[members, tokens]`: where a member gave no answer, which is no vote for `O`. None if all answered everywhere."""
    folds: Ints | None = attrs.field(default=None, kw_only=True)
    """In tuning, each sentence's fold, if members were trained on the gold labels of the other folds."""
    nesting: Nesting | None = attrs.field(default=None, kw_only=True)
    """Which entities may nest. Set only if the run is nested and the vote `keeps_nesting`; gold may then nest too."""
    names: tuple[str, ...] = attrs.field(default=(), kw_only=True)
    """The members' names. They are given only while a vote is tuned."""
    labelled: Bools | None = attrs.field(default=None, kw_only=True)
    """Which tokens have gold labels, if only a part of the text does. It is for votes that need no gold labels."""

    @own.default
    def _as_mapped(self) -> tuple[Spans, ...]:
        return self.members

    @pinned.default
    def _none_pinned(self) -> tuple[frozenset[str], ...]:
        return (frozenset(),) * len(self.members)

    @classmethod
    def of(cls, members: Sequence[Spans], offsets: Ints, label_set: LabelSet, text: Text | None = None) -> "Ballots":
        """Make ballots from the members' entities, whose types may be numbered in any way."""
        return cls(tuple(member.with_types(label_set.types) for member in members), offsets, label_set, text)

    @property
    def match(self) -> Match:
        """The match by which a vote over these ballots is scored."""
        return "nested" if self.nesting else "maximal"

    def of_members(self, members: Sequence[int]) -> "Ballots":
        """The ballots of some members, in the order given."""
        if tuple(members) == tuple(range(len(self.members))):
            return self
        return attrs.evolve(
            self,
            members=tuple(self.members[index] for index in members),
            own=tuple(self.own[index] for index in members),
            pinned=tuple(self.pinned[index] for index in members),
            abstained=None if self.abstained is None else self.abstained[list(members)],
            names=self.names and tuple(self.names[index] for index in members),
        )

    def abstained_on(self, entities: Spans) -> Bools:
        """`[entities, members]`: whether the member gave no answer for the entity's first token."""
        if self.abstained is None:
            return np.zeros((len(entities), len(self.members)), dtype=bool)
        return self.abstained[:, entities.starts].T

    def of_sentences(self, sentences: Ints, gold: Spans) -> tuple["Ballots", Spans]:
        """The ballots and the gold entities of some sentences."""
        starts, ends = self.offsets[sentences], self.offsets[sentences + 1]
        positions = ranges(starts, ends)

        def there(spans: Spans) -> Spans:
            return spans.select(positions, int(self.offsets[-1]))

        members = tuple(map(there, self.members))
        ballots = attrs.evolve(
            self,
            members=members,
            offsets=offsets_of(ends - starts),
            text=self.text and self.text.select(sentences),
            own=members if self.own is self.members else tuple(map(there, self.own)),
            abstained=None if self.abstained is None else self.abstained[:, positions],
            folds=None if self.folds is None else self.folds[sentences],
        )
        return ballots, there(gold)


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
    """Warnings to show to the user, a sentence each."""
    mapping: Mapping[int, Mapping[str, Mapping[str, float]]] = attrs.field(factory=dict, kw_only=True)
    """What it learned of type names: by a member's place and its own type, the share that is each of the gold types."""
    front: tuple[FrontPoint, ...] = attrs.field(default=(), kw_only=True)
    """The solutions that a search for two objectives found."""
    history: tuple[Step, ...] = attrs.field(default=(), kw_only=True)
    """The best scores after each step of the search that found this rule."""
