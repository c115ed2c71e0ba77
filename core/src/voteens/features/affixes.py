"""The columns of all a model's prefixes and suffixes in one pass, with no piece cut out of a word."""

from collections.abc import Sequence
from itertools import chain, count
from typing import Self

import attrs
import numpy as np

from voteens.base.arrays import Ints
from voteens.features.coding import Vocabulary
from voteens.features.paper import UNDEFINED, Affix, are_letters
from voteens.features.substrings import Trie


@attrs.frozen(eq=False)
class AffixTable:
    trie: Trie
    cuts: Ints
    answers: Ints

    @classmethod
    def of(cls, affixes: Sequence[tuple[Affix, Vocabulary]]) -> Self:
        patterns = dict.fromkeys(chain([UNDEFINED], *(vocabulary.values for _, vocabulary in affixes)))
        pattern_of = dict(zip(patterns, count(1)))
        answers = np.full((len(affixes), len(patterns) + 2), -1, dtype=np.int32)
        for row, (_, vocabulary) in zip(answers, affixes, strict=True):
            row[list(map(pattern_of.__getitem__, vocabulary.values))] = np.arange(1, vocabulary.width)
        answers[:, -1] = answers[:, pattern_of[UNDEFINED]]
        cuts = np.array([-affix.length if affix.at_end else affix.length for affix, _ in affixes], dtype=np.int64)
        return cls(Trie.of(list(patterns)), cuts, answers)

    def columns(self, words: Sequence[str]) -> Ints:
        """`[affixes, words]`, with -1 for an unseen value."""
        return self.trie.at_ends(words, are_letters(words), self.cuts, self.answers)
