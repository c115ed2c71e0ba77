"""An output gains nothing by giving a span two types, or by entities that cross."""

from typing import get_args

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import voteens
from support import toy_corpus
from voteens import Spans
from voteens.corpus.scoring import Match, f1_terms, score

GOLD = [("PER", 0, 2), ("LOC", 3, 4), ("PER", 6, 7)]
EXACT = [match for match in get_args(Match) if match != "covered"]
triples = st.lists(st.tuples(st.sampled_from("AB"), st.integers(0, 6), st.integers(1, 3))).map(
    lambda drawn: [(name, start, start + length) for name, start, length in drawn]
)


@pytest.mark.parametrize("match", EXACT)
def test_a_second_type_is_a_wrong_entity_and_an_exact_repeat_is_not(match):
    gold, hedged = Spans.from_triples(GOLD), Spans.from_triples([*GOLD, *(("ORG", *each[1:]) for each in GOLD)])
    found = score(gold, hedged, match)
    assert (found.precision, found.recall) == (50, 100)
    earned, total = f1_terms(gold, hedged, [0, 7], match)[0]
    assert 100 * earned / total == pytest.approx(found.f1)
    assert score(gold, Spans.from_triples(GOLD * 2), match).f1 == 100


@settings(max_examples=100, derandomize=True)
@given(triples)
def test_every_entity_that_is_inside_no_longer_one_counts(output):
    def is_inside(start, end):
        return any(first <= start and end <= last and last - first > end - start for _, first, last in output)

    expected = {each for each in output if not is_inside(*each[1:])}
    assert score(Spans.from_triples([("C", 0, 1)]), Spans.from_triples(output)).predicted == len(expected)


@settings(max_examples=50, derandomize=True)
@given(triples.filter(len), st.sampled_from(EXACT))
def test_gold_labels_that_overlap_score_100_against_themselves(gold, match):
    assert score(Spans.from_triples(gold), Spans.from_triples(gold), match).f1 == 100


@pytest.mark.parametrize("nested", [False, True])
def test_combine_and_compare_give_a_hedging_output_the_same_score(tmp_path, nested):
    gold = toy_corpus(30)
    right = gold.entities
    retyped = attrs.evolve(right, type_ids=(right.type_ids + 1) % len(right.types))
    entities = {"gold": right, "hedged": Spans.join([right, retyped]), "half": right[right.starts % 2 == 0]}
    for name, each in entities.items():
        voteens.write_corpus(attrs.evolve(gold, entities=each).documents(), tmp_path / f"{name}.jsonl", "spans")
    file, *outputs = (tmp_path / f"{name}.jsonl" for name in entities)

    run = voteens.combine(file, outputs, tmp_path / "run", nested=nested, on_notice=lambda _: None)

    assert voteens.compare(file, outputs).scores["hedged"].f1 == pytest.approx(200 / 3)
    hedged = run.results.systems["hedged"]
    assert [hedged.tuning.f1, hedged.cross_validated.f1] == pytest.approx([200 / 3] * 2)
