"""doccano's editor counts UTF-16 units, and scripts that write its form count code points. A file may be either."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable

import attrs

from voteens import Document, Mention, Source

UTF_16, CODE_POINTS = "utf-16", "code-points"
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")
_TWO_SYLLABLES = re.compile("[가-힣]{2}")
# Annotators slip now and then, so a few records may speak for the wrong unit.
_LEAST_ODDS = 4


def in_units(document: Document) -> Document:
    """With offsets that count UTF-16 units."""
    wide = [found.start() for found in _TWO_UNITS.finditer(document.text)]
    return _shifted(document, wide, 1)


def from_units(document: Document) -> Document:
    """With offsets that count code points."""
    wide = [found.start() + before for before, found in enumerate(_TWO_UNITS.finditer(document.text))]
    return _shifted(document, wide, -1)


def _shifted(document: Document, wide: list[int], step: int) -> Document:
    def shifted(offset: int) -> int:
        return offset + step * bisect_left(wide, offset)

    if not wide:
        return document
    entities = (attrs.evolve(each, start=shifted(each.start), end=shifted(each.end)) for each in document.entities)
    return attrs.evolve(document, entities=tuple(entities))


def depends_on_unit(document: Document) -> bool:
    """False also for values of the wrong kind, which core refuses."""
    if not isinstance(document.text, str) or not _TWO_UNITS.search(document.text):
        return False
    return all(type(each.start) is type(each.end) is int for each in document.entities) and (
        from_units(document) != document
    )


def proven_unit(source: Source, documents: Iterable[Document], is_export: bool) -> str:
    """From all the documents that depend on it. An export of doccano's own counts UTF-16 units, unless they deny it."""
    listed = list(documents)
    faults = [(_faults(each, each), _faults(from_units(each), each)) for each in listed]
    for kind in range(3):
        votes = Counter(CODE_POINTS if a[kind] < b[kind] else UTF_16 for a, b in faults if a[kind] != b[kind])
        for unit, other in ((CODE_POINTS, UTF_16), (UTF_16, CODE_POINTS)):
            if votes[unit] and votes[unit] >= _LEAST_ODDS * votes[other]:
                if unit == UTF_16 and not is_export:
                    fault = "offsets after an emoji fit their text only as UTF-16 units, which doccano's editor counts"
                    source.repair(listed[0].line, fault, "they are read so, as with --offset-unit utf-16")
                return unit
        if votes:
            break
    if is_export and not votes:
        return UTF_16
    document = listed[0]
    pairs = zip(document.entities, from_units(document).entities, strict=True)
    points, units = (document.text[each.start : each.end][:60] for each in next(x for x in pairs if x[0] != x[1]))
    raise source.error(
        document.line,
        f"an entity is {units!r} if offsets count UTF-16 units, as doccano's editor does, and {points!r} if they count "
        "code points, as Python does. Say which: --offset-unit utf-16 or code-points (data.offset_unit).",
    )


def _faults(reading: Document, given: Document) -> tuple[int, int, int]:
    """The surest signs first: entities that cannot be, that miss their stated text, and that are not whole words."""
    text, entities = reading.text, reading.entities
    cuts_a_character = reading is not given and in_units(reading) != given
    return (
        cuts_a_character + sum(not 0 <= each.start < each.end <= len(text) for each in entities),
        sum(bool(each.text) and each.text != text[each.start : each.end] for each in entities),
        sum(not _is_whole(text, each) for each in entities),
    )


def _is_whole(text: str, mention: Mention) -> bool:
    whole = Document(text, (Mention("", mention.start, mention.end),)).with_whole_words().entities
    follows_a_syllable = mention.start > 0 and _TWO_SYLLABLES.match(text, mention.start - 1)
    return [(each.start, each.end) for each in whole] == [(mention.start, mention.end)] and not follows_a_syllable
