import pytest

import voteens
from voteens import Spans, Text
from voteens_hindi import HINDI
from voteens_telugu import TELUGU


def added(language, words, *entities):
    text = Text.from_sentences([sentence.split() for sentence in words.split("|")])
    return [each for each in language.rules["dates"](text, Spans.from_triples(entities)) if each not in entities]


@pytest.mark.parametrize(
    ("language", "words"),
    [(TELUGU, "సోమవారం , మే 4 2020లో"), (TELUGU, "somavAraM , me 4 2020lo"), (HINDI, "सोमवार , मई ४ २०२०")],
)
def test_a_date_holds_its_parts(language, words):
    assert added(language, words) == [("NETI", 0, 5), ("NETI", 0, 1), ("NETI", 2, 3), ("NEN", 3, 4), ("NETI", 4, 5)]


def test_a_doubtful_name_or_a_small_number_is_no_date_alone():
    assert added(HINDI, "मार्च | 12 | जनवरी") == [("NETI", 2, 3)]


def test_a_measure_holds_no_year_and_no_date_crosses_an_entity():
    assert added(HINDI, "2000 किलो", ("NEM", 0, 2)) == []
    assert added(HINDI, "मई 2020 योजना", ("NETO", 1, 3), ("NETI", 0, 1)) == [("NETI", 1, 2)]


def test_the_rule_is_refused_under_a_tagset_that_lacks_its_types(tmp_path):
    (tmp_path / "train.txt").write_text("राम B-NEP\n", encoding="utf-8")
    data = 'train = "train.txt"\nlanguage = "hindi"\ntagset = "coarse"\nrules = ["dates"]'
    (tmp_path / "e.toml").write_text(f'[data]\n{data}\n[[classifiers]]\nplugin = "hmm"\n')
    with pytest.raises(voteens.VoteensError, match="'dates' writes NEN, NETI, which the tagset lacks"):
        voteens.run(tmp_path / "e.toml", tmp_path / "run")
