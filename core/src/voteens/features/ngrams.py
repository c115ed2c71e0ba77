"""A word's character n-grams, which core matches faster than any other feature that gives lists."""

from collections.abc import Callable, Sequence
from functools import cache
from operator import itemgetter

import attrs

END_LENGTH = 20
"""Of a very long token, such as an address on the web, only this much of each end is used."""


@attrs.frozen
class Grams:
    """A `WordFeature`'s `describe` that gives the character n-grams of a word, with its two ends marked."""

    shortest: int
    longest: int

    def __call__(self, word: str) -> Sequence[str]:
        marked = with_ends(word)
        return _cutter(len(marked), self.shortest, self.longest)(marked)


def with_ends(word: str) -> str:
    return f" {word} " if len(word) <= 2 * END_LENGTH else f" {word[:END_LENGTH]}…{word[-END_LENGTH:]} "


@cache
def _cutter(length: int, shortest: int, longest: int) -> Callable[[str], Sequence[str]]:
    """What cuts every n-gram from a string of this length, in one call."""
    cuts = [slice(start, start + size) for size in range(shortest, longest + 1) for start in range(length - size + 1)]
    return itemgetter(*cuts) if len(cuts) > 1 else lambda word: [word[cut] for cut in cuts]
