"""A line into sentences and tokens, by a corpus's conventions."""

import unicodedata
import warnings
from bisect import bisect_left
from collections.abc import Iterator
from operator import itemgetter

import regex

from voteens.base.errors import VoteensWarning
from voteens.corpus.conventions import NEEDS_DICTIONARY, NO_SPACES, TokenConventions, may_lack_spaces
from voteens.corpus.documents import Places
from voteens.corpus.token_pattern import token_pattern

_ENDING = regex.compile(
    r"""(?V1)(?P<stops>\p{Sentence_Terminal}++)(?P<closers>(?:[\p{Pe}」』”]|[\p{Pf}"'“‘«](?!\w))*+)(?P<gap>\s*+)"""
)
_DOTTED_PIECE = regex.compile(r"[^.]+|\.")
_START = itemgetter(0)


def warn_of_script(character: str, consequence: str) -> None:
    script = unicodedata.name(character, "this").split()[0].title().replace("Cjk", "Han")
    message = f"{script} script has no spaces to cut words at, so {consequence}."
    warnings.warn(f"{message} If you have a word segmenter, give its tokens instead.", VoteensWarning, stacklevel=2)


class Cutter:
    """Gives the sentences of a line, each as its tokens' (start, end). It never changes the line."""

    def __init__(self, conventions: TokenConventions) -> None:
        self._dots_apart = conventions.dots_apart
        self._exceptions = frozenset(conventions.exceptions)
        self._pattern = token_pattern(conventions)
        self._words = frozenset(conventions.unspaced_words)
        self._beginnings = frozenset(word[:length] for word in self._words for length in range(1, len(word)))
        guessed = NO_SPACES if self._words else NEEDS_DICTIONARY
        self._to_warn_of = None if conventions.singly else regex.compile(guessed + "{2}", regex.V1)

    def __call__(self, line: str) -> Iterator[Places]:
        if self._to_warn_of and may_lack_spaces(line) and (found := self._to_warn_of.search(line)):
            self._to_warn_of = None
            guess = "it is cut into the longest words seen in training" if self._words else "each character is a token"
            warn_of_script(found[0][0], guess)
        tokens = [token.span() for token in self._pattern.finditer(line, concurrent=False)]
        sentences = _sentences(line, list(self._as_known_words(line, tokens)) if self._words else tokens)
        return (self._with_dots_apart(line, each) for each in sentences) if self._dots_apart else sentences

    def _with_dots_apart(self, line: str, sentence: Places) -> Places:
        tokens: list[tuple[int, int]] = []
        for start, end in sentence:
            if line[end - 1] == "." and line[start].isalpha() and line[start:end] not in self._exceptions:
                tokens += [piece.span() for piece in _DOTTED_PIECE.finditer(line, start, end)]
            else:
                tokens.append((start, end))
        return tokens

    def _as_known_words(self, line: str, tokens: Places) -> Iterator[tuple[int, int]]:
        first = 0
        while first < len(tokens):
            start = tokens[first][0]
            last = reached = first
            while reached + 1 < len(tokens) and line[start : tokens[reached][1]] in self._beginnings:
                reached += 1
                if line[start : tokens[reached][1]] in self._words:
                    last = reached
            yield start, tokens[last][1]
            first = last + 1


def _sentences(line: str, tokens: Places) -> Iterator[Places]:
    first = 0
    for ending in _ENDING.finditer(line):
        stop = bisect_left(tokens, ending.start(), first, key=_START)
        is_token = stop < len(tokens) and tokens[stop][0] < ending.end("stops")
        if is_token and _ends_sentence(line, ending):
            last = bisect_left(tokens, ending.end(), stop, key=_START)
            yield tokens[first:last]
            first = last
    if first < len(tokens):
        yield tokens[first:]


def _ends_sentence(line: str, ending: regex.Match[str]) -> bool:
    """A dot and its Latin fellows need a space after them. The stops of other scripts need none."""
    stops, start, end = ending["stops"], ending.start(), ending.end()
    if stops.isascii() and not ending["gap"]:
        return False
    is_doubtful = ending["closers"] or stops.endswith("..") or line[start - 1 : start].isdigit()
    return not (is_doubtful and line[end : end + 1].islower())
