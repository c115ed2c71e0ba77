from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

from support import batches
from voteens import Corpus, Entity, Sentence
from voteens.features.paper import PaperFeatures
from voteens_memory_based import MemoryBased
from voteens_memory_based.learners import Ib1, IgTree, gain_ratios
from voteens_memory_based.patterns import parse

# Three features and a label. The codes straddle what one byte holds.
codes = st.sampled_from([0, 1, 255, 256])
examples = st.lists(st.tuples(codes, codes, codes, st.integers(0, 2)), min_size=1, max_size=40)
questions = st.lists(st.tuples(*[codes | st.just(512)] * 3), min_size=1, max_size=10)


def split(rows):
    table = np.array(rows, dtype=np.int32).T
    return table[:-1], table[-1]


def majority(rows, everything):
    votes, overall = Counter(row[-1] for row in rows), Counter(row[-1] for row in everything)
    label = max(votes, key=lambda label: (votes[label], overall[label], -label))
    return label, pytest.approx(votes[label] / len(rows))


@given(examples)
def test_gain_ratio_is_mutual_information_over_split_entropy(rows):
    cases, labels = split(rows)
    expected = [mutual_info_score(labels, codes) / (entropy(np.bincount(codes)) or 1) for codes in cases]
    assert gain_ratios(cases, labels) == pytest.approx(expected, abs=1e-9)


@given(examples, questions)
def test_igtree_answers_from_the_cases_that_match_longest_in_order_of_gain(rows, asked):
    order = np.argsort(-gain_ratios(*split(rows)), kind="stable")
    answers = IgTree.fit(*split(rows)).classify(np.array(asked).T)
    for question, *answer in zip(asked, *answers, strict=True):
        matching = rows
        for feature in order:
            if not (narrower := [row for row in matching if row[feature] == question[feature]]):
                break
            matching = narrower
        assert tuple(answer) == majority(matching, rows)


@given(examples, questions)
def test_ib1_answers_from_all_the_cases_at_the_least_distance(rows, asked):
    learner, ratios = Ib1.fit(*split(rows)), gain_ratios(*split(rows))
    assert learner.weights / 65535 == pytest.approx(ratios / (ratios.sum() or 1), abs=1e-4)
    for question, *answer in zip(asked, *learner.classify(np.array(asked).T), strict=True):
        distances = [sum(int(w) for w, a, b in zip(learner.weights, r, question, strict=False) if a != b) for r in rows]
        nearest = [row for row, distance in zip(rows, distances, strict=True) if distance == min(distances)]
        assert tuple(answer) == majority(nearest, rows)


def test_patterns_read_as_in_mbt():
    assert parse("ddfa") == [("label", -2), ("label", -1), ("ambiguity", 0), ("ambiguity", 1)]
    assert parse("dFapsss") == [("label", -1), ("ambiguity", 1), *(("letter", index) for index in (-3, -2, -1, 0))]
    assert parse("wwFWw") == [("word", -2), ("word", -1), ("word", 0), ("word", 1)]


@pytest.mark.parametrize("pattern", ["", "F", "dda", "afd", "ff", "dfx", "d" * 40 + "f"])
def test_a_bad_pattern_is_refused(pattern):
    with pytest.raises(ValueError, match="not a feature pattern"):
        MemoryBased(known=pattern)


def labelled(*sentences):
    """From sentences such as `a/X b/Y`."""
    pairs = [[item.split("/") for item in sentence.split()] for sentence in sentences]
    return Corpus.from_sentences(
        Sentence(tuple(word for word, _ in row), tuple(Entity(label, i, i + 1) for i, (_, label) in enumerate(row)))
        for row in pairs
    )


def predict(classifier, train, test, feature_sets=None):
    training, labels, testing = batches(train, test, feature_sets or {}, "plain")
    found = classifier.fit(training, labels, np.random.default_rng(0)).tag(testing).labels
    return " ".join(training.label_set.names[label] for label in found)


def test_an_ambiguous_word_follows_the_label_just_given():
    train = labelled(*["the/D can/N", "we/P can/V"] * 3)
    assert predict(MemoryBased(), train, labelled("we/_ can/_", "the/_ can/_")) == "P V D N"


def test_an_unknown_word_is_labelled_like_the_rare_words_and_not_the_common():
    train = labelled("walking/V", "talking/V", "table/N", *["thing/N"] * 9)
    assert predict(MemoryBased(), train, labelled("tying/_")) == "V"
    assert predict(MemoryBased(rare=9), train, labelled("tying/_")) == "N"


def test_the_members_features_count_only_when_asked_for():
    train, test = labelled("1,5/N", "2,7/N", "ab/W", "cd/W", "ef/W"), labelled("3,9/_")
    features = {"paper": PaperFeatures()}
    assert predict(MemoryBased(unknown="Fp"), train, test, features) == "W"
    assert predict(MemoryBased(unknown="Fp", use_features=True), train, test, features) == "N"
