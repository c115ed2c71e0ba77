"""A corpus's conventions as one pattern, whose matches are the tokens. No part looks far ahead and then fails."""

import unicodedata
from collections.abc import Iterable

import regex

from voteens.corpus.conventions import ADDRESS, DOTTED, INITIAL, JOINERS, NO_SPACES, SPACED, TokenConventions

_NEVER = "(?!)"
_VISIBLE = r"[^\s\p{Cc}\p{Cf}]"
# Grapheme clusters hold emoji sequences together. Flags come first, as `\X` counts back through a run of them.
_CHARACTER = rf"\p{{Regional_Indicator}}{{1,2}}|(?={_VISIBLE})\X"


def token_pattern(conventions: TokenConventions) -> regex.Pattern[str]:
    """The regular expression that finds tokens by these conventions. The first alternative to match wins."""
    single = "".join(SPACED[kind] for kind in conventions.singly) + r"\p{M}" * ("letters" in conventions.singly)
    letter = rf"[\w--[{NO_SPACES}{single}]]"
    clitic = rf"(?i:{_any_of(conventions.clitics)})(?!{letter})"
    in_words = _one_of(conventions.in_words + "\u00ad")
    joint = rf"(?!{clitic})(?:(?<!\d){in_words}|{in_words}(?!\d))|(?<=\d){_one_of(conventions.in_numbers)}(?=\d)"
    abbreviation = rf"{DOTTED}|(?:{_any_of(conventions.abbreviations)})\.(?!\.)|{INITIAL}"
    alternatives = (
        # Most tokens take one of these three short cuts.
        _NEVER if "letters" in conventions.singly else r"[A-Za-z]++(?=[ ,])",
        rf"(?![{JOINERS}]){letter}++(?!\S)",
        r"[.,](?!\S)",
        rf"(?={letter})(?:{ADDRESS})",
        rf"(?=[{letter}--\d]{{1,20}}+\.)(?:{abbreviation})",
        r"\d{1,2}\.(?= )" if conventions.ordinals else _NEVER,
        rf"(?=\w{{0,20}}+[^\w\s]\S)(?:{_any_of(conventions.exceptions)})(?!(?<=\w)\w)"
        if conventions.exceptions
        else _NEVER,
        rf"(?<={letter}){clitic}|{clitic}(?!['’])",
        rf"{letter}{{1,20}}(?=(?i:n['’]t)\b)" if "n't" in conventions.clitics else _NEVER,
        rf"(?i:{_any_of(conventions.elisions)})(?={letter})" if conventions.elisions else _NEVER,
        rf"(?:(?<!\w){_one_of(conventions.before_words)})?(?![{JOINERS}]){letter}++(?:(?:{joint}){letter}++)*+",
        rf"({_one_of(conventions.in_runs)})\1++",
        _VISIBLE if conventions.by_code_point else _CHARACTER,
    )
    return regex.compile(rf"(?=\S)(?:{'|'.join(each for each in alternatives if each != _NEVER)})", regex.V1)


def _any_of(words: Iterable[str]) -> str:
    """In either normal form and with either apostrophe, the longest first."""
    forms = {unicodedata.normalize(form, word) for word in words for form in ("NFC", "NFD")}
    escaped = (regex.escape(word).replace("'", "['’]") for word in sorted(forms, key=lambda w: (-len(w), w)))
    return "|".join(escaped) or _NEVER


def _one_of(marks: str) -> str:
    return "[" + "".join(rf"\U{ord(mark):08x}" for mark in marks) + "]" if marks else _NEVER
