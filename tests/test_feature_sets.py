from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import toy_corpus
from voteens import InputFile, Language, Text, VoteensError, WordFeature
from voteens.base.arrays import offsets_of
from voteens.features.coding import FeatureCoder
from voteens.features.ngrams import Ngrams
from voteens.features.paper import PaperFeatures
from voteens.features.shape import Shape
from voteens.features.substrings import Trie
from voteens_columns import Columns
from voteens_gazetteer import Gazetteer


def text_of(*sentences):
    return Text.from_sentences(sentence.split() for sentence in sentences)


def values(feature_set, text, train=None, **language):
    """Each feature's value for each token."""
    state = feature_set.fit(train or text, Language(**language))
    return {
        feature.name: [feature.describe(text.words[word]) for word in text.word_ids]
        if isinstance(feature, WordFeature)
        else [feature.values[row] for row in feature.rows]
        for feature in feature_set.features(text, state)
    }


def test_affixes_are_undefined_for_short_words_and_those_with_digits_or_symbols():
    found = values(PaperFeatures(prefix=3, suffix=3), text_of("ObAmA ab a1b , a-b"))
    assert [found[f"prefix{n}"][0] for n in (1, 2, 3)] == ["O", "Ob", "ObA"]
    assert [found[f"suffix{n}"][0] for n in (1, 2, 3)] == ["A", "mA", "AmA"]
    assert found["suffix2"] == ["mA", "ab", "-", "-", "-"]
    assert found["prefix3"][1] == "-"


def test_affixes_count_code_points_after_nfc_and_take_vowel_signs_as_letters():
    found = values(PaperFeatures(), text_of("दिल्ली \u0958लम \u0915\u093cलम"))
    assert found["prefix2"] == ["दि", "\u0915\u093c", "\u0915\u093c"]


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("1,200.5", "comma+period"),
        ("৫০%", "percent"),
        ("۵٪", "percent"),
        ("1/2", "slash"),
        ("covid-19", "hyphen"),
        ("१९४७", "four"),
        ("19470", ""),
        ("a,b", ""),
    ],
)
def test_digit_patterns_hold_in_any_script(word, expected):
    assert values(PaperFeatures(), text_of(word))["digits"] == [expected]


def test_the_hybrid_paper_has_any_digit_and_four_digits():
    assert values(PaperFeatures(digits=("any", "four")), text_of("1,2 1857 x"))["digits"] == ["any", "any+four", ""]


def test_position_length_and_training_frequency_are_flags():
    found = values(PaperFeatures(), text_of("often rare four", "new"), text_of("often often rare"), rare_below=2)
    assert found["first_word"] == ["yes", "", "", "yes"]
    assert found["last_word"] == ["", "", "yes", "yes"]
    assert found["short_word"] == ["", "yes", "yes", "yes"]
    assert found["infrequent_word"] == ["", "yes", "yes", "yes"]


def test_the_commonest_content_word_reaches_three_places_and_stops_at_the_sentence():
    train = text_of("the the the the , , , , 7 7 7 7 Rain rain snow")
    found = values(PaperFeatures(), text_of("a b c d RAIN", "e"), train, stop_words=frozenset({"the"}))
    assert found["content_word1"] == ["", "yes", "yes", "yes", "yes", ""]
    assert "content_word3" not in found


def test_switches_and_windows_choose_the_features():
    off = dict.fromkeys(["first_word", "last_word", "short_word", "infrequent_word", "content_words"], False)
    paper = PaperFeatures(context=(0, 1), prefix=1, suffix=0, affix_context=(-1, 0), digits=(), **off)
    coder = FeatureCoder.fit({"p": paper}, text_of("a b"), Language())
    assert list(coder.features(text_of("a")).codes()) == ["p.word[0]", "p.word[1]", "p.prefix1[-1]", "p.prefix1[0]"]


@pytest.mark.parametrize("settings", [{"context": (2, -2)}, {"context": (2, 2)}, {"context": (-99, 0)}, {"prefix": -1}])
def test_a_window_must_hold_the_token_and_affixes_are_not_negative(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        PaperFeatures(**settings)


def test_ngrams_mark_both_ends_and_stay_few_for_a_huge_token():
    found = values(Ngrams(sizes=(3, 4)), text_of("abc a " + "x" * 10**5))["characters"]
    assert sorted(found[0]) == [" ab", " abc", "abc", "abc ", "bc "]
    assert list(found[1]) == [" a "]
    assert len(found[2]) < 100


def test_shape_collapses_runs_and_lower_case_is_for_scripts_that_have_it():
    found = values(Shape(), text_of("McDonald NATO Émile १२.५ दिल्ली @a_1"))
    assert found["shape"] == ["XxXx", "XX", "Xx", "9.9", "a", "@x_9"]
    assert found["lower"] == ["mcdonald", "nato", "émile", "", "", "@a_1"]


def test_a_gazetteer_marks_whole_names_within_a_sentence():
    file = InputFile("places.txt", "\ufeffNew  York City\r\n\r\nYork\r\nNew Delhi\r\n".encode())
    text = text_of("New York City and New York", "in New", "Delhi new delhi")
    assert values(Gazetteer((file,)), text)["list1"] == ["B", "S+I", "E", "", "", "S", "", "", "", "", ""]
    assert values(Gazetteer((file,), ignore_case=True), text)["list1"][-2:] == ["B", "E"]


def test_a_gazetteer_tags_from_its_state_without_the_file():
    text = text_of("in Pune")
    saved = FeatureCoder.fit({"g": Gazetteer((InputFile("a", b"Pune"),))}, text, Language()).save()
    codes = FeatureCoder.load({"g": Gazetteer((InputFile("a"),))}, saved).features(text).codes()["g.list1[0]"]
    assert codes[0] != codes[1]


@pytest.mark.parametrize(
    ("content", "message"), [(b"Pune\nAgra\tLOC", "a.txt:2: .*no other column"), (b"\n", "empty"), (b"\xff", "a.txt:1")]
)
def test_a_gazetteer_that_would_be_misread_is_refused(content, message):
    with pytest.raises(ValueError, match=message):
        Gazetteer((InputFile("a.txt", content),))


def test_columns_are_features_and_a_missing_one_is_named():
    text = Text(("a", "b"), offsets_of([2]), {"pos": ("N", "V"), "chunk": ("B", "I")})
    assert values(Columns(), text) == {"pos": ["N", "V"], "chunk": ["B", "I"]}
    assert list(values(Columns(("pos",)), text)) == ["pos"]
    with pytest.raises(VoteensError, match="Did you mean 'pos'"):
        values(Columns(("poss",)), text)
    with pytest.raises(VoteensError, match="'pos' was a feature in training"):
        values(Columns(), text_of("a b"), text)


def test_dot_equals_the_product_with_the_matrix():
    sets = {"paper": PaperFeatures(), "ngrams": Ngrams(), "shape": Shape()}
    features = FeatureCoder.fit(sets, toy_corpus(20).text, Language()).features(toy_corpus(20, seed=1).text)
    weights = np.random.default_rng(0).normal(size=(features.width, 3))
    assert features.dot(weights) == pytest.approx(features.matrix() @ weights)


PIECES = st.text(st.sampled_from("ab \0क\ud800\U0010ffff"), min_size=1, max_size=6)


@given(st.lists(PIECES, max_size=6), st.lists(PIECES, unique=True, max_size=20))
def test_substrings_are_found_as_by_brute_force(texts, patterns):
    expected = [[place for place, pattern in enumerate(patterns, start=1) if pattern in text] for text in texts]
    counts, found = Trie.of(patterns).find(texts)
    assert [sorted(found[start:end]) for start, end in pairwise(offsets_of(counts))] == expected


def test_a_word_has_the_same_ngrams_alone_as_among_many():
    train = toy_corpus(200).text
    coder = FeatureCoder.fit({"ngrams": Ngrams(sizes=(1, 5))}, train, Language())
    words = [*train.words, "aaaaaa", "unseen", "x" * 30 + "".join(train.words[:9])]
    together = coder.features(Text.from_sentences([word] for word in words)).matrix()
    for row, word in enumerate(words):
        assert (coder.features(text_of(word)).matrix() != together[[row]]).nnz == 0
