"""The choices in which corpora differ when they cut text into tokens."""

import re
from collections.abc import Iterable
from typing import Any, ClassVar

import attrs
from attrs import validators

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\u3006\u30fc\uff70]"
NEEDS_DICTIONARY = r"[\p{Line_Break=Complex_Context}]"
"""Thai, Lao, Khmer, Burmese and the like, whose words Unicode's rules cannot find."""
NO_SPACES = rf"[{UNSPACED}{NEEDS_DICTIONARY}]"
may_lack_spaces = re.compile(r"[^\0-\u0dff\u2000-\u2e7f]").search
"""Finds all of `NO_SPACES` and more, in a fraction of the time."""
SPACED = {"digits": r"\d", "hangul": r"\p{Hangul}", "letters": rf"[\w--[\d\p{{M}}\p{{Hangul}}{NO_SPACES}]]"}
"""The kinds of character that make up words, unless a corpus has them one to a token."""
JOINERS = r"\u200c\u200d"
_IN_ADDRESS = rf"[\w--{NO_SPACES}]"
_IN_URL = rf"[[!-~{_IN_ADDRESS}]--[<>\"()\[\]]]"
ADDRESS = (
    rf"(?:https?://|ftp://|www\.)(?:{_IN_URL}*[/={_IN_ADDRESS}]|(?<=/))(?:\({_IN_URL}{{1,200}}+\))?"
    rf"|[{_IN_ADDRESS}.+\-]{{1,64}}+(?<=\w)@[{_IN_ADDRESS}\-]++(?:\.[{_IN_ADDRESS}\-]++)++"
)
_SYLLABLE = rf"[\p{{L}}--{NO_SPACES}][\p{{M}}{JOINERS}]*+"
# `I`, its Russian fellow and a few Hindi verbs are single letters that often end a sentence.
INITIAL = (
    r"(?!I\.(?! \p{Lu}\.)|(?:है|हो|थ[ाीे]|[कदल]ी)ं?\.)"
    rf"(?=[[\p{{Lu}}\p{{Cyrillic}}\u0900-\u0dff]--я]){_SYLLABLE}\.(?!\.)"
)
DOTTED = rf"(?:{_SYLLABLE}(?:(?<=\p{{Lu}})\p{{Ll}})?\.){{1,8}}(?:{_SYLLABLE}\.(?!\.)|\p{{Lu}}(?!\w))"
MOST_LISTED = 1000
"""The most items in each list that goes into the pattern."""
MOST_UNSPACED_WORDS = 500_000
LONGEST_LISTED = 20

# Only those that are seldom a word of their own, in any language that writes them so.
_ABBREVIATIONS = """
    Mr Mrs Ms Messrs Dr Drs Prof Rev Hon Pres Gov Sen Rep Gen Col Maj Capt Lt Sgt Adm Jr Sr St Mt Ft Ave Blvd Rd
    Inc Ltd Corp Co Bros Dept Univ Jan Feb Apr Aug Sep Sept Oct Nov Dec vs cf approx Fig Vol pp
    Mme Mlle Sra Srta Dra Dott Hr Fr Nr bzw ca Smt ул им проф
"""


def _in_order(words: Iterable[str]) -> list[str]:
    return sorted(set(words))


def _listed(default: Iterable[str] = (), most: int = 2 * MOST_LISTED) -> Any:
    each = validators.and_(validators.instance_of(str), validators.min_len(1), validators.max_len(LONGEST_LISTED))
    return attrs.field(
        default=default, converter=_in_order, validator=validators.deep_iterable(each, validators.max_len(most))
    )


def _marks(default: str = "") -> Any:
    return attrs.field(default=default, validator=[validators.instance_of(str), validators.max_len(MOST_LISTED)])


@attrs.frozen
class TokenConventions:
    """The defaults suit no language in particular. They cut finely, as an entity can only end between tokens."""

    abbreviations: list[str] = _listed(_ABBREVIATIONS.split())  # noqa: RUF009
    """Words whose dot ends no sentence, in NFC and without it."""
    dots_apart: bool = False
    """Whether such a dot is a token of its own."""
    ordinals: bool = False
    """Whether a small number keeps its dot, as in `3. marts`."""
    clitics: list[str] = _listed(("'s", "'m", "'d", "'ll", "'re", "'ve", "n't"))  # noqa: RUF009
    """Endings that are tokens of their own, in small letters and with a straight apostrophe."""
    elisions: list[str] = _listed()  # noqa: RUF009
    """Beginnings that are tokens of their own, such as `l'`, written as the clitics are."""
    in_words: str = _marks()
    """Marks that stay between two letters."""
    in_numbers: str = _marks(".,:\u066b\u066c")
    """Marks that stay between two digits."""
    before_words: str = _marks()
    """Marks that stay on the front of a word, as in `#tag`."""
    in_runs: str = _marks(".-*=_~")
    """Marks of which a run is one token."""
    exceptions: list[str] = _listed()  # noqa: RUF009
    """Tokens that the other conventions would cut, such as `e-mail` and `:)`."""
    singly: list[str] = attrs.field(
        default=(), converter=_in_order, validator=validators.deep_iterable(validators.in_(SPACED))
    )
    """The kinds in `SPACED` of which each character is a token."""
    by_code_point: bool = False
    """Whether even a combining mark is a token."""
    unspaced_words: list[str] = _listed(most=MOST_UNSPACED_WORDS)  # noqa: RUF009
    """The words of a corpus that has them in a script with no spaces."""

    # For whoever learns these: the patterns that cutting goes by, for `regex.V1`, and the limits of the lists.
    ADDRESS: ClassVar[str] = ADDRESS
    DOTTED_OR_INITIAL: ClassVar[str] = f"{DOTTED}|{INITIAL}"
    NO_SPACES: ClassVar[str] = NO_SPACES
    SPACED: ClassVar[dict[str, str]] = SPACED
    LONGEST_LISTED: ClassVar[int] = LONGEST_LISTED
    MOST_LISTED: ClassVar[int] = MOST_LISTED
    MOST_UNSPACED_WORDS: ClassVar[int] = MOST_UNSPACED_WORDS
