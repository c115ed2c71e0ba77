"""The selected system: how its members' entities become its answer."""

from collections.abc import Mapping, Sequence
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
from voteens.interfaces.language import Language
from voteens.models.confidence import Calibration
from voteens.models.fit import MAIN_OUTPUT
from voteens.voting.candidates import settled, shares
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
class SelectedSystem:
    name: str
    label_set: LabelSet
    origins: tuple[MemberOrigin, ...]
    member_types: tuple[MemberTypes, ...]
    """How the types of each of those members are mapped."""
    vote: Vote | None
    """None when one member was selected."""
    calibration: Calibration | None
    """None when there was no tuning data."""
    nesting: Nesting | None = attrs.field(default=None, kw_only=True)

    @property
    def match(self) -> Match:
        """What it was selected by."""
        return "nested" if self.nesting else "maximal"

    def unknown_types(self, member: str, entities: Spans) -> list[str]:
        """Those of an outside member's that it did not give in tuning, if the system hears it."""
        for origin, types in zip(self.origins, self.member_types, strict=True):
            if origin.name == member:
                known = {*self.label_set.types, *types.renames}
                return [kind for kind in entities.type_counts() if kind not in known]
        return []

    def decide(self, answers: Mapping[MemberOrigin, Aligned], text: Text) -> Spans:
        """The answer, with confidences as its scores."""
        heard = [answers[origin] for origin in self.origins]
        ballots = cast_ballots(heard, self.member_types, self.label_set, text, self.nesting)
        entities = self.vote.apply(ballots) if self.vote else settled(ballots.members[0], self.nesting)
        return self.calibration.apply(entities) if self.calibration else entities

    def candidates(self, answers: Mapping[MemberOrigin, Aligned], text: Text, kept: Spans) -> Spans:
        """All that was proposed, with chances as its scores. `kept` is what `decide` gave."""
        ballots = cast_ballots(
            [answers[origin] for origin in self.origins], self.member_types, self.label_set, text, self.nesting
        )
        if self.vote and self.vote.has_candidates and self.calibration:
            return self.calibration.apply(self.vote.candidates(ballots))
        # A fit's other variants cost nothing, and show doubt even where one member was selected.
        names, types = {origin.name for origin in self.origins}, self.label_set.types
        unheard = [each for origin, each in answers.items() if origin.name in names and origin not in self.origins]
        proposed = shares((*ballots.members, *(each.entities.with_types(types) for each in unheard)))
        if not self.calibration:
            return proposed
        rejected = proposed[~proposed.found_in(kept)]
        return Spans.join([kept, attrs.evolve(rejected, scores=rejected.scores / 2)])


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
