"""Entities whose stated text is not at their offsets, because a tool counted something other than code points."""

import unicodedata
from collections.abc import Iterator, Sequence

import attrs
import numpy as np
import regex

from voteens import Floats, Ints, Mention, Source, find_strings, offsets_of, whole_words

_MISPLACED = "an entity's stated text is not at its offsets"
_CLUSTER = regex.compile(r"\X")


def recounted(source: Source, line: int, text: str, mentions: Sequence[Mention]) -> Sequence[Mention]:
    """The mentions by code points, if some other way of counting puts more of them on their stated texts."""
    _check_unstated(source, line, text, mentions)
    misplaced = [each for each in mentions if not each.is_in_place(text)]
    if not misplaced:
        return mentions
    cause, best = min(_other_countings(text, mentions), key=lambda counting: _misses(text, counting[1]))
    if len(left := [each for each in best if not each.is_in_place(text)]) >= len(misplaced):
        best, left = list(mentions), misplaced
    for before, after in zip(mentions, best, strict=True):
        if before != after and after.is_in_place(text):
            source.repair(line, f"{_MISPLACED}, which {cause}", "it is moved to where that text is", before.text)
    return list(_at_nearest_places(source, line, text, best)) if left else best


def _at_nearest_places(source: Source, line: int, text: str, mentions: Sequence[Mention]) -> Iterator[Mention]:
    """Language models make offsets up. But whole words that share one with the stated text are a short form of it."""
    places = find_strings(text, [each.text for each in mentions if not each.is_in_place(text)])
    taken = {(each.start, each.end) for each in mentions}
    for each in mentions:
        if not each.is_in_place(text):
            found = text[each.start : each.end].casefold().split() if _is_whole(text, each) else []
            free = [] if {*found} & {*each.text.casefold().split()} else sorted({*places[each.text]} - taken)
            start, end = min(free, key=lambda place: abs(place[0] - each.start), default=(each.start, each.end))
            remedy = "it is moved to the nearest place of that text" if free else "the offsets are kept"
            source.repair(line, f"{_MISPLACED} (they may be made up, or the text was edited)", remedy, each.text)
            taken.add((start, end))
            each = attrs.evolve(each, start=start, end=end)
        yield each


def _is_whole(text: str, mention: Mention) -> bool:
    return whole_words(text, mention.start, mention.end) == (mention.start, mention.end)


def _misses(text: str, mentions: Sequence[Mention]) -> tuple[int, int]:
    """How many are not in place and, to settle a tie, how many take in white space beside their stated text."""
    found = (text[each.start : each.end] for each in mentions)
    return sum(not each.is_in_place(text) for each in mentions), sum(each != each.strip() for each in found)


def _check_unstated(source: Source, line: int, text: str, mentions: Sequence[Mention]) -> None:
    """With no stated text, whole words are the only sign of another way of counting: enough to warn, not to move."""
    unstated = [each for each in mentions if not each.text and 0 <= each.start < each.end <= len(text)]
    odd = next((x for x in unstated if whole_words(text, x.start, x.end)[0] != x.start), None)
    for name, moved in _other_widths(text, unstated) if odd else ():
        if odd and all(_is_whole(text, each) for each in moved):
            fault = f"entities cut words, and would not if their offsets were taken to {name}"
            source.repair(line, fault, "the offsets are kept", text[odd.start : odd.end])
            return
    if odd and sum(whole_words(text, x.start, x.end)[0] < x.start for x in unstated) > max(len(unstated) / 2, 1):
        fault = "most entities of a document start inside a word, as if their offsets counted tokens"
        source.repair(line, fault, "they are taken to count characters", text[odd.start : odd.end])


def _other_countings(text: str, mentions: Sequence[Mention]) -> Iterator[tuple[str, list[Mention]]]:
    yield from _other_widths(text, mentions)
    yield "include their end", [attrs.evolve(each, end=each.end + 1) for each in mentions]
    shift, cause = (1, "leave out the byte order mark") if text[:1] == "\ufeff" else (-1, "count a byte order mark")
    yield cause, [attrs.evolve(each, start=each.start + shift, end=each.end + shift) for each in mentions]


def _other_widths(text: str, mentions: Sequence[Mention]) -> Iterator[tuple[str, list[Mention]]]:
    codes = np.frombuffer(text.encode("utf-32-le"), dtype="<u4")
    is_feed, is_astral = codes == ord("\n"), codes > 0xFFFF
    ends_a_pair = is_feed & np.append(False, codes[:-1] == ord("\r"))[: len(codes)]
    widths = {
        "count UTF-16 units": 1 + is_astral,
        "count the line end CR LF as one character": 1 - ends_a_pair,
        "count each line end as two characters, CR LF": 1 + (is_feed & ~ends_a_pair),
        "count UTF-8 bytes": 1 + is_astral + (codes > 0x7F) + (codes > 0x7FF),
    }
    for name, width in widths.items():
        if (width != 1).any():
            yield name, _moved(mentions, offsets_of(width))
    for form in ("NFC", "NFD"):
        if not unicodedata.is_normalized(form, text):
            clusters = _CLUSTER.findall(text)
            edges = offsets_of([len(each) for each in clusters])
            counted = offsets_of([len(unicodedata.normalize(form, each)) for each in clusters])
            between_too = np.interp(np.arange(len(text) + 1), edges, counted)
            yield f"count the text in another Unicode form, {form}", _moved(mentions, between_too)


def _moved(mentions: Sequence[Mention], counted: Ints | Floats) -> list[Mention]:
    """`counted` has the offset that the tool would give to each character, and to the end of the text."""
    return [
        attrs.evolve(
            each,
            start=int(counted.searchsorted(each.start, side="right")) - 1,
            end=int(counted.searchsorted(each.end)),
        )
        if 0 <= each.start < each.end <= counted[-1]
        else each
        for each in mentions
    ]
