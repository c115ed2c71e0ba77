"""Bengali for voteens."""

import voteens
from voteens_bengali import words
from voteens_indic.language import indic_language

VOTEENS_INTERFACE = 1

BENGALI = indic_language(
    "Bengali, in its own script.",
    scripts=("Bengali",),
    rare_below=10,
    hyphen_joins=True,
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
    return {"bengali": BENGALI}
