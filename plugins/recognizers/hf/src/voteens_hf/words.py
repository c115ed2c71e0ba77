"""Cut raw text into a model's subwords, and gather those into whole words."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise

import attrs
import regex

from voteens_transformer.subwords import Splitter

Places = Sequence[tuple[int, int]]

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Tibetan}\p{Line_Break=SA}ー]"
"""Scripts in which a name may start or end with no space, so that only the model can tell where."""
# Letters and digits, with their marks, joiners and soft hyphens; or else any one visible character.
_WORD = regex.compile(
    rf"[[\p{{L}}\p{{N}}]--{UNSPACED}][[\p{{L}}\p{{N}}\p{{M}}\u00ad\u200c\u200d]--{UNSPACED}]*|(?![\s\p{{Cc}}\p{{Cf}}])\X",
    regex.VERSION1,
)


@attrs.frozen
class Cut:
    subwords: Sequence[int]
    places: Places
    """Where each word that the model sees stands in the text as it was given."""
    firsts: list[int]
    """Each word's first subword."""


def cut(text: str, splitter: Splitter) -> Cut:
    words = [found.span() for found in _WORD.finditer(text)]
    composed, moved = _composed(text, words)
    if not splitter.knows_offsets:
        pieces = splitter.split([composed[start:end] for start, end in moved])
        return Cut(list(chain.from_iterable(pieces)), words, [0, *accumulate(map(len, pieces))][:-1])
    subwords, offsets = splitter.locate(composed)
    starts, ends = [start for start, _ in moved], [end for _, end in moved]
    places: list[tuple[int, int]] = []
    firsts = []
    for number, (start, end) in enumerate(offsets):
        first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
        if last < first:
            # It has no visible character. The mark for a word's start may stand alone so, and then bears its label.
            if first == len(words) or starts[first] != end or composed[start:end] not in ("", " "):
                continue
            last = first
        if places and words[first][0] < places[-1][1]:
            places[-1] = places[-1][0], max(places[-1][1], words[last][1])
        else:
            places.append((words[first][0], words[last][1]))
            firsts.append(number)
    return Cut(subwords, places, firsts)


def _composed(text: str, words: Places) -> tuple[str, Places]:
    """The text in NFC, which is what models are trained on, and where its words then are."""
    if unicodedata.is_normalized("NFC", text):
        return text, words
    edges = [0, *chain.from_iterable(words), len(text)]
    parts = [unicodedata.normalize("NFC", text[start:end]) for start, end in pairwise(edges)]
    moved = list(accumulate(map(len, parts)))
    return "".join(parts), list(zip(moved[::2], moved[1::2], strict=False))
