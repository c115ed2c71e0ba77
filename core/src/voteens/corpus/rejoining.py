"""A language's own splitter, mended where the training tokens show that it cuts too much."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator

import regex

from voteens.corpus.conventions import INITIAL, NO_SPACES, TokenConventions, may_lack_spaces
from voteens.corpus.cutting import warn_of_script
from voteens.corpus.documents import Places

# Longer than the words of such scripts.
_CLAUSE = regex.compile(NO_SPACES + "{16}", regex.V1)
_INITIAL = regex.compile(INITIAL, regex.V1)


class TokenRejoiner:
    """Puts back the dots of abbreviations and initials, and the hyphens of compounds. It never cuts a token."""

    def __init__(self, language_split: Callable[[str], Iterable[Places]], conventions: TokenConventions) -> None:
        self._language_split = language_split
        self._abbreviations = frozenset(conventions.abbreviations)
        self._dots_apart = conventions.dots_apart
        self._hyphen = regex.compile(r"(?<=[\p{L}\p{M}])-(?=\p{L})") if "-" in conventions.in_words else None
        self._has_warned = False

    def __call__(self, line: str) -> Iterable[Places]:
        sentences: Iterable[Places] = list(self._language_split(line))
        if not self._has_warned and may_lack_spaces(line) and _CLAUSE.search(line):
            self._warn_of_uncut(line, sentences)
        if self._hyphen and "-" in line and (hyphens := {found.start() for found in self._hyphen.finditer(line)}):
            sentences = [_joined_at(hyphens, sentence) for sentence in sentences]
        return self._with_abbreviations(line, sentences) if "." in line else sentences

    def _warn_of_uncut(self, line: str, sentences: Iterable[Places]) -> None:
        clauses = (_CLAUSE.search(line, *token) for sentence in sentences for token in sentence)
        if clause := next(filter(None, clauses), None):
            self._has_warned = True
            warn_of_script(clause[0][0], "the language's splitter leaves whole clauses as tokens")

    def _with_abbreviations(self, line: str, sentences: Iterable[Places]) -> Iterator[Places]:
        tokens: list[tuple[int, int]] = []
        for sentence in sentences:
            goes_on = False
            for token in sentence:
                goes_on = line[token[0]] == "." and self._ends_abbreviation(line, tokens, *token)
                tokens.append((tokens.pop()[0], token[1]) if goes_on and not self._dots_apart else token)
            if tokens and not goes_on:
                yield tokens
                tokens = []
        if tokens:
            yield tokens

    def _ends_abbreviation(self, line: str, tokens: Places, dot: int, end: int) -> bool:
        if not tokens or end != dot + 1:
            return False
        word, initial = line[tokens[-1][0] : dot], _INITIAL.match(line, tokens[-1][0])
        return unicodedata.normalize("NFC", word) in self._abbreviations or bool(initial and initial.end() == end)


def _joined_at(hyphens: set[int], sentence: Places) -> Places:
    tokens: list[tuple[int, int]] = []
    for start, end in sentence:
        joins = (start in hyphens or start - 1 in hyphens) and tokens and tokens[-1][1] == start
        tokens.append((tokens.pop()[0] if joins else start, end))
    return tokens
