"""A South Asian language from its word lists."""

import unicodedata

from voteens import Language
from voteens_indic.dates import Dates
from voteens_indic.nesting import NestedNumbers
from voteens_indic.splitting import Splitter
from voteens_indic.tagsets import TAGSETS


def indic_language(
    description: str,
    *,
    scripts: tuple[str, ...],
    rare_below: int,
    stop_words: str,
    abbreviations: str,
    number_words: str,
    number_endings: str,
    hyphen_joins: bool = False,
    right_to_left: bool = False,
    months: str = "",
    weekdays: str = "",
    doubtful_dates: str = "",
    date_words: str = "",
    date_endings: str = "",
) -> Language:
    """Each list is words with white space between them, in any normal form. Abbreviations go without their dot."""
    dates = Dates(*map(_words, (months, weekdays, doubtful_dates, date_words, date_endings)))
    return Language(
        description=description,
        scripts=scripts,
        right_to_left=right_to_left,
        tagsets=TAGSETS,
        stop_words=_words(stop_words),
        rare_below=rare_below,
        split=Splitter(_words(abbreviations), hyphen_joins),
        rules={"nested-numbers": NestedNumbers(_words(number_words), _words(number_endings))}
        | ({"dates": dates} if months else {}),
    )


def _words(listed: str) -> frozenset[str]:
    return frozenset(unicodedata.normalize("NFC", listed).split())
