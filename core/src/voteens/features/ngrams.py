"""Runs of characters anywhere in a word. They find a name's stem under any inflection."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from operator import itemgetter
from typing import Any

import attrs

from voteens.base.arrays import State
from voteens.corpus.text import Text
from voteens.features.window import Window, check_window, places
from voteens.interfaces.feature_set import WordFeature
from voteens.interfaces.language import Language

MAX_SIZE = 10
END_LENGTH = 20
"""Of a very long token, such as an address on the web, only this much of each end is used."""


def _check_sizes(_: object, field: "attrs.Attribute[Any]", sizes: tuple[int, int]) -> None:
    if not 1 <= sizes[0] <= sizes[1] <= MAX_SIZE:
        raise ValueError(
            f"'{field.name}' must be [shortest, longest], from 1 to {MAX_SIZE}, such as [2, 5], not {list(sizes)}"
        )


@attrs.frozen
class Ngrams:
    """Character n-grams of the word and its neighbours, with the word's two ends marked."""

    sizes: tuple[int, int] = attrs.field(default=(2, 5), validator=_check_sizes)
    context: Window = attrs.field(default=(-1, 1), validator=check_window)

    def fit(self, text: Text, language: Language) -> State:
        return {}

    def features(self, text: Text, state: State) -> tuple[WordFeature]:
        return self._features

    @cached_property
    def _features(self) -> tuple[WordFeature]:
        return (WordFeature("characters", Grams(*self.sizes), places(self.context)),)


@attrs.frozen
class Grams:
    """A vocabulary of these is matched by a trie, with no piece cut out."""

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
