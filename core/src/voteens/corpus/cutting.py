"""A line into sentences and tokens, by a corpus's habits."""

import unicodedata
import warnings
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from operator import itemgetter

import regex

from voteens.base.errors import VoteensWarning
from voteens.corpus.documents import Places
from voteens.corpus.habits import NEEDS_DICTIONARY, UNSPACED, Habits

_NO_SPACES = rf"[{UNSPACED}{NEEDS_DICTIONARY}]"
_LETTER = rf"[\w--{_NO_SPACES}]"
_IN_URL = rf"[[!-~{_LETTER}]--[<>\"()\[\]]]"
_ADDRESS = (
    rf"(?:https?://|ftp://|www\.)(?:{_IN_URL}*[/={_LETTER}]|(?<=/))(?:\({_IN_URL}{{1,200}}+\))?"
    rf"|[{_LETTER}.+\-]{{1,64}}+(?<=\w)@[{_LETTER}\-]++(?:\.[{_LETTER}\-]++)++"
)
_SYLLABLE = r"\p{L}[\p{M}\u200c\u200d]*+"
# `I` and a few Hindi verbs are single letters that often end a sentence.
_INITIAL = (
    r"(?!I\.(?! \p{Lu}\.)|(?:है|हो|थ[ाीे]|[कदल]ी)ं?\.)"
    rf"(?=[\p{{Lu}}\p{{Cyrillic}}--[яЯ]]|[\u0900-\u0dff]){_SYLLABLE}\.(?!\.)"
)
_DOTTED = rf"(?:{_SYLLABLE}(?:(?<=\p{{Lu}})\p{{Ll}})?\.){{1,8}}(?:{_SYLLABLE}\.(?!\.)|\p{{Lu}}(?!\w))"
# Grapheme clusters hold emoji sequences together. Flags come first, as `\X` counts back through a run of them.
_CHARACTER = r"\p{Regional_Indicator}{1,2}|(?![\s\p{Cc}\p{Cf}])\X"

# A dot needs a space after it, and so do its Latin fellows. The stops of other scripts need none.
_ENDING = regex.compile(
    r"""(?V1)(?P<stops>\p{Sentence_Terminal}++)(?P<closers>(?:[\p{Pe}\p{Pf}"'“‘«](?![\w--\p{Han}]))*+)(?P<gap>\s*+)"""
)
_NEEDS_DICTIONARY = regex.compile(NEEDS_DICTIONARY + "{2}")
_START = itemgetter(0)


class Cutter:
    """Gives the sentences of a line, each as its tokens' (start, end). It never changes the line."""

    def __init__(self, habits: Habits) -> None:
        self._tokens = regex.compile(_token_pattern(habits), regex.V1).finditer
        self._has_warned = False

    def __call__(self, line: str) -> Iterator[Places]:
        if not (self._has_warned or line.isascii()) and (found := _NEEDS_DICTIONARY.search(line)):
            self._has_warned = True
            script = unicodedata.name(found[0][0], "this").split()[0].title()
            message = f"{script} script cannot be cut into words without a dictionary, so each character is a token."
            warnings.warn(message, VoteensWarning, stacklevel=2)
        return _sentences(line, [token.span() for token in self._tokens(line, concurrent=False)])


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
    stops, following = ending["stops"], line[ending.end() : ending.end() + 1]
    if stops.isascii() and not ending["gap"]:
        return False
    is_doubtful = ending["closers"] or stops.endswith("..") or line[ending.start() - 1].isdigit()
    return not (is_doubtful and following.islower())


def _token_pattern(habits: Habits) -> str:
    """The first alternative that matches is the token. The very first is a short cut for most words."""
    clitic = rf"(?i:{_any_of(habits.clitics)})(?!{_LETTER})"
    joint = rf"(?!{clitic}){_one_of(habits.in_words + chr(0xAD))}|(?<=\d){_one_of(habits.in_numbers)}(?=\d)"
    alternatives = (
        r"[A-Za-z]++(?=[ ,])",
        rf"(?![\u200c\u200d]){_LETTER}++(?!\S)",
        rf"(?={_LETTER})(?:{_ADDRESS})",
        rf"(?=[{_LETTER}--\d]{{1,20}}+\.)(?:{_DOTTED}|{_INITIAL}|(?:{_any_of(habits.abbreviations)})\.(?!\.))",
        rf"(?<={_LETTER}){clitic}",
        rf"{_LETTER}{{1,20}}(?=(?i:n['’]t)\b)" if "n't" in habits.clitics else "(?!)",
        rf"(?i:{_any_of(habits.elisions)})(?={_LETTER})",
        rf"(?:(?<!\w){_one_of(habits.before_words)})?(?![\u200c\u200d]){_LETTER}++(?:(?:{joint}){_LETTER}++)*+",
        *(rf"{regex.escape(mark)}{{2,}}+" for mark in habits.in_runs),
        _CHARACTER,
    )
    return rf"(?=\S)(?:{'|'.join(alternatives)})"


def _any_of(words: Iterable[str]) -> str:
    """In either normal form and with either apostrophe, the longest first."""
    forms = {unicodedata.normalize(form, word) for word in words for form in ("NFC", "NFD")}
    escaped = (regex.escape(word).replace("'", "['’]") for word in sorted(forms, key=lambda w: (-len(w), w)))
    return "|".join(escaped) or "(?!)"


def _one_of(marks: str) -> str:
    return "[" + "".join(rf"\U{ord(mark):08x}" for mark in marks) + "]" if marks else "(?!)"
