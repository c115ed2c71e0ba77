"""Where words start and end in raw text."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache

import regex

# Scripts that are written without spaces may have a word end after any letter.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d]--[{_UNSPACED}]]"
_INSIDE_A_WORD = regex.compile(rf"(?V1)(?<={_LETTER})(?={_LETTER})|(?<=\p{{L}}|\p{{M}})(?=\p{{M}})")
_PIECE = regex.compile(rf"(?V1){_LETTER}+\p{{M}}*|\S\p{{M}}*")
_PLAIN_MARKS = str.maketrans("‘’“”‐‑", "''\"\"--", "\u200c\u200d")
# Longer runs of letters are not words, and following them would take quadratic time.
_LONGEST_WORD = 100


def is_inside_a_word(text: str, position: int) -> bool:
    return _INSIDE_A_WORD.match(text, position) is not None


def whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """The extent without the white space round it, and with all of any word that it cuts."""
    piece = text[start:end]
    start, end = end - len(piece.lstrip()), start + len(piece.rstrip())
    if start >= end:
        return start, start
    firsts, lasts = range(start, start - _LONGEST_WORD, -1), range(end, end + _LONGEST_WORD)
    return (
        next((at for at in firsts if not is_inside_a_word(text, at)), start),
        next((at for at in lasts if not is_inside_a_word(text, at)), end),
    )


def find_strings(text: str, strings: Iterable[str]) -> dict[str, list[tuple[int, int]]]:
    """Where each stands as whole words: as it is or, if nowhere, in another case. The text is read at most twice."""
    pieces = [found.span() for found in _PIECE.finditer(text)]
    found = _places(text, pieces, strings, _form)
    if missing := [string for string, places in found.items() if not places]:
        found |= _places(text, pieces, missing, lambda piece: _form(piece.casefold()))
    return found


def _form(piece: str) -> str:
    return unicodedata.normalize("NFC", piece.translate(_PLAIN_MARKS))


def _places(
    text: str, pieces: Sequence[tuple[int, int]], strings: Iterable[str], form_of: Callable[[str], str]
) -> dict[str, list[tuple[int, int]]]:
    """By a trie of the strings' pieces, whose nodes are numbers."""
    form_of = cache(form_of)
    steps: dict[tuple[int, str], int] = {}
    last_nodes = {}
    for string in strings:
        node = 0
        for piece in _PIECE.findall(string):
            node = steps.setdefault((node, form_of(piece)), len(steps) + 1)
        last_nodes[string] = node
    places: dict[int, list[tuple[int, int]]] = {node: [] for node in last_nodes.values()}
    forms = [form_of(text[start:end]) for start, end in pieces]
    for first in range(len(forms)):
        node, at = 0, first
        while at < len(forms) and (node := steps.get((node, forms[at]), 0)):
            if node in places:
                places[node].append((pieces[first][0], pieces[at][1]))
            at += 1
    return {string: places[node] for string, node in last_nodes.items()}
