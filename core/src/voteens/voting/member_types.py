"""From the type names of a tagger that was made elsewhere to the gold data's."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from voteens.base.arrays import Ints
from voteens.corpus.alignment import Aligned
from voteens.corpus.labels import LabelSet
from voteens.corpus.nesting import Nesting
from voteens.corpus.spans import OUTSIDE, Spans
from voteens.corpus.text import Text, has_words
from voteens.corpus.type_map import TypeMap
from voteens.interfaces.ballots import Ballots

_LEAST_HITS = 2
_LEAST_SHARE = 0.05


@attrs.frozen
class MemberTypes:
    """The two maps that one member's entities go through."""

    given: TypeMap = attrs.field(factory=TypeMap)
    """The user's mapping. It comes first, and no vote may learn otherwise."""
    learned: TypeMap = attrs.field(factory=lambda: TypeMap(tagset={}))
    """The mapping that was learned for the remaining names that the gold data lacks."""

    @cached_property
    def pinned(self) -> frozenset[str]:
        return frozenset(self.given.renames.values()) - {OUTSIDE}

    @property
    def renames(self) -> dict[str, str]:
        """Every name that either map lists, and what it becomes."""
        return {**(self.learned.tagset or {}), **self.given.renames}

    def as_given(self, answer: Aligned, nesting: Nesting | None = None) -> Spans:
        """Under the user's names. With no nesting, the outermost alone."""
        entities = self.given.rename(answer.entities) if self.given.renames else answer.entities
        return entities if answer.is_flat or nesting else entities.outermost()

    def as_learned(self, as_given: Spans, label_set: LabelSet) -> Spans:
        """The same entities under the gold data's names."""
        if as_given.types == label_set.types:
            return as_given.with_types(label_set.types)
        strange = [name for name in as_given.types if name not in label_set.types]
        return as_given.with_types(label_set.types, {name: self.learned.new_type(name) for name in strange})


def learn_type_map(entities: Spans, gold: Spans, label_set: LabelSet) -> TypeMap:
    """Each strange name becomes the type that its entities most often are.

    It is dropped if that may be chance, or if keeping them would lower F1.
    """
    counts, by_case = entities.type_counts(), {name.casefold(): name for name in label_set.types}
    if not (strange := [name for name in counts if name not in label_set.types]):
        return TypeMap(tagset={})
    hits = {name: _hits(entities.with_types([name]), gold, label_set.types) for name in strange}
    likeliest = {name: label_set.types[hits[name].argmax()] for name in strange if hits[name].any()}
    if not label_set.has_outside:  # Every token needs a label.
        return TypeMap(tagset=likeliest, others=max(label_set.types, key=lambda name: gold.type_counts().get(name, 0)))
    learned = {name: by_case.get(name.casefold(), OUTSIDE) for name in strange}
    known = entities.with_types(label_set.types, learned)
    right, proposed = int(known.found_in(gold).sum()), len(known)
    for name in sorted(likeliest, key=lambda name: -hits[name].max() / counts[name]):
        most = int(hits[name].max())
        is_chance = most < min(_LEAST_HITS, counts[name]) or most < _LEAST_SHARE * counts[name]
        if learned[name] == OUTSIDE and not is_chance and most / counts[name] > right / max(proposed + len(gold), 1):
            learned[name] = likeliest[name]
            right, proposed = right + most, proposed + counts[name]
    return TypeMap(tagset=learned)


def _hits(entities: Spans, gold: Spans, types: Sequence[str]) -> Ints:
    """How many gold entities of each type have the extent of one of these."""
    gold = gold.with_types(types)
    untyped = attrs.evolve(gold, type_ids=np.zeros_like(gold.type_ids), types=entities.types)
    return np.bincount(gold.type_ids[untyped.found_in(entities)], minlength=len(types))


def cast_ballots(
    answers: Sequence[Aligned],
    types: Sequence[MemberTypes],
    label_set: LabelSet,
    text: Text,
    nesting: Nesting | None = None,
) -> Ballots:
    as_given = tuple([each.as_given(answer, nesting) for answer, each in zip(answers, types, strict=True)])
    abstained = None
    if any(answer.abstained is not None for answer in answers):
        nowhere = np.zeros(len(text), dtype=bool)
        abstained = np.stack([nowhere if answer.abstained is None else answer.abstained for answer in answers])
    pinned = tuple([each.pinned for each in types])
    members = tuple([each.as_learned(entities, label_set) for entities, each in zip(as_given, types, strict=True)])
    words = text if has_words(text) else None
    return Ballots(
        members, text.offsets, label_set, words, own=as_given, pinned=pinned, abstained=abstained, nesting=nesting
    )


def renamed(ballots: Ballots, types: Sequence[MemberTypes]) -> Ballots:
    """The ballots, with each member's entities mapped afresh by what has been learned."""
    pairs = zip(ballots.own, types, strict=True)
    return attrs.evolve(ballots, members=tuple(each.as_learned(given, ballots.label_set) for given, each in pairs))
