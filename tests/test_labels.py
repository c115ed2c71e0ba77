import numpy as np
import pytest
from ballots import named, random_ballots, seqeval_entities
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score, precision_score, recall_score

from voteens import Entity, LabelSet, Sentence, Spans, Text
from voteens.base.seeds import generator
from voteens.corpus.scoring import oracle_recall, score
from voteens.corpus.splits import deal_folds, hold_out
from voteens.formats.cells import labels_of

seeds = st.integers(0, 10**6)


@given(seeds, st.sampled_from(["bio", "iob1", "io", "bioes"]))
def test_any_labels_decode_as_in_seqeval(seed, scheme):
    label_set, offsets = LabelSet(("A", "B"), scheme), np.array([0, 1, 9, 20])
    labels = np.random.default_rng(seed).integers(len(label_set), size=20)
    assert list(label_set.decode(labels, offsets)) == seqeval_entities(labels, label_set, offsets)


@given(seeds, st.sampled_from(["bio", "iob1", "bioes", "bilou"]))
def test_encoding_gives_legal_labels_that_decode_to_the_same_entities(seed, scheme):
    ballots, gold = random_ballots(seed)
    label_set = LabelSet(gold.types, scheme)
    labels = label_set.encode(gold, ballots.offsets)
    assert list(label_set.decode(labels, ballots.offsets)) == list(gold)
    bounded = np.insert(labels, ballots.offsets, len(label_set))
    assert label_set.legal[bounded[:-1], bounded[1:]].all()


def test_iob1_marks_a_beginning_only_where_two_entities_touch():
    label_set, offsets = LabelSet(("P",), "iob1"), np.array([0, 3, 4])
    labels = label_set.encode(Spans.from_triples([("P", 0, 2), ("P", 2, 3), ("P", 3, 4)]), offsets)
    assert named(labels, label_set, offsets) == [["I-P", "I-P", "B-P"], ["I-P"]]


@given(seeds)
def test_scores_equal_seqevals(seed):
    ballots, gold = random_ballots(seed)
    label_set = LabelSet(gold.types)
    lists = [
        named(label_set.encode(s, ballots.offsets), label_set, ballots.offsets) for s in (gold, ballots.members[0])
    ]
    found = score(gold, ballots.members[0])
    expected = [100 * measure(*lists, zero_division=0) for measure in (precision_score, recall_score, f1_score)]
    assert [found.precision, found.recall, found.f1] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("match", "counts"),
    [("maximal", (1, 2, 2)), ("nested", (2, 3, 3)), ("lexical", (4, 4, 5)), ("lexical-inner", (5, 5, 6))],
)
def test_the_matches_on_a_worked_example(match, counts):
    gold = Spans.from_triples([("NEM", 0, 2), ("NEN", 0, 1), ("NEL", 4, 7)])
    found = score(gold, Spans.from_triples([("NEM", 0, 2), ("NEN", 0, 1), ("NEL", 4, 6)]), match)
    assert (found.correct, found.predicted, found.gold) == counts


def test_the_oracle_finds_what_any_member_found():
    gold = Spans.from_triples([("A", 0, 1), ("A", 2, 3), ("B", 4, 5), ("B", 6, 7)])
    members = [Spans.from_triples([("A", 0, 1), ("A", 4, 5)]), Spans.from_triples([("A", 0, 1), ("B", 6, 7)])]
    assert oracle_recall(gold, members) == 50


@given(st.integers(2, 3000), st.integers(2, 10), seeds)
def test_no_fold_is_empty_and_a_share_is_exact(sentences, folds, seed):
    folds = min(folds, sentences)
    text = Text.from_sentences([str(number)] for number in range(sentences))
    assert np.bincount(deal_folds(text, folds, generator(seed)), minlength=folds).min() > 0
    rest, held = hold_out(text, sentences // folds, generator(seed))
    assert len(held) == sentences // folds
    assert sorted([*rest, *held]) == list(range(sentences))


@given(
    st.lists(st.tuples(st.sampled_from("AB"), st.integers(0, 3), st.integers(1, 2)), unique_by=lambda each: each[1:]),
    st.sampled_from(["bio", "iob1", "io", "bioes", "bilou"]),
)
def test_a_sentence_is_written_with_the_labels_that_learners_get(entities, scheme):
    triples = [(name, 2 * pair, 2 * pair + length) for name, pair, length in entities]
    label_set = LabelSet(("A", "B"), scheme)
    wanted = [label_set.names[each] for each in label_set.encode(Spans.from_triples(triples), np.array([0, 8]))]
    assert labels_of(Sentence(("x",) * 8, tuple(Entity(*each) for each in triples)), scheme) == wanted
