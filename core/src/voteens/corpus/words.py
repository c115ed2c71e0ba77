"""Where words start and end in raw text."""

import regex

# Scripts that are written without spaces may have a word end after any letter.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d]--[{_UNSPACED}]]"
_INSIDE_A_WORD = regex.compile(rf"(?V1)(?<={_LETTER})(?={_LETTER})|(?<=\p{{L}}|\p{{M}})(?=\p{{M}})")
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
