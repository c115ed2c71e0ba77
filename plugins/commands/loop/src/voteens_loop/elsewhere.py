"""How the words of each entity are labelled in the other places where they stand."""

from collections.abc import Iterator
from itertools import count
from typing import Self

import attrs
import numpy as np

from voteens import Floats, Ints, Spans, Text

NO_TYPE = -1


@attrs.frozen(eq=False)
class Uses:
    """Each place where the words of some entity stand, as one whole entity or outside all entities."""

    places: Spans
    """Where the words stand, in order. A place outside all entities has `NO_TYPE`."""
    names: Ints
    """A number for each place, which is the same for the same words."""
    tallies: Ints
    """`[names, types + 1]`: how many places have each label, the last being none."""
    examples: Ints
    """`[names, types + 1]`: where one of the places with each label starts."""

    @classmethod
    def of(cls, text: Text, entities: Spans) -> Self:
        """The entities must not overlap."""
        found = np.hstack([np.zeros((4, 0), dtype=np.int64), *_places(text, entities)])
        starts, ends, names, labels = found[:, np.lexsort((found[1], found[0]))]
        names = np.unique(names, return_inverse=True)[1]
        tallies, examples = np.zeros((2, names.max(initial=0) + 1, len(entities.types) + 1), dtype=np.int64)
        np.add.at(tallies, (names, labels), 1)
        examples[names, labels] = starts
        return cls(Spans(starts, ends, labels, entities.types), names, tallies, examples)

    def dissent(self) -> Floats:
        """For each place, the share of all the places of its words that have another label."""
        return np.asarray(1 - self.tallies[self.names, self.places.type_ids] / self.tallies.sum(axis=1)[self.names])

    def usual(self) -> Spans:
        """Each place with the type that its words most often have, unless its own label is as common elsewhere."""
        commonest = self.tallies[:, :-1].argmax(axis=1)[self.names] if len(self.names) else self.names
        is_odd = self.tallies[self.names, commonest] >= self.tallies[self.names, self.places.type_ids]
        return attrs.evolve(self.places, type_ids=commonest)[is_odd & (commonest != self.places.type_ids)]

    def counts(self, changes: Spans) -> tuple[Ints, Ints, Ints]:
        """How often the words of each have its label, and elsewhere their present one; and where they have its."""
        if not len(self.names):
            return (none := np.zeros(len(changes), dtype=np.int64)), none, none
        known, asked = (each.starts.astype(np.int64) * 2**31 + each.ends for each in (self.places, changes))
        at = np.searchsorted(known, asked).clip(max=len(known) - 1)
        names, present = self.names[at], self.places.type_ids[at]
        is_use = (known[at] == asked) & (present != changes.type_ids)
        for_it, against = self.tallies[names, changes.type_ids], self.tallies[names, present] - 1
        return for_it * is_use, against * is_use, self.examples[names, changes.type_ids]


def _places(text: Text, entities: Spans) -> Iterator[Ints]:
    """`[start, end, name, label]` for each length in turn, growing only what still opens an entity's words."""
    length_at, label_at = np.zeros(len(text), dtype=np.int64), np.full(len(text), NO_TYPE)
    length_at[entities.starts], label_at[entities.starts] = entities.ends - entities.starts, entities.type_ids
    steps = np.bincount(entities.starts, minlength=len(text) + 1) - np.bincount(entities.ends, minlength=len(text) + 1)
    labelled_before = np.concatenate([[0], np.cumsum(np.cumsum(steps)[:-1] > 0)])
    starts, phrases = np.arange(len(text)), np.zeros(len(text), dtype=np.int64)
    for length in count(1):
        fits = starts + length <= text.offsets[text.sentence_ids[starts] + 1]
        if not len(starts := starts[fits]):
            return
        words = text.word_ids[starts + length - 1].astype(np.int64)
        phrases = words if length == 1 else np.unique(phrases[fits] * len(text.words) + words, return_inverse=True)[1]
        is_whole, is_bare = length_at[starts] == length, labelled_before[starts + length] == labelled_before[starts]
        is_use = np.isin(phrases, phrases[is_whole]) & (is_whole | is_bare)
        used = starts[is_use]
        yield np.stack([used, used + length, phrases[is_use] + length * len(text), label_at[used]])
        grows = np.isin(phrases, phrases[length_at[starts] > length])
        starts, phrases = starts[grows], phrases[grows]
