import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from voteens_bengali import BENGALI
from voteens_hindi import HINDI
from voteens_odia import ODIA
from voteens_telugu import TELUGU
from voteens_urdu import URDU


def split(language, line):
    return [" ".join(line[start:end] for start, end in sentence) for sentence in language.split(line)]


@pytest.mark.parametrize(
    ("language", "line", "sentences"),
    [
        (HINDI, "राम आया।सीता गई॥ कौन? मैं!", ["राम आया ।", "सीता गई ॥", "कौन ?", "मैं !"]),
        (HINDI, "वह आया| फिर गया. बस", ["वह आया |", "फिर गया .", "बस"]),
        (BENGALI, "সে এল৷ আমি গেলাম।", ["সে এল ৷", "আমি গেলাম ।"]),
        (ODIA, "ସେ ଆସିଲେ। ମୁଁ ଗଲି।", ["ସେ ଆସିଲେ ।", "ମୁଁ ଗଲି ।"]),
        (URDU, "وہ آئی۔ہم گئے، کیوں؟ بس", ["وہ آئی ۔", "ہم گئے ، کیوں ؟", "بس"]),
        (TELUGU, "అతను వచ్చాడు. nenu veVlYlYAnu.", ["అతను వచ్చాడు .", "nenu veVlYlYAnu ."]),
        (HINDI, "रुको... अच्छा?! ठीक", ["रुको ... अच्छा ? !", "ठीक"]),
    ],
)
def test_sentences_end_at_each_script_s_stops(language, line, sentences):
    assert split(language, line) == sentences


@pytest.mark.parametrize(
    ("language", "line", "tokens"),
    [
        (HINDI, "डॉ.राम और ए.पी.जे. कलाम आए", "डॉ. राम और ए.पी.जे. कलाम आए"),
        (HINDI, "2. एम. एस. राव डॉ॰ सेन से मिले", "2. एम. एस. राव डॉ॰ सेन से मिले"),
        (BENGALI, "ড. সেন ও মো. করিম", "ড. সেন ও মো. করিম"),
        (TELUGU, "డా. ఎన్\u200c. రావు రూ.500", "డా. ఎన్\u200c. రావు రూ. 500"),
        (TELUGU, "dA. bi. rAju 5 mi.grA. wIsAdu", "dA. bi. rAju 5 mi.grA. wIsAdu"),
        (URDU, "ایم۔ اے۔ خان آئے", "ایم۔ اے۔ خان آئے"),
        (ODIA, "ଡା. ଦାସ ୫ କି.ମି. ଗଲେ", "ଡା. ଦାସ ୫ କି.ମି. ଗଲେ"),
    ],
)
def test_abbreviations_keep_their_dot_and_end_no_sentence(language, line, tokens):
    assert split(language, line) == [tokens]


@pytest.mark.parametrize(
    "token",
    ["क्\u200dषत्रिय", "ज़िंदगी", "१,२५,०००.५०", "১২/০৩/২০২০", "۱۲٫۵", "10:30", "19वीं", "ତା’ର", "a.b@example.org"],
)
def test_signs_joiners_and_number_marks_stay_inside_a_token(token):
    assert split(HINDI, f"({token}),") == [f"( {token} ) ,"]


def test_a_number_at_the_end_of_a_sentence_gives_up_the_stop():
    assert split(TELUGU, "ధర 25. సరే") == ["ధర 25 .", "సరే"]


def test_a_hyphen_joins_words_in_bengali_alone():
    assert split(BENGALI, "মা-বাবা") == ["মা-বাবা"]
    assert split(HINDI, "भारत-नेपाल 2023-24") == ["भारत - नेपाल 2023-24"]


def test_a_closing_quote_stays_with_its_sentence_and_an_opening_one_starts_the_next():
    assert split(HINDI, '"चलो।" "नहीं।") फिर') == ['" चलो । "', '" नहीं । " )', "फिर"]


def test_invisible_characters_between_words_are_no_tokens():
    assert split(URDU, "\ufeffوہ\u00a0آیا\u200f \u200c \x00") == ["وہ آیا"]
    assert split(URDU, " \t") == []


PIECES = ["\u095b", "\u09cb", "ড", "डॉ", "ए", "آ", "క", "\u0c48", "é", "≠", "७", ".", "।", "۔", '"', "-", " ", "\u200d"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_every_normal_form_gives_the_same_tokens(line):
    composed, decomposed = (split(HINDI, unicodedata.normalize(form, line)) for form in ("NFC", "NFD"))
    assert composed == [unicodedata.normalize("NFC", sentence) for sentence in decomposed]


@given(st.text(st.sampled_from("कि्.।'-@1 \n") | st.characters()))
def test_tokens_are_in_order_and_leave_out_nothing_visible(line):
    spans = [span for sentence in HINDI.split(line) for span in sentence]
    edges = [0, *(edge for span in spans for edge in span), len(line)]
    assert edges == sorted(edges)
    assert all(start < end and line[start:end].strip() for start, end in spans)
    left_out = "".join(line[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    assert all(unicodedata.category(character) in ("Zs", "Zl", "Zp", "Cc", "Cf") for character in left_out)


def test_a_very_long_line_splits_as_its_parts_do():
    assert split(HINDI, "डॉ. राम ३.५ मील चले। " * 2000) == ["डॉ. राम ३.५ मील चले ।"] * 2000
