"""The members of a run, trained, ready-made or from outside, and their answers on each split."""

from collections.abc import Collection, Mapping, Sequence

import attrs

from voteens.base.arrays import Ints
from voteens.corpus.alignment import Aligned
from voteens.corpus.labels import LabelSet
from voteens.corpus.spans import Spans
from voteens.corpus.type_map import TypeMap
from voteens.models.contents import SavedFit
from voteens.models.recognizers import SavedRecognizer, always_kept
from voteens.models.system import MemberOrigin


@attrs.frozen(eq=False)
class Member:
    origin: MemberOrigin
    settings: Mapping[str, object]
    answers: Mapping[str, Aligned]
    """The member's answers by split. A trained member's answers on `train` are out of fold."""
    type_map: TypeMap = attrs.field(factory=TypeMap)
    """The user's names for its types."""
    saved: SavedFit | SavedRecognizer | None = None
    why_unsaved: str = ""
    """A member with neither this nor `saved` was run elsewhere."""
    reads: tuple[str, ...] = ()
    """The recognizers whose answers are among its features."""
    tokens_a_second: float | None = None

    @property
    def name(self) -> str:
        return self.origin.member_name

    @property
    def kept_types(self) -> tuple[str, ...]:
        return self.saved.spec.kept_types if isinstance(self.saved, SavedRecognizer) else ()

    @property
    def is_outside(self) -> bool:
        return not (self.saved or self.why_unsaved)

    @property
    def is_trained(self) -> bool:
        return isinstance(self.saved, SavedFit) or bool(self.why_unsaved)


@attrs.frozen(eq=False)
class Members:
    listed: Sequence[Member]
    label_set: LabelSet
    fold_of_sentence: Ints | None = None
    """The fold of each training sentence, if members were trained without each fold."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(member.name for member in self.listed)

    def cover(self, split: str) -> bool:
        return all(split in member.answers for member in self.listed)

    def kept(self, split: str, types: Collection[str]) -> Spans:
        """What the recognizers' `keep` puts in the answer, of these types alone."""
        ready_made = ((each.saved.spec, each) for each in self.listed if isinstance(each.saved, SavedRecognizer))
        return always_kept((spec.keeping_only(types), each.answers[split]) for spec, each in ready_made)
