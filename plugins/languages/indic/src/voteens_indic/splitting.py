"""Raw text into sentences and tokens, cut as the public corpora of these languages are."""

import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any, TypeAlias

import attrs
import regex

Span: TypeAlias = tuple[int, int]

_TOKEN = r"""(?x)
    (?:https?://|www\.) [!-~]* [\w/]
  | [\w.+-]{1,64}+ @ [\w-]+ (?:\.[\w-]+)+
  | (?: (?:\p{L} [\p{M}\u200c\u200d]*+){1,3} \. ){2,} (?!\.)            # short pieces with dots: कि.मी.
  | (?![\u200c\u200d]) [\w\u0600-\u0605]+
    (?: (?: [INSIDE_WORDS] | (?<=\d) [-.,:/\u066b\u066c] (?=\d) ) [\w\u0600-\u0605]+ )* \u0970?
  | ([-.'`‘’।|]) \1+
  | (?! [\s\p{Cc}\p{Cf}] ) \X
"""
_INSIDE_WORDS = r"'’\u00ad"
# nltk gives up on a match after some seconds, so it is handed a long line in pieces that end at a space.
_PIECE = regex.compile(r"(?s).{1,4000}\S{0,4000}")
# Typists also use the bar and the Bengali currency sign U+09F7 for the danda, which they look like.
_STOP = regex.compile(r"[।॥\u09f7|?!؟۔]")
_DOTS = (".", "۔")
_INITIAL = regex.compile(r"\p{L}\u093c?")
_ITEM_NUMBER = regex.compile(r"\d{1,3}")
_QUOTE = r"""[\p{Pi}\p{Pf}"']"""
# A quotation mark opens the next sentence if a word follows it at once.
_CLOSER = regex.compile(rf"[\p{{Pe}}.,]|{_STOP.pattern}|{_QUOTE}{{1,4}}+(?!\w)")
_WORD_CHARACTER = regex.compile(r"\w")


@attrs.frozen
class Splitter:
    """Gives the sentences of a line, each as its tokens' (start, end). It never changes or normalises the line."""

    abbreviations: frozenset[str] = attrs.field(repr=False)
    """Words that keep a following dot, in NFC. Any single letter does too."""
    hyphen_joins: bool = False
    """Whether two words with a hyphen between them are one token."""

    def __call__(self, line: str) -> Iterator[list[Span]]:
        sentence: list[Span] = []
        ended = False
        for start, end in self._spans(line):
            if ended and not _CLOSER.match(line, start):
                yield sentence
                sentence, ended = [], False
            token = line[start:end]
            if token in _DOTS and sentence and sentence[-1][1] == start and self._keeps_dot(line, sentence):
                sentence[-1] = (sentence[-1][0], end)
                continue
            sentence.append((start, end))
            if token == ",":
                ended = False
            elif _STOP.match(token) or (token == "." and not _WORD_CHARACTER.match(line, end)):
                ended = True
        if sentence:
            yield sentence

    def _spans(self, line: str) -> Iterator[Span]:
        tokenizer = _tokenizer(self.hyphen_joins)
        for piece in _PIECE.finditer(line):
            shift = piece.start()
            yield from [(shift + start, shift + end) for start, end in tokenizer.span_tokenize(piece[0])]

    def _keeps_dot(self, line: str, sentence: list[Span]) -> bool:
        """Whether the last token is an abbreviation, an initial, or the number of an item in a list."""
        word = unicodedata.normalize("NFC", line[slice(*sentence[-1])]).rstrip("\u200c\u200d")
        is_item = len(sentence) == 1 and _ITEM_NUMBER.fullmatch(word)
        return bool(word in self.abbreviations or _INITIAL.fullmatch(word) or is_item)


@cache
def _tokenizer(hyphen_joins: bool) -> Any:
    from nltk.tokenize import RegexpTokenizer

    return RegexpTokenizer(_TOKEN.replace("INSIDE_WORDS", _INSIDE_WORDS + r"\-" * hyphen_joins))
