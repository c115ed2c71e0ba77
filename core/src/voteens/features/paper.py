"""The features of Saha and Ekbal's ensemble paper, and "has any digit" from the hybrid paper."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import compress, repeat
from typing import Literal, TypeAlias

import attrs
import numpy as np
import regex
from attrs.validators import ge, le

from voteens.base.arrays import Bools, Ints, State
from voteens.corpus.text import Text
from voteens.features.window import Window, check_window, places
from voteens.interfaces.feature_set import TokenFeature, WordFeature
from voteens.interfaces.language import Language

DigitPattern: TypeAlias = Literal["comma", "percent", "period", "slash", "hyphen", "four", "any"]

MAX_AFFIX = 20
SHORT_BELOW = 5
CONTENT_WORD_COUNT = 10
CONTENT_REACH = 3
UNDEFINED = "-"
"""The paper's ND. No real affix is punctuation."""

_DIGIT = re.compile(r"\d")
_LETTERS = regex.compile(r"[\p{L}\p{M}\u200c\u200d]+")
# The Arabic script has a comma, a percent sign and a decimal point of its own.
_SYMBOLS = {"comma": ",،٬", "percent": "%٪", "period": ".٫", "slash": "/", "hyphen": "-‐‑–"}


@attrs.frozen
class PaperFeatures:
    """Context words, affixes, position, length, frequency, digits and content words, as in the ensemble paper."""

    context: Window = attrs.field(default=(-2, 2), validator=check_window)
    prefix: int = attrs.field(default=4, validator=[ge(0), le(MAX_AFFIX)])
    suffix: int = attrs.field(default=4, validator=[ge(0), le(MAX_AFFIX)])
    affix_context: Window = attrs.field(default=(0, 0), validator=check_window)
    first_word: bool = True
    last_word: bool = True
    short_word: bool = True
    infrequent_word: bool = True
    digits: tuple[DigitPattern, ...] = ("comma", "percent", "period", "slash", "hyphen", "four")
    content_words: bool = True

    def fit(self, text: Text, language: Language) -> State:
        counts = dict(zip(text.words, np.bincount(text.word_ids).tolist(), strict=True))
        state: State = {}
        if self.infrequent_word:
            state["frequent"] = [word for word, count in counts.items() if count >= language.rare_below]
        if self.content_words:
            key = "commonest content words", language.stop_words
            state["content"] = text.memo(key, partial(_commonest_content_words, counts, language.stop_words))
        return state

    def features(self, text: Text, state: State) -> Iterator[WordFeature | TokenFeature]:
        yield from self._of_letters
        if self.infrequent_word:
            yield self._infrequent(state["frequent"])
        if self.digits:
            yield self._of_digits
        if self.first_word or self.last_word:
            yield from compress(text.memo(_edges, partial(_edges, text)), (self.first_word, self.last_word))
        if self.content_words:
            content = tuple(state["content"])
            masks, rows = text.memo(("content words nearby", content), partial(_nearby, text, content))
            for bit in range(len(content)):
                yield TokenFeature(f"content_word{bit + 1}", ["yes" if mask >> bit & 1 else "" for mask in masks], rows)

    def _infrequent(self, frequent: list[str]) -> WordFeature:
        """Making the set would take longer than tagging a sentence, so the latest is kept."""
        latest = self._latest[0]
        if latest is None or latest[0] is not frequent:
            latest = self._latest[0] = frequent, WordFeature("infrequent_word", _Infrequent(frozenset(frequent)))
        return latest[1]

    @cached_property
    def _latest(self) -> list[tuple[list[str], WordFeature] | None]:
        return [None]

    @cached_property
    def _of_digits(self) -> WordFeature:
        return WordFeature("digits", _Digits(tuple(self.digits)))

    @cached_property
    def _of_letters(self) -> list[WordFeature]:
        around = places(self.affix_context)
        return [
            WordFeature("word", str, places(self.context)),
            *(WordFeature(f"prefix{length}", Affix(length, False), around) for length in range(1, self.prefix + 1)),
            *(WordFeature(f"suffix{length}", Affix(length, True), around) for length in range(1, self.suffix + 1)),
            *([WordFeature("short_word", _short)] if self.short_word else []),
        ]


@lru_cache(maxsize=2**16)
def _is_letters(word: str) -> bool:
    return _LETTERS.fullmatch(word) is not None


def are_letters(words: Sequence[str]) -> Bools:
    return np.fromiter(map(bool, map(_LETTERS.fullmatch, words)), bool, len(words))


@attrs.frozen
class Affix:
    length: int
    at_end: bool

    def __call__(self, word: str) -> str:
        if len(word) < self.length or not _is_letters(word):
            return UNDEFINED
        return word[-self.length :] if self.at_end else word[: self.length]


def _short(word: str) -> str:
    return "yes" if len(word) < SHORT_BELOW else ""


@attrs.frozen
class _Infrequent:
    frequent: frozenset[str]

    def __call__(self, word: str) -> str:
        return "" if word in self.frequent else "yes"


@attrs.frozen
class _Digits:
    patterns: tuple[DigitPattern, ...]

    def __call__(self, word: str) -> str:
        if not _DIGIT.search(word):
            return ""
        holds = {name: any(symbol in word for symbol in symbols) for name, symbols in _SYMBOLS.items()}
        holds |= {"four": len(word) == 4 and word.isdecimal(), "any": True}
        return "+".join(name for name in self.patterns if holds[name])


def _edges(text: Text) -> tuple[TokenFeature, TokenFeature]:
    """Whether a token opens its sentence, and whether it closes it."""
    edges = np.zeros(len(text) + 1, dtype=np.int32)
    edges[text.offsets] = 1
    return TokenFeature("first_word", ("", "yes"), edges[:-1]), TokenFeature("last_word", ("", "yes"), edges[1:])


def _commonest_content_words(counts: dict[str, int], stop_words: frozenset[str]) -> list[str]:
    content: Counter[str] = Counter()
    for word, count in counts.items():
        if _is_letters(word) and stop_words.isdisjoint((word, word.lower())):
            content[word.lower()] += count
    return [word for word, _ in content.most_common(CONTENT_WORD_COUNT)]


def _nearby(text: Text, content: tuple[str, ...]) -> tuple[list[int], Ints]:
    """The distinct sets of content words that tokens have near them, as bit masks, and which set each token has."""
    bit_of = {word: 1 << bit for bit, word in enumerate(content)}
    bits = np.fromiter(map(bit_of.get, map(str.lower, text.words), repeat(0)), np.int32)[text.word_ids]
    near = np.bitwise_or.reduce([text.shift(bits, place, 0) for place in places((-CONTENT_REACH, CONTENT_REACH))])
    masks, rows = np.unique(near, return_inverse=True)
    return masks.tolist(), rows
