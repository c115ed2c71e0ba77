"""Mail addresses and long numbers as their shape, which is all that learners and votes see of them.

A model must tag as it was trained, so a change to what is masked needs a new key in the model file.
"""

import re
from itertools import accumulate, pairwise

import attrs
import regex

from voteens.corpus.conventions import NO_SPACES
from voteens.corpus.text import Text

_DIGITS = r"\d〇零一二三四五六七八九"
_DIGIT = f"[{_DIGITS}]"
_NUMBER = rf"{_DIGIT}(?:(?: ?[\p{{Pd}}−./)] ?|[\p{{Zs}}\p{{Cf}},'’_٫٬])?{_DIGIT}){{5,}}"
_WORD, _DOMAINS = rf"[[\w%]--{NO_SPACES}]", "com|org|net|edu|gov"
# Tokens may have been cut at any mark, so a space may stand on each side of one. Most ` @names` are handles.
_ADDRESS = (
    rf"[@＠](?<=(?<name>(?:{_WORD}{{1,64}}+(?:[.+'’\-]++| [.+_\-] )){{0,8}}{_WORD}{{1,64}}+[.+\-]*+)"
    rf"(?:.| .(?= |[\w.\-]{{1,99}}\.(?:{_DOMAINS}|[a-z]{{2}})\b)))"
    rf"(?: ?{_WORD}++(?:(?:[.\-]| [.\-] ){_WORD}++){{0,8}}(?:\.{_WORD}++| ?\. ?(?:[a-z]{{2,}}|[A-Z]{{2,3}})\b)"
    rf"|{_WORD}{{3,}}(?:[.\-]{_WORD}++)*+)"
)
_NUMBERS, _ADDRESSES = regex.compile(_NUMBER), regex.compile(_ADDRESS, regex.V1)
# A pattern that opens with one set of characters is searched for several times as fast.
_may_hold_any = re.compile(rf"[@＠{_DIGITS}](?:(?<=[@＠])|(?:[\W_]{{0,3}}{_DIGIT}){{5}})").search
_SHAPES = {"1": regex.compile(_DIGIT), "X": regex.compile(r"\p{Lu}"), "x": regex.compile(r"[^\W\p{Lu}\d_]")}
"""Digits become ones, so that a date is still a date."""


def masked(text: Text) -> Text:
    """Every token keeps its length. A text with nothing to mask is itself returned."""
    changed: dict[int, str] = {}
    for first, end in pairwise(text.offsets.tolist()):
        if _may_hold_any("".join(tokens := text.tokens[first:end])):
            gaps = [1] * (len(tokens) - 1) if text.gaps is None else text.gaps[first + 1 : end].tolist()
            pieces = [token + " " * bool(gap) for token, gap in zip(tokens, [*gaps, 0], strict=True)]
            line = _masked_line("".join(pieces))
            for at, token, start in zip(range(first, end), tokens, accumulate(map(len, pieces), initial=0)):  # noqa: B905
                if not line.startswith(token, start):
                    changed[at] = line[start : start + len(token)]
    if not changed:
        return text
    shown, columns = list(text.tokens), {name: list(values) for name, values in text.columns.items()}
    for at, shape in changed.items():
        for values in columns.values():  # A lemma, say, repeats the token.
            values[at] = shape if values[at].casefold() == shown[at].casefold() else _masked_line(values[at])
        shown[at] = shape
    return attrs.evolve(text, tokens=tuple(shown), columns={name: tuple(each) for name, each in columns.items()})


def _masked_line(line: str) -> str:
    places = [(found.start("name"), found.end()) for found in _ADDRESSES.finditer(line)]
    characters = list(line)
    for start, end in [*places, *(found.span() for found in _NUMBERS.finditer(line))]:
        shape = line[start:end]
        for mark, kind in _SHAPES.items():
            shape = kind.sub(mark, shape)
        characters[start:end] = shape
    return "".join(characters)
