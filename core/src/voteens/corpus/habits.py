"""The choices in which corpora differ when they cut text into tokens."""

from collections.abc import Iterable

import attrs

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\u3006\u30fc\uff70]"
NEEDS_DICTIONARY = r"[\p{Line_Break=Complex_Context}]"
"""Thai, Lao, Khmer, Burmese and the like, whose words Unicode's rules cannot find."""

# Only those that are seldom a word of their own, in any language that writes them so.
_ABBREVIATIONS = """
    Mr Mrs Ms Messrs Dr Drs Prof Rev Hon Pres Gov Sen Rep Gen Col Maj Capt Lt Sgt Adm Jr Sr St Mt Ft Ave Blvd Rd
    Inc Ltd Corp Co Bros Dept Univ Jan Feb Apr Aug Sep Sept Oct Nov Dec vs cf approx Fig Vol pp
    Mme Mlle Sra Srta Dra Dott Hr Fr Nr bzw ca Smt ул им проф
"""


def _in_order(words: Iterable[str]) -> list[str]:
    return sorted(set(words))


@attrs.frozen
class Habits:
    """The defaults suit no language in particular. They cut finely, as an entity can only end between tokens."""

    abbreviations: list[str] = attrs.field(default=_ABBREVIATIONS.split(), converter=_in_order)
    """Words that keep a following dot, in NFC and without it."""
    clitics: list[str] = attrs.field(default=("'s", "'m", "'d", "'ll", "'re", "'ve", "n't"), converter=_in_order)
    """Endings that are tokens of their own, in small letters and with a straight apostrophe."""
    elisions: list[str] = attrs.field(default=(), converter=_in_order)
    """Likewise beginnings, such as `l'`."""
    in_words: str = ""
    """Marks that stay between two letters."""
    in_numbers: str = ".,:\u066b\u066c"
    """Marks that stay between two digits."""
    before_words: str = ""
    """Marks that stay on the front of a word, as in `#tag`."""
    in_runs: str = ".-*=_~"
    """Marks of which a run is one token."""
