"""Hindi for voteens."""

import voteens
from voteens_hindi import words
from voteens_indic.language import indic_language

VOTEENS_INTERFACE = 1

HINDI = indic_language(
    "Hindi, in Devanagari.",
    scripts=("Devanagari",),
    rare_below=15,
    stop_words=words.STOP_WORDS,
    abbreviations=words.ABBREVIATIONS,
    number_words=words.NUMBER_WORDS,
    number_endings=words.NUMBER_ENDINGS,
    months=words.MONTHS,
    weekdays=words.WEEKDAYS,
    doubtful_dates=words.DOUBTFUL_DATES,
    date_words=words.DATE_WORDS,
)


@voteens.hookimpl
def voteens_languages() -> dict[str, voteens.Language]:
    return {"hindi": HINDI}
