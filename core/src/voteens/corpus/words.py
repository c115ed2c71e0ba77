"""Where words, and the names inside them, start and end in raw text."""

import unicodedata
from collections.abc import Callable, Iterable
from functools import cache

import regex

# Scripts that are written without spaces may have a word end after any letter.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d]--[{_UNSPACED}]]"
_INSIDE_A_WORD = regex.compile(rf"(?V1)(?<={_LETTER})(?={_LETTER})|(?<=\p{{L}}|\p{{M}})(?=\p{{M}})")
_PIECE = regex.compile(rf"(?V1){_LETTER}+\p{{M}}*|\S\p{{M}}*")
# Case markers and particles that are written on to a name: Korean, Telugu, Kannada, Tamil, Malayalam, Bengali and Odia.
_ENDINGS = (
    "[은는이가을를의에와과도만로랑나야아께서씨님들측엔인다며고란라뿐요]|으로|에게|한테|부터|까지|처럼|보다|마저|조차|입니다|[였었]"
    "|ల[ోు]?|[కన][ిుూే]|తో|పై|గా|గారు|గారి|నుండి|నుంచి|వద్ద|వరకు|కోసం|యొక్క"
    "|[ಯದನ]?(?:ಲ್ಲಿ|ಿಂದ|ನ್ನು)|ಗೆ|ಕ್ಕೆ|[ಯದ]|[யவ](?:ில்|ின்|ை|ுடன்|ிலிருந்து|ும்)|வ?ு?க்கு|[യവ](?:ിൽ|ുടെ|ിലെ|ിന്റെ|ും)|ക്ക്"
    "|ের|কে|তে|সহ|(?:\u09af\u09bc|\u09df)(?:ের)?|[রেওই]|ର[େୁ]?|କୁ|ଙ୍କୁ?|ଠାର[େୁ]"
)
# Conjunctions, prepositions and articles that are written before a name: Arabic, Hebrew and Amharic.
_CLITICS = "[وف]?(?:[بك]?ال|لل|[بلك])?|ו?ש?[בלכמ]?ה?|[የበለከ]|ወደ|ስለ"
_BEFORE_ENDINGS = regex.compile(rf"(?V1)(?<={_LETTER})(?=[\u200c\u200d]?(?:{_ENDINGS}){{1,4}}(?!{_LETTER}))")
_AFTER_CLITICS = regex.compile(rf"(?V1)(?<=(?<!{_LETTER})(?=\p{{L}})(?:{_CLITICS}))(?=\p{{L}}\p{{M}}*\p{{L}})")
# Korean taggers label syllables, and a name may be part of any compound.
_BESIDE_HANGUL = regex.compile(rf"(?V1)(?<=[가-힣])(?={_LETTER})|(?<={_LETTER})(?=[가-힣])")
_PLAIN_MARKS = str.maketrans("‘’“”‐‑", "''\"\"--", "\u200c\u200d")
# Longer runs of letters are not words, and following them would take quadratic time.
_LONGEST_WORD = 100


def is_inside_a_word(text: str, position: int) -> bool:
    return _INSIDE_A_WORD.match(text, position) is not None and not is_between_syllables(text, position)


def is_between_syllables(text: str, position: int) -> bool:
    """Whether it is inside a Korean word."""
    return _BESIDE_HANGUL.match(text, position) is not None


def whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """An extent trimmed of white space, and widened to take in any word that it cuts, except at an affix."""
    piece = text[start:end]
    start, end = end - len(piece.lstrip()), start + len(piece.rstrip())
    if start >= end:
        return start, start
    firsts = () if _AFTER_CLITICS.match(text, start) else range(start, start - _LONGEST_WORD, -1)
    lasts = () if _BEFORE_ENDINGS.match(text, end) else range(end, end + _LONGEST_WORD)
    return (
        next((at for at in firsts if not is_inside_a_word(text, at)), start),
        next((at for at in lasts if not is_inside_a_word(text, at)), end),
    )


def find_strings(text: str, strings: Iterable[str]) -> dict[str, list[tuple[int, int]]]:
    """Where each string stands as whole words, affixes aside. Another case is tried only if it is not found."""
    found = _places(text, strings, _form)
    if missing := [string for string, places in found.items() if not places]:
        for string, places in _places(text, missing, lambda piece: _form(piece.casefold())).items():
            # A common word may be spelt as a name is, as "us" and "apple" are.
            with_capitals = [(start, end) for start, end in places if not text[start:end].islower()]
            found[string] = with_capitals if with_capitals or string.isupper() else places
    return found


def _form(piece: str) -> str:
    return unicodedata.normalize("NFC", piece.translate(_PLAIN_MARKS))


def _places(text: str, strings: Iterable[str], form_of: Callable[[str], str]) -> dict[str, list[tuple[int, int]]]:
    """In one pass, by a trie of the strings' pieces, whose nodes are numbers."""

    @cache
    def stems(word: str) -> list[tuple[int, int, str]]:
        starts = {0, *(found.start() for found in _AFTER_CLITICS.finditer(word))}
        ends = [*(found.start() for found in _BEFORE_ENDINGS.finditer(word)), len(word)]
        return [(start, end, form_of(word[start:end])) for start in starts for end in ends]

    steps: dict[tuple[int, str], int] = {}
    last_nodes = {}
    for string in strings:
        node = 0
        for piece in _PIECE.findall(string):
            node = steps.setdefault((node, form_of(piece)), len(steps) + 1)
        last_nodes[string] = node
    places: dict[int, dict[int, int]] = {node: {} for node in last_nodes.values()}
    under_way: list[tuple[int, int]] = []
    for word in _PIECE.finditer(text):
        begun, under_way = under_way, []
        for start, end, form in stems(word[0]):
            for before, first in [(0, word.start() + start), *(() if start else begun)]:
                if node := steps.get((before, form), 0):
                    places.get(node, {}).setdefault(first, word.start() + end)
                    under_way += [(node, first)] if end == len(word[0]) else []
    return {string: list(places[node].items()) for string, node in last_nodes.items()}
