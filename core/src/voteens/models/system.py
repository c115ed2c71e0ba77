"""The selected system: how its members' entities become its answer."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from voteens.base.arrays import ranges
from voteens.corpus.alignment import Aligned
from voteens.corpus.labels import LabelSet
from voteens.corpus.nesting import Nesting
from voteens.corpus.scoring import Match
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text
from voteens.interfaces.ballots import Ballots
from voteens.interfaces.language import Language
from voteens.models.confidence import Calibration
from voteens.models.fit import MAIN_OUTPUT
from voteens.voting.candidates import rejected_by, settled, shares
from voteens.voting.curves import Curves
from voteens.voting.member_types import MemberTypes, cast_ballots
from voteens.voting.vote import Vote


class MemberOrigin(NamedTuple):
    """Where a member's entities come from: a variant of a fit, or an outside tagger."""

    name: str
    variant: str = MAIN_OUTPUT

    @property
    def member_name(self) -> str:
        return self.name if self.variant == MAIN_OUTPUT else f"{self.name}.{self.variant}"


@attrs.frozen(eq=False)
class Reserve:
    """What proposes the candidates that a system has no score of its own for."""

    members: Mapping[MemberOrigin, MemberTypes]
    """All whose answers the model has anyway, whether the system hears them or not."""
    leans: tuple[float, ...]
    """A lone fit with no variants gets one for each of these, but only when candidates are wanted."""
    calibration: Calibration


@attrs.frozen(eq=False)
class SelectedSystem:
    name: str
    label_set: LabelSet
    origins: tuple[MemberOrigin, ...]
    member_types: tuple[MemberTypes, ...]
    """How the types of each of those members are mapped."""
    vote: Vote | None
    """The selected vote, or None if a single member was selected."""
    calibration: Calibration | None
    """Turns the system's scores into chances. None if there was no tuning data."""
    reserve: Reserve | None = attrs.field(default=None, kw_only=True)
    curves: Curves | None = attrs.field(default=None, kw_only=True)

    @cached_property
    def thresholds(self) -> dict[str, float]:
        """By type, the chance that a candidate needs in the usual answer, if the vote has one threshold."""
        least = self.vote.rule.state.get("threshold") if self.vote and self.vote.has_candidates else None
        if not (self.calibration and self.label_set.has_outside and isinstance(least, float)):
            return {}
        chances = self.calibration.apply(Spans.from_scored((name, 0, 1, least) for name in self.label_set.types))
        return dict(zip(self.label_set.types, chances.scores.round(4).tolist(), strict=True))

    nesting: Nesting | None = attrs.field(default=None, kw_only=True)

    @property
    def match(self) -> Match:
        """What it was selected by."""
        return "nested" if self.nesting else "maximal"

    def unknown_types(self, member: str, entities: Spans) -> list[str]:
        """The types that an outside member gives now and did not give in tuning, if the system uses that member."""
        for origin, types in zip(self.origins, self.member_types, strict=True):
            if origin.name == member:
                known = {*self.label_set.types, *types.renames}
                return [kind for kind in entities.type_counts() if kind not in known]
        return []

    def decide(self, answers: Mapping[MemberOrigin, Aligned], text: Text) -> Spans:
        """The answer, with confidences as its scores."""
        ballots = self._ballots(answers, self.origins, self.member_types, text)
        entities = self.vote.apply(ballots) if self.vote else settled(ballots.members[0], self.nesting)
        return self.calibration.apply(entities) if self.calibration else entities

    def candidates(self, answers: Mapping[MemberOrigin, Aligned], text: Text, kept: Spans) -> Spans:
        """All that was proposed, with chances as its scores. `kept` is what `decide` gave."""
        ballots = self._ballots(answers, self.origins, self.member_types, text)
        weighed = None
        if self.vote and self.vote.has_candidates and self.calibration:
            weighed = kept = self.calibration.apply(self.vote.candidates(ballots))
        if reserve := self.reserve:
            outputs = self._ballots(answers, reserve.members, list(reserve.members.values()), text).members
            return Spans.join([kept, reserve.calibration.apply(rejected_by(kept, outputs))])
        if weighed is not None:
            return weighed
        # A fit's other variants cost nothing, and show doubt even where one member was selected.
        names, types = {origin.name for origin in self.origins}, self.label_set.types
        unheard = [each for origin, each in answers.items() if origin.name in names and origin not in self.origins]
        proposed = shares((*ballots.members, *(each.entities.with_types(types) for each in unheard)))
        if not self.calibration:
            return proposed
        rejected = proposed[~proposed.found_in(kept)]
        return Spans.join([kept, attrs.evolve(rejected, scores=rejected.scores / 2)])

    def _ballots(
        self,
        answers: Mapping[MemberOrigin, Aligned],
        of: Iterable[MemberOrigin],
        types: Sequence[MemberTypes],
        text: Text,
    ) -> Ballots:
        return cast_ballots([answers[origin] for origin in of], types, self.label_set, text, self.nesting)


def apply_rules(language: Language, rules: Sequence[str], text: Text, entities: Spans) -> Spans:
    """An entity that a rule adds is as sure as the one that it lies in. If it lies in none, the rule's score stands."""
    if not rules:
        return entities
    token_scores = np.full(len(text), -np.inf)
    token_scores[ranges(entities.starts, entities.ends)] = np.repeat(entities.scores, entities.ends - entities.starts)
    given = entities
    for rule in rules:
        entities = language.rules[rule](text, entities).in_order()
    held = entities.scored_by_tokens(token_scores).scores
    if given.nests:  # A token has the score of its innermost entity, which is not that of the ones round it.
        held[entities.found_in(given)] = -np.inf
    return attrs.evolve(entities, scores=np.where(held == -np.inf, entities.scores, held))
