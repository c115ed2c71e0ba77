"""The selected system: how its members' entities become its answer."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from voteens.arrays import Ints, ranges
from voteens.interfaces.encoding import Ballots
from voteens.interfaces.language import Language
from voteens.labels import LabelSet
from voteens.member import MAIN_OUTPUT
from voteens.models.confidence import Calibration
from voteens.spans import Spans
from voteens.text import Text
from voteens.voting.vote import Vote


@attrs.frozen
class Source:
    """Where a member's entities come from: a variant of a fit, or an outside tagger."""

    origin: str
    variant: str = MAIN_OUTPUT


@attrs.frozen(eq=False)
class SelectedSystem:
    name: str
    label_set: LabelSet
    sources: tuple[Source, ...]
    vote: Vote | None
    """None when one member was selected."""
    calibration: Calibration | None
    """None when there was no tuning data."""

    def decide(self, outputs: Mapping[str, Mapping[str, Spans]], offsets: Ints) -> Spans:
        """From entities by origin and variant to the answer, with confidences as its scores."""
        ballots = Ballots.of([outputs[each.origin][each.variant] for each in self.sources], offsets, self.label_set)
        entities = self.vote.apply(ballots) if self.vote else ballots.members[0]
        return self.calibration.apply(entities) if self.calibration else entities


def apply_rules(language: Language, rules: Sequence[str], text: Text, entities: Spans) -> Spans:
    """An entity that a rule adds is as sure as the one that it lies in."""
    if not rules:
        return entities
    token_scores = np.zeros(len(text))
    token_scores[ranges(entities.starts, entities.ends)] = np.repeat(entities.scores, entities.ends - entities.starts)
    for rule in rules:
        entities = language.rules[rule](text, entities).in_order()
    return entities.scored_by_tokens(token_scores)
