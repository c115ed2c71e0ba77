"""Raw text into sentences and tokens, cut as the public corpora of these languages are."""

import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import TypeAlias

import attrs
import regex

Span: TypeAlias = tuple[int, int]

_TOKEN = r"""(?=\S) (?P<token>
    (?![\u200c\u200d]) \w++ (?!\S)                                      # a short cut for most words
  | (?:https?://|www\.) [!-~]* [\w/]
  | [\w.+-]{1,64}+ @ [\w-]+ (?:\.[\w-]+)+
  | (?: (?:\p{L} [\p{M}\u200c\u200d]*+){1,3} \. ){2,} (?!\.)            # short pieces with dots: कि.मी.
  | (?![\u200c\u200d]) [\w\u0600-\u0605]+
    (?: (?: [INSIDE_WORDS] | (?<=\d) [-.,:/\u066b\u066c] (?=\d) ) [\w\u0600-\u0605]+ )* \u0970?
  | (?P<mark> [-.'`‘’।|] ) (?P=mark)+
  | (?! [\s\p{Cc}\p{Cf}] ) \X
)"""
_INSIDE_WORDS = r"'’\u00ad"
# A long line is matched in pieces that end at a space, which bounds the time that odd text can take.
_PIECE_LENGTH = 4000
_PIECE = regex.compile(rf"(?s).{{1,{_PIECE_LENGTH}}}\S{{0,{_PIECE_LENGTH}}}")
# Typists also use the bar and the Bengali currency sign U+09F7 for the danda, which they look like.
_STOPS = "।॥\u09f7|?!؟۔"
_MARKS = frozenset(_STOPS + ".,")
_DOTS = (".", "۔")
_INITIAL = regex.compile(r"\p{L}\u093c?")
_ITEM_NUMBER = regex.compile(r"\d{1,3}")
_QUOTE = r"""[\p{Pi}\p{Pf}"']"""
# A quotation mark opens the next sentence if a word follows it at once.
_CLOSER = regex.compile(rf"[\p{{Pe}}.,]|[{_STOPS}]|{_QUOTE}{{1,4}}+(?!\w)")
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
        for span in self._spans(line):
            if ended and not _CLOSER.match(line, span[0]):
                yield sentence
                sentence, ended = [], False
            if line[span[0]] not in _MARKS:
                sentence.append(span)
                continue
            start, end = span
            token = line[start:end]
            if token in _DOTS and sentence and sentence[-1][1] == start and self._keeps_dot(line, sentence):
                sentence[-1] = (sentence[-1][0], end)
                continue
            sentence.append(span)
            if token == ",":
                ended = False
            elif token[0] in _STOPS or (token == "." and not _WORD_CHARACTER.match(line, end)):
                ended = True
        if sentence:
            yield sentence

    def _spans(self, line: str) -> list[Span]:
        runs = _pattern(self.hyphen_joins).finditer
        pieces = [piece.span() for piece in _PIECE.finditer(line)] if len(line) > _PIECE_LENGTH else [(0, len(line))]
        spans: list[Span] = []
        for start, end in pieces:
            for run in runs(line[start:end], concurrent=False):
                found = run.spans("token")
                spans += [(start + first, start + last) for first, last in found] if start else found
        return spans

    def _keeps_dot(self, line: str, sentence: list[Span]) -> bool:
        """Whether the last token is an abbreviation, an initial, or the number of an item in a list."""
        word = unicodedata.normalize("NFC", line[slice(*sentence[-1])]).rstrip("\u200c\u200d")
        is_item = len(sentence) == 1 and _ITEM_NUMBER.fullmatch(word)
        return bool(word in self.abbreviations or _INITIAL.fullmatch(word) or is_item)


@cache
def _pattern(hyphen_joins: bool) -> regex.Pattern[str]:
    """A match is a run of tokens, since making a match costs more than finding a token."""
    token = _TOKEN.replace("INSIDE_WORDS", _INSIDE_WORDS + r"\-" * hyphen_joins)
    return regex.compile(rf"(?x) (?: {token} \s*+ )++")
