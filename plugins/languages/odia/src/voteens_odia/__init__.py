"""Odia for voteens."""

import voteens
from voteens_indic.language import indic_language
from voteens_odia import words

VOTEENS_INTERFACE = 1

ODIA = indic_language(
    "Odia, formerly spelt Oriya, in its own script.",
    scripts=("Oriya",),
    rare_below=8,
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
    return {"odia": ODIA, "oriya": ODIA}
