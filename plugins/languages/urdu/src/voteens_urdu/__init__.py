"""Urdu for voteens."""

import voteens
from voteens_indic.language import indic_language
from voteens_urdu import words

VOTEENS_INTERFACE = 1

URDU = indic_language(
    "Urdu, in the Arabic script.",
    scripts=("Arabic",),
    right_to_left=True,
    rare_below=5,
    stop_words=words.STOP_WORDS,
    abbreviations=words.ABBREVIATIONS,
    number_words=words.NUMBER_WORDS,
    number_endings=words.NUMBER_ENDINGS,
    months=words.MONTHS,
    weekdays=words.WEEKDAYS,
    doubtful_dates=words.DOUBTFUL_DATES,
    date_words=words.DATE_WORDS,
    date_endings=words.DATE_ENDINGS,
)


@voteens.hookimpl
def voteens_languages() -> dict[str, voteens.Language]:
    return {"urdu": URDU}
