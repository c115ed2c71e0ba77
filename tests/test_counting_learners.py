"""What the learners that count, remember or split must all do, whatever the labels and the text."""

import attrs
import numpy as np
import pytest

from support import batches, round_trip, toy_corpus
from voteens import Corpus, Entity, LabelSet, Sentence
from voteens.features.paper import PaperFeatures
from voteens_decision_tree import DecisionTree
from voteens_hmm import Hmm, Tnt
from voteens_memory_based import MemoryBased

FEATURES = {"paper": PaperFeatures()}
pytestmark = pytest.mark.parametrize(
    "classifier", [Hmm(), Hmm(order=2), Tnt(), MemoryBased(), MemoryBased(use_features=True), DecisionTree()], ids=repr
)


def fit(classifier, batch, labels):
    return classifier.fit(batch, labels, np.random.default_rng(0))


@pytest.mark.parametrize("scheme", ["bio", "iob1", "bioes", "plain"])
def test_it_learns_every_scheme_and_predicts_the_same_after_a_round_trip(classifier, scheme):
    gold = toy_corpus(40, seed=1)
    train, labels, test = batches(toy_corpus(200), gold, FEATURES, scheme)
    wanted = test.label_set.encode(gold.entities, gold.text.offsets)
    tagger = fit(classifier, train, labels)
    before, after = tagger.tag(test), round_trip(classifier, tagger).tag(test)
    type_ids = test.label_set.type_ids
    assert np.mean((type_ids[before.labels] == type_ids[wanted])[wanted > 0]) > 0.9
    assert (before.labels == after.labels).all()
    assert np.array_equal(before.scores, after.scores)


def test_a_sentence_gets_the_same_labels_alone_as_among_others_of_any_length(classifier):
    long = Sentence(toy_corpus(400, seed=2).text.tokens[:2000])
    sentences = [Sentence(("unseen",)), *toy_corpus(5, seed=1).sentences(), long, Sentence(("", "\0", "é"))]
    corpus = toy_corpus(noise=0.3)
    train, labels, test = batches(corpus, Corpus.from_sentences(sentences), FEATURES)
    tagger = fit(classifier, train, labels)
    alone = [tagger.tag(batches(corpus, Corpus.from_sentences([one]), FEATURES)[2]).labels for one in sentences]
    assert (tagger.tag(test).labels == np.concatenate(alone)).all()


@pytest.mark.parametrize("tokens", [("a",), ("a", "b", "c", "d", "e")])
def test_labels_absent_from_training_are_never_given(classifier, tokens):
    corpus = Corpus.from_sentences([Sentence(tokens, (Entity("X", 0, 1),))])
    train, _, test = batches(corpus, toy_corpus(3), FEATURES)
    train, test = (attrs.evolve(batch, label_set=LabelSet(("X", "Y", "Z"))) for batch in (train, test))
    tagger = round_trip(classifier, fit(classifier, train, np.full(len(tokens), 3)))
    assert set(tagger.tag(test).labels) == {3}


def test_no_text_gives_no_labels(classifier):
    train, labels, test = batches(toy_corpus(10), Corpus.from_sentences([]), FEATURES)
    assert len(fit(classifier, train, labels).tag(test).labels) == 0
