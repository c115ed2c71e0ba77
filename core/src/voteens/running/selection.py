"""Selecting one system from the members and the tuned votes. Only tuning data comes in here."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import attrs
import numpy as np

from voteens.base.arrays import Ints
from voteens.base.errors import VoteensError, nearest_hint
from voteens.base.seeds import generator
from voteens.corpus.scoring import Match, Score, counted, score
from voteens.corpus.significance import paired_bootstrap
from voteens.corpus.silence import Silence
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text
from voteens.interfaces.ballots import Ballots
from voteens.models.confidence import Calibration
from voteens.models.system import SelectedSystem
from voteens.running.members import Member, Members
from voteens.running.tuning import TunedVote
from voteens.running.tuning_data import TuningData
from voteens.voting.candidates import settled
from voteens.voting.member_types import cast_ballots

_CLEAR_P_VALUE = 0.01


@attrs.frozen(eq=False)
class Selection:
    members: Members
    data: TuningData
    votes: Mapping[str, TunedVote]
    asked_for: str | None = None
    """The system that the user wants selected, whatever its score."""

    def __attrs_post_init__(self) -> None:
        if self.asked_for and self.asked_for not in (names := [*self.members.names, *self.votes]):
            raise VoteensError(f"tuning.select: there is no '{self.asked_for}'. {nearest_hint(self.asked_for, names)}")

    @property
    def is_cross_validated(self) -> bool:
        return self.data.part_of_sentence is not None

    @property
    def match(self) -> Match:
        return self.data.ballots.match

    def ballots(self, split: str, text: Text) -> Ballots:
        answers = [member.answers[split] for member in self.members.listed]
        return cast_ballots(answers, self.data.member_types, self.members.label_set, text, self.data.ballots.nesting)

    def predict(self, ballots: Ballots) -> dict[str, Spans]:
        """Every system's entities, from the first repeat."""
        by_vote = {name: tuned.vote.apply(ballots) for name, tuned in self.votes.items()}
        return self._alone(ballots.members) | by_vote

    def heard_by(self, name: str) -> tuple[int, ...]:
        """The places of the members that a system hears."""
        return self.votes[name].vote.rule.members if name in self.votes else (self.members.names.index(name),)

    def silence(self, heard: Sequence[int], ballots: Ballots, owners: Ints | None = None) -> Silence:
        """That of a system which hears these members. Without `owners`, each sentence stands for a document."""
        if ballots.abstained is None:
            return Silence()
        if owners is None:
            owners = np.repeat(np.arange(len(ballots.offsets) - 1), np.diff(ballots.offsets))
        gaps, members = dict(zip(self.members.names, ballots.abstained, strict=True)), self.members.listed
        read = {name: gaps[name] for at in heard for name in members[at].reads}
        read |= {each.name: gaps[each.name] for each in members if each.kept_types}
        return Silence(owners, {members[at].name: gaps[members[at].name] for at in heard}, read)

    def _alone(self, members: Sequence[Spans]) -> dict[str, Spans]:
        pairs = zip(self.members.names, members, strict=True)
        return {name: settled(entities, self.data.ballots.nesting) for name, entities in pairs}

    def with_rivals(self, found: Mapping[str, Spans], split: str | None = None) -> dict[str, Spans]:
        """With the overlapping entities that a ballot leaves out, which count against an output from elsewhere.

        `found` is of one split, or with none, of the tuning data.
        """
        shifts = {split: 0} if split else {s: self.data.text.offsets[at] for s, at in self.data.first_sentences.items()}
        whole = dict(found)
        for member, types in zip(self.members.listed, self.data.member_types, strict=True):
            if member.is_outside and any(member.answers[each].entities.nests for each in shifts):
                given = types.given.rename(Spans.join([member.answers[s].entities for s in shifts], shifts.values()))
                claimed = given.distinct() if self.match == "nested" else given.claims()
                if len(claimed) > len(settled(counted(given, self.match), self.data.ballots.nesting)):
                    whole[member.name] = types.as_learned(claimed, self.members.label_set)
        return whole

    @cached_property
    def in_sample(self) -> dict[str, Spans]:
        return self.with_rivals(self.predict(self.data.ballots))

    @cached_property
    def deciding(self) -> Mapping[str, Spans]:
        """The entities that the selection rests on: all held out, or all in-sample, never a mix."""
        held_out = {name: tuned.out_of_part for name, tuned in self.votes.items() if tuned.out_of_part is not None}
        return self.in_sample | self.with_rivals(self._alone(self.data.members_out_of_part())) | held_out

    @cached_property
    def scores(self) -> dict[str, Score]:
        """An abstention counts as a miss here, or a member that answers only what is easy would be selected."""
        return {name: score(self.data.gold, entities, self.match) for name, entities in self.deciding.items()}

    @property
    def best_member(self) -> str:
        return max(self.members.names, key=lambda name: self.scores[name].f1)

    @property
    def leader(self) -> str:
        """The system with the highest score. A vote has to beat the best member, not just equal it."""
        return max((self.best_member, *self.votes), key=lambda name: self.scores[name].f1)

    @cached_property
    def selected(self) -> str:
        """The highest of many noisy scores is often luck, so only a clear lead displaces a preferred vote."""
        preferred = [name for name, each in self.votes.items() if getattr(each.spec.combiner, "is_preferred", False)]
        if self.asked_for or not preferred or self.leader in preferred or self.scores[self.leader].f1 == 100:
            return self.asked_for or self.leader
        vote, data = max(preferred, key=lambda name: self.scores[name].f1), self.data
        ahead, behind = ((name, self.deciding[name]) for name in (self.leader, vote))
        lead = paired_bootstrap(data.gold, data.text, ahead, behind, generator(data.seed), self.match)
        return self.leader if (lead.p_value or 1) < _CLEAR_P_VALUE else vote

    @cached_property
    def system(self) -> SelectedSystem:
        """The selected system on its own, with only the members that it needs."""
        name, label_set, gold = self.selected, self.data.ballots.label_set, self.data.gold
        vote = self.votes[name].vote if name in self.votes else None
        needed = self.heard_by(name)
        calibration: Calibration | None
        if len(gold):
            calibration = Calibration.fit(self.deciding[name], gold, label_set.types)
        else:  # A vote that needs no gold labels gives chances of its own.
            calibration = Calibration.unchanged(label_set.types) if vote else None
        if vote:
            vote = attrs.evolve(vote, rule=attrs.evolve(vote.rule, members=tuple(range(len(needed)))))
        origins = tuple(self.members.listed[index].origin for index in needed)
        member_types = tuple(self.data.member_types[index] for index in needed)
        return SelectedSystem(
            name, label_set, origins, member_types, vote, calibration, nesting=self.data.ballots.nesting
        )

    @property
    def needed(self) -> list[Member]:
        """The members that the selected system hears, and the recognizers that those read or that have a `keep`."""
        heard = [member for member in self.members.listed if member.origin in self.system.origins]
        read = {name for member in heard for name in member.reads}
        return [member for member in self.members.listed if member in heard or member.name in read or member.kept_types]

    @property
    def mapping(self) -> dict[str, dict[str, str]]:
        pairs = zip(self.members.names, self.data.member_types, strict=True)
        changes = {name: {old: new for old, new in each.renames.items() if old != new} for name, each in pairs}
        return {name: changed for name, changed in changes.items() if changed}
