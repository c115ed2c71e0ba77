from itertools import pairwise

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voteens import Corpus, Sentence, Spans
from voteens.corpus.scoring import score
from voteens_html.examples import MAX_EXAMPLES, Piece, choose_examples
from voteens_html.mistakes import find_mistakes


def mistakes(gold, predicted):
    return list(find_mistakes(Spans.from_triples(gold), Spans.from_triples(predicted)))


@pytest.mark.parametrize(
    ("gold", "predicted", "kinds"),
    [
        pytest.param([], [], [], id="nothing"),
        pytest.param([("PER", 0, 2)], [("PER", 0, 2)], [], id="exact"),
        pytest.param([("PER", 0, 2)], [], ["missed"], id="missed"),
        pytest.param([], [("PER", 0, 2)], ["spurious"], id="spurious"),
        pytest.param([("PER", 0, 2)], [("LOC", 0, 2)], ["type"], id="other type"),
        pytest.param([("PER", 0, 2)], [("PER", 0, 1)], ["boundary"], id="too short"),
        pytest.param([("PER", 1, 2)], [("PER", 0, 3)], ["boundary"], id="too long"),
        pytest.param([("PER", 0, 2)], [("LOC", 1, 3)], ["boundary"], id="other extent and type"),
        pytest.param([("PER", 0, 2)], [("PER", 2, 3)], ["missed", "spurious"], id="touching is not overlapping"),
        pytest.param([("ORG", 0, 5)], [("ORG", 0, 1), ("LOC", 3, 4)], ["boundary"], id="split"),
        pytest.param([("PER", 0, 1), ("PER", 1, 2)], [("PER", 0, 2)], ["boundary"], id="merged"),
        pytest.param([("A", 0, 2), ("A", 2, 4)], [("A", 1, 3), ("A", 3, 5)], ["boundary"], id="chained"),
        pytest.param([("A", 0, 1), ("B", 1, 2)], [("B", 0, 1), ("A", 1, 2)], ["type", "type"], id="swapped"),
        pytest.param([("ORG", 0, 3), ("LOC", 0, 1)], [("ORG", 0, 3)], [], id="inner entity left out"),
        pytest.param([("ORG", 0, 3), ("LOC", 0, 1)], [("LOC", 0, 1)], ["boundary"], id="inner entity alone"),
    ],
)
def test_worked_cases_get_their_kinds(gold, predicted, kinds):
    assert [mistake.kind for mistake in mistakes(gold, predicted)] == kinds


def test_an_entity_that_ends_inside_its_token_has_a_wrong_boundary():
    whole = Spans.from_triples([("LOC", 0, 1)])
    [mistake] = find_mistakes(attrs.evolve(whole, cuts=np.array([[0, 4]])), whole)
    assert mistake.kind == "boundary"


@st.composite
def entities(draw):
    cuts = sorted(draw(st.sets(st.integers(0, 12))))
    return [(kind, start, end) for start, end in pairwise(cuts) if (kind := draw(st.sampled_from(["A", "B", None])))]


@given(entities(), entities())
def test_mistakes_account_for_all_that_the_score_counts_as_wrong(gold, predicted):
    found, scored = mistakes(gold, predicted), score(Spans.from_triples(gold), Spans.from_triples(predicted))
    assert sum(len(mistake.gold) for mistake in found) == scored.gold - scored.correct
    assert sum(len(mistake.predicted) for mistake in found) == scored.predicted - scored.correct
    covered = {token for _, start, end in predicted for token in range(start, end)}
    untouched = [entity for entity in gold if covered.isdisjoint(range(*entity[1:]))]
    assert [mistake.gold[0] for mistake in found if mistake.kind == "missed"] == untouched


def corpus_of(*sentences):
    return Corpus.from_sentences(Sentence(tuple(sentence.split())) for sentence in sentences)


def test_an_example_shows_both_readings_of_its_own_sentence_and_its_line():
    tokens = ("at", "Red", "Fort", "today")
    corpus = Corpus.from_sentences(
        [Sentence(("before",)), Sentence(tokens, file="data/test.txt", lines=(3, 4, 5, 6)), Sentence(("after",))]
    )
    (example,) = choose_examples(mistakes([("LOC", 2, 4)], [("ORG", 3, 5)]), corpus)
    assert example.gold == (Piece("at"), Piece("Red Fort", "LOC"), Piece("today"))
    assert example.predicted == (Piece("at Red"), Piece("Fort today", "ORG"))
    assert example.place == "test.txt:4"


def test_a_long_sentence_is_cut_to_the_words_around_the_error():
    (example,) = choose_examples(mistakes([("N", 500, 501)], []), corpus_of(" ".join(map(str, range(1000)))))
    assert " ".join(piece.text for piece in example.gold).split() == ["…", *map(str, range(490, 511)), "…"]


def test_examples_are_few_and_distinct_and_a_rare_type_gets_its_turn():
    words = ["same"] * 5 + [f"name{number}" for number in range(40)] + ["rare"]
    gold = [("LOC" if word == "rare" else "PER", index, index + 1) for index, word in enumerate(words)]
    shown = [example.gold[0].text for example in choose_examples(mistakes(gold, []), corpus_of(*words))]
    assert shown[:3] == ["same", "rare", "name0"]
    assert len(shown) == MAX_EXAMPLES


def test_in_a_nested_run_an_inner_mistake_is_told_apart_from_the_one_round_it():
    gold = Spans.from_triples([("ORG", 0, 4), ("LOC", 2, 4), ("PER", 5, 9), ("PER", 5, 7), ("LOC", 5, 6)])
    predicted = Spans.from_triples([("PER", 2, 4), ("PER", 5, 9)])
    found = [(each.kind, each.start, each.end) for each in find_mistakes(gold, predicted, nested=True)]
    assert found == [("missed", 0, 4), ("type", 2, 4), ("missed", 5, 7), ("missed", 5, 6)]
