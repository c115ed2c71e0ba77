"""What a word looks like: its capitals, digits and punctuation."""

import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby

import attrs

from voteens.arrays import State
from voteens.features.window import Window, check_window, places
from voteens.interfaces.feature_set import WordFeature
from voteens.interfaces.language import Language
from voteens.text import Text

_CLASS_OF_CATEGORY = {"Lu": "X", "Lt": "X", "Ll": "x", "Lo": "a", "Nd": "9"} | dict.fromkeys(
    ("Lm", "Mn", "Mc", "Me", "Cf"), ""
)


@attrs.frozen
class Shape:
    """Word shape, such as Xx or 9.9, and for scripts that have case, the word in lower case."""

    context: Window = attrs.field(default=(-1, 1), validator=check_window)

    def fit(self, text: Text, language: Language) -> State:
        return {}

    def features(self, text: Text, state: State) -> Iterator[WordFeature]:
        yield WordFeature("shape", _shape, places(self.context))
        yield WordFeature("lower", _lower, places(self.context))


def _shape(word: str) -> str:
    """A letter for each run of like characters. A run of two or more capitals is told from a single one."""
    classes = "".join(map(_class_of, word))
    return "".join("XX" if kind == "X" and len(list(run)) > 1 else kind for kind, run in groupby(classes))


@cache
def _class_of(character: str) -> str:
    return _CLASS_OF_CATEGORY.get(unicodedata.category(character), character)


def _lower(word: str) -> str:
    lower = word.lower()
    return lower if lower != word.upper() else ""
