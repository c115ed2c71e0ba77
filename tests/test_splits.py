import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from voteens import Spans, Text
from voteens.checks.outputs import same_as_gold_notices
from voteens.corpus.splits import deal_folds, hold_out


def text_of(document_lengths):
    documents = np.repeat(np.arange(len(document_lengths)), document_lengths)
    return Text(tuple(map(str, range(len(documents)))), np.arange(len(documents) + 1), {}, documents)


@settings(max_examples=60, derandomize=True)
@given(st.lists(st.integers(1, 120), min_size=2, max_size=40), st.integers(2, 10))
def test_only_a_document_that_would_fill_much_of_a_part_is_divided(lengths, folds):
    text, rng = text_of(lengths), np.random.default_rng(0)
    folds = min(folds, text.sentence_count)
    part = text.sentence_count // folds
    fold_of = deal_folds(text, folds, rng)
    rest, held = hold_out(text, part, rng)

    sizes = np.bincount(fold_of, minlength=folds)
    assert 0 < sizes.min() <= sizes.max() <= 2 * part + 1
    assert abs(len(held) - part) <= part / 4
    assert sorted([*rest, *held]) == list(range(text.sentence_count))
    for document in np.flatnonzero(np.array(lengths) <= part // 2):
        assert len(set(fold_of[text.documents == document])) == 1
        assert document not in text.documents[rest] or document not in text.documents[held]


def test_sentences_that_are_each_a_document_are_still_dealt_in_blocks():
    apart, together = (deal_folds(text_of(each), 5, np.random.default_rng(0)) for each in ([1] * 1000, [1000]))
    assert apart.tolist() == together.tolist()
    assert np.count_nonzero(np.diff(apart)) < 20


def test_a_dev_share_has_its_due_of_a_type_that_keeps_to_a_few_stories():
    text = text_of([1000])
    entities = Spans.from_triples(("PER" if at % 250 < 50 else "LOC", at, at + 1) for at in range(1000))

    def people(seed, balanced):
        return int((hold_out(text, 200, np.random.default_rng(seed), balanced)[1] % 250 < 50).sum())

    assert min(people(seed, None) for seed in range(8)) == 0
    assert {people(seed, entities) for seed in range(8)} == {50}


def test_only_an_output_with_exactly_the_gold_entities_is_suspect():
    gold = Spans.from_triples([("PER", 0, 2), ("LOC", 1, 2), ("LOC", 3, 4)])
    assert [notice.place for notice in same_as_gold_notices(gold, gold.outermost(), "mine")] == ["mine"]
    assert not same_as_gold_notices(gold, gold[gold.starts == 0], "mine")
    assert not same_as_gold_notices(gold, Spans.from_triples([("PER", 0, 2), ("ORG", 3, 4)]), "mine")
    assert not same_as_gold_notices(*[Spans.from_triples([])] * 2, "mine")
