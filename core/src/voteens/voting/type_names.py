"""From the type names of a tagger that was made elsewhere to the gold data's."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Self

import attrs
import numpy as np

from voteens.corpus.alignment import Aligned
from voteens.corpus.labels import LabelSet
from voteens.corpus.spans import OUTSIDE, Spans
from voteens.corpus.text import NO_WORD, Text
from voteens.interfaces.ballots import Ballots

_ANY_OTHER = ""


@attrs.frozen
class TypeNames:
    """One member's. A name that neither mapping has stays as it is, and `O` drops a type."""

    given: Mapping[str, str] = attrs.field(factory=dict)
    """By the user. It comes first, and no vote may learn otherwise."""
    learned: Mapping[str, str] = attrs.field(factory=dict)
    """For the names that are left and that the gold data lacks."""

    @cached_property
    def pinned(self) -> frozenset[str]:
        return frozenset(self.given.values()) - {OUTSIDE}

    def own(self, entities: Spans) -> Spans:
        if not self.given:
            return entities.outermost()
        kept = {self.given.get(name, name) for name in entities.types if self.given.get(name) != OUTSIDE}
        return entities.with_types(sorted(kept), self.given).outermost()

    def mapped(self, own: Spans, label_set: LabelSet) -> Spans:
        if own.types == label_set.types:
            return own.with_types(own.types)
        fallback = self.learned.get(_ANY_OTHER, OUTSIDE)
        return own.with_types(
            label_set.types,
            {name: self.learned.get(name, fallback) for name in own.types if name not in label_set.types},
        )

    def learn(self, own: Spans, gold: Spans, label_set: LabelSet) -> Self:
        """Each strange name becomes the type that its entities most often are, unless keeping them would lower F1."""
        strange = [name for name in own.type_counts() if name not in label_set.types]
        if not strange:
            return attrs.evolve(self, learned={})
        hits = {name: _hits(own.with_types([name]), gold, label_set.types) for name in strange}
        counts, by_case = own.type_counts(), {name.casefold(): name for name in label_set.types}
        learned = {name: by_case.get(name.casefold(), OUTSIDE) for name in strange}
        if not label_set.has_outside:  # Every token needs a label.
            commonest = max(label_set.types, key=lambda name: gold.type_counts().get(name, 0))
            best = {name: label_set.types[hits[name].argmax()] for name in strange if hits[name].any()}
            return attrs.evolve(self, learned={_ANY_OTHER: commonest} | best)
        known = own.with_types(label_set.types, learned)
        right, proposed = int(known.found_in(gold).sum()), len(known)
        for name in sorted(strange, key=lambda name: -hits[name].max(initial=0) / counts[name]):
            most = int(hits[name].max(initial=0))
            if learned[name] == OUTSIDE and most / counts[name] > right / max(proposed + len(gold), 1):
                learned[name] = label_set.types[hits[name].argmax()]
                right, proposed = right + most, proposed + counts[name]
        return attrs.evolve(self, learned=learned)

    def shown(self) -> dict[str, str]:
        """The names that change."""
        return {old: new for old, new in {**self.learned, **self.given}.items() if old not in (new, _ANY_OTHER)}


def _hits(entities: Spans, gold: Spans, types: Sequence[str]) -> np.ndarray[tuple[int], np.dtype[np.int64]]:
    """How many gold entities of each type have the extent of one of these."""
    gold = gold.with_types(types)
    untyped = attrs.evolve(gold, type_ids=np.zeros_like(gold.type_ids), types=entities.types)
    return np.bincount(gold.type_ids[untyped.found_in(entities)], minlength=len(types))


def cast_ballots(answers: Sequence[Aligned], names: Sequence[TypeNames], label_set: LabelSet, text: Text) -> Ballots:
    own = tuple(each.own(answer.entities) for answer, each in zip(answers, names, strict=True))
    abstained = None
    if any(answer.abstained is not None for answer in answers):
        nowhere = np.zeros(len(text), dtype=bool)
        abstained = np.stack([nowhere if answer.abstained is None else answer.abstained for answer in answers])
    pinned = tuple([each.pinned for each in names])
    members = tuple([each.mapped(entities, label_set) for entities, each in zip(own, names, strict=True)])
    words = text if any(map(NO_WORD.__ne__, text.tokens)) else None
    return Ballots(members, text.offsets, label_set, words, own=own, pinned=pinned, abstained=abstained)


def renamed(ballots: Ballots, names: Sequence[TypeNames]) -> Ballots:
    pairs = zip(ballots.own, names, strict=True)
    return attrs.evolve(ballots, members=tuple(each.mapped(own, ballots.label_set) for own, each in pairs))
