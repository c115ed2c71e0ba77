"""Runs of characters anywhere in a word. They find a name's stem under any inflection."""

from functools import cached_property
from typing import Any

import attrs

from voteens import Grams, Language, State, Text, WordFeature, check_window

MAX_SIZE = 10


def _check_sizes(_: object, field: "attrs.Attribute[Any]", sizes: tuple[int, int]) -> None:
    if not 1 <= sizes[0] <= sizes[1] <= MAX_SIZE:
        raise ValueError(
            f"'{field.name}' must be [shortest, longest], from 1 to {MAX_SIZE}, such as [2, 5], not {list(sizes)}"
        )


@attrs.frozen
class Ngrams:
    """Character n-grams of the word and its neighbours, with the word's two ends marked."""

    sizes: tuple[int, int] = attrs.field(default=(2, 5), validator=_check_sizes)
    context: tuple[int, int] = attrs.field(default=(-1, 1), validator=check_window)

    def fit(self, text: Text, language: Language) -> State:
        return {}

    def features(self, text: Text, state: State) -> tuple[WordFeature]:
        return self._features

    @cached_property
    def _features(self) -> tuple[WordFeature]:
        return (WordFeature("characters", Grams(*self.sizes), range(self.context[0], self.context[1] + 1)),)
