"""What a word looks like: its capitals, digits and punctuation."""

import unicodedata
from functools import cached_property, lru_cache
from itertools import groupby

import attrs

from voteens.base.arrays import State
from voteens.corpus.text import Text
from voteens.features.window import Window, check_window, places
from voteens.interfaces.feature_set import WordFeature
from voteens.interfaces.language import Language

_CLASS_OF_CATEGORY = {"Lu": "X", "Lt": "X", "Ll": "x", "Lo": "a", "Nd": "9"} | dict.fromkeys(
    ("Lm", "Mn", "Mc", "Me", "Cf"), ""
)


@attrs.frozen
class Shape:
    """Word shape, such as Xx or 9.9, and for scripts that have case, the word in lower case."""

    context: Window = attrs.field(default=(-1, 1), validator=check_window)

    def fit(self, text: Text, language: Language) -> State:
        return {}

    def features(self, text: Text, state: State) -> tuple[WordFeature, ...]:
        return self._features

    @cached_property
    def _features(self) -> tuple[WordFeature, ...]:
        return WordFeature("shape", _shape, places(self.context)), WordFeature("lower", _lower, places(self.context))


class _Classes(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, _CLASS_OF_CATEGORY.get(unicodedata.category(chr(code)), chr(code)))


_CLASSES = _Classes()


def _shape(word: str) -> str:
    return _collapsed(word.translate(_CLASSES))


@lru_cache(maxsize=2**12)
def _collapsed(classes: str) -> str:
    """A symbol for each run of like characters. A run of two or more capitals is told from a single one."""
    return "".join("XX" if kind == "X" and len(list(run)) > 1 else kind for kind, run in groupby(classes))


def _lower(word: str) -> str:
    lower = word.lower()
    return lower if lower != word.upper() else ""
