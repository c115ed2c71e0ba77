"""The rule that finds dates and their parts. It is not the hybrid paper's."""

from collections.abc import Iterator
from itertools import pairwise
from typing import ClassVar

import attrs
import numpy as np
import regex

from voteens import Spans, Text

_TIME, _NUMBER = "NETI", "NEN"
_SCORE = 0.5
"""The confidence of a date that lies in no predicted entity. It is not calibrated."""
_INVISIBLE = str.maketrans("", "", "\u200c\u200d\u0601")
# A token is a Weekday, Month, Day, Year, Term such as "year", or comma. Small letters stand for doubtful names.
_CALENDAR = r"(?:YT{0,2},?)?(?:DT?,?[Mm]T?|[Mm]T?DT{0,2})(?:,?YT{0,2})?|YT{0,2}[Mm]T?|[Mm]T?,?YT{0,2}|MT?|YT{0,2}"
_DATE = regex.compile(rf"[Ww],?(?:{_CALENDAR})|(?:{_CALENDAR})(?:,?[Ww])?|W")
_PART_TYPES = dict.fromkeys("WwMmY", _TIME) | {"D": _NUMBER}


@attrs.frozen
class Dates:
    """A date is an `NETI`. So are its weekday, month and year, nested in it, and its day is an `NEN`."""

    types: ClassVar[tuple[str, ...]] = _TIME, _NUMBER

    months: frozenset[str] = attrs.field(repr=False)
    weekdays: frozenset[str] = attrs.field(repr=False)
    doubtful: frozenset[str] = attrs.field(repr=False)
    """Months and weekdays that are common words too, and count only in a longer date."""
    terms: frozenset[str] = attrs.field(repr=False)
    """Words such as "year" and "date", which belong to the part that they follow."""
    endings: frozenset[str] = attrs.field(repr=False)

    def __call__(self, text: Text, entities: Spans) -> Spans:
        kind_of = [self._kind(word.translate(_INVISIBLE)) for word in text.words]
        kinds = "".join([kind_of[word] for word in text.word_ids.tolist()])
        new = []
        for first, last in pairwise(text.offsets.tolist()):
            if dates := [date.span() for date in _DATE.finditer(kinds, first, last)]:
                old = set(entities[np.arange(*np.searchsorted(entities.starts, [first, last]))])
                found = (each for start, end in dates for each in _with_parts(kinds, start, end, old))
                new += [(*each, _SCORE) for each in found if each not in old and not _crosses(*each[1:], old)]
        return Spans.join([entities, Spans.from_scored(new)]) if new else entities

    def _kind(self, word: str) -> str:
        for stem in (word, *(word.removesuffix(ending) for ending in self.endings if word.endswith(ending))):
            if stem in self.months or stem in self.weekdays:
                kind = "M" if stem in self.months else "W"
                return kind.lower() if stem in self.doubtful else kind
            if stem in self.terms:
                return "T"
            if stem.isdecimal() and len(stem) <= 2 and 1 <= int(stem) <= 31:
                return "D"
            if stem.isdecimal() and len(stem) == 4 and 1500 <= int(stem) < 2100:
                return "Y"
        return "," if word in (",", "،") else " "


def _with_parts(kinds: str, start: int, end: int, old: set[tuple[str, int, int]]) -> Iterator[tuple[str, int, int]]:
    # A bare number in a longer entity, such as a measure, need not be a year.
    if kinds[start:end] == "Y" and any(a <= start < b and b - a > 1 and kind != _TIME for kind, a, b in old):
        return
    yield _TIME, start, end
    if end - start > 1:
        yield from ((_PART_TYPES[kinds[at]], at, at + 1) for at in range(start, end) if kinds[at] in _PART_TYPES)


def _crosses(start: int, end: int, old: set[tuple[str, int, int]]) -> bool:
    return any(a < start < b < end or start < a < end < b for _, a, b in old)
