"""Telugu for voteens."""

import voteens
from voteens_indic.language import indic_language
from voteens_telugu import words

VOTEENS_INTERFACE = 1

TELUGU = indic_language(
    "Telugu, in its own script or in the WX romanisation.",
    scripts=("Telugu", "Latin"),
    rare_below=7,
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
    return {"telugu": TELUGU}
