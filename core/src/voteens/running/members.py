"""The members of a run, trained or from outside, and their entities on each split."""

from collections.abc import Mapping, Sequence

import attrs

from voteens.base.arrays import Ints
from voteens.corpus.labels import LabelSet
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text
from voteens.interfaces.ballots import Ballots
from voteens.models.contents import SavedFit
from voteens.models.system import MemberOrigin


@attrs.frozen(eq=False)
class Member:
    origin: MemberOrigin
    settings: Mapping[str, object]
    entities: Mapping[str, Spans]
    """By split. On `train` they are out of fold."""
    fit: SavedFit | None = None
    why_unsaved: str = ""
    """A member with neither this nor a fit was run elsewhere."""

    @property
    def name(self) -> str:
        return self.origin.member_name

    @property
    def is_outside(self) -> bool:
        return not (self.fit or self.why_unsaved)


@attrs.frozen(eq=False)
class Members:
    listed: Sequence[Member]
    label_set: LabelSet
    fold_of_sentence: Ints | None = None
    """Of the training set, if the members have entities on it."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(member.name for member in self.listed)

    def cover(self, split: str) -> bool:
        return all(split in member.entities for member in self.listed)

    def ballots(self, split: str, text: Text) -> Ballots:
        return Ballots.of([member.entities[split] for member in self.listed], text.offsets, self.label_set, text)
