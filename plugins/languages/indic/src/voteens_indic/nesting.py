"""The rule that finds the number inside a measure or a time, such as the `two` of `two kilos`."""

from collections.abc import Iterator
from itertools import groupby

import attrs
import numpy as np
import regex

from voteens import Spans, Text

_HOLDERS = ("NEM", "NETI")
_NUMBER_TYPE = "NEN"
# Digits with any ending, or up to three number words that are written as one, as `two-three` and `fivehundred` are.
_NUMBER = r"\d.*|\L<words>(?:-?\L<words>){0,2}\L<endings>"
_JOINERS = str.maketrans("", "", "\u200c\u200d")


@attrs.frozen
class NestedNumbers:
    """Each run of numbers in an `NEM` or `NETI` becomes an `NEN` with its score, unless the run is all of it."""

    words: frozenset[str] = attrs.field(repr=False)
    endings: frozenset[str] = attrs.field(repr=False)
    """What a number word may carry: classifiers, case and ordinal endings."""

    def __call__(self, text: Text, entities: Spans) -> Spans:
        runs = np.array(list(self._runs(text, entities)), dtype=np.int64).reshape(-1, 3)
        if not len(runs):
            return entities
        holders, starts, ends = runs.T
        numbers = Spans(starts, ends, np.zeros_like(starts), (_NUMBER_TYPE,), entities.scores[holders])
        return Spans.join([entities, numbers])

    def _runs(self, text: Text, entities: Spans) -> Iterator[tuple[int, int, int]]:
        """Each number as its holder's place in `entities`, its start and its end."""
        number = regex.compile(_NUMBER, words=self.words, endings=self.endings | {""})

        def is_number(token: int) -> bool:
            return bool(number.fullmatch(text.words[text.word_ids[token]].translate(_JOINERS)))

        next_starts = [*entities.starts[1:].tolist(), len(text)]
        for index, (kind, start, end) in enumerate(entities):
            # An entity that already holds another is left alone, so that no two can cross.
            if kind in _HOLDERS and next_starts[index] >= end:
                for numeric, tokens in groupby(range(start, end), is_number):
                    if numeric and len(run := list(tokens)) < end - start:
                        yield index, run[0], run[-1] + 1
