import numpy as np
import pytest
from nltk.tag.tnt import TnT

from support import batches, round_trip, toy_corpus
from voteens import Corpus, Sentence
from voteens_hmm import Tnt


def with_some_capitals(corpus):
    return Corpus.from_sentences(
        Sentence(tuple(token.title() if "k" in token else token for token in sentence.tokens), sentence.entities)
        for sentence in corpus.sentences()
    )


@pytest.mark.parametrize("capitalization", [False, True])
def test_a_loaded_tagger_agrees_with_nltk_trained_on_the_real_sentences(capitalization):
    corpora = map(with_some_capitals, (toy_corpus(noise=0.4), toy_corpus(60, seed=1)))
    train, labels, test = batches(*corpora, {})
    names = iter(map(str, labels))
    reference = TnT(C=capitalization)
    reference.train([[(token, next(names)) for token in sentence] for sentence in train.text.sentences()])
    classifier = Tnt(capitalization=capitalization)
    tagger = round_trip(classifier, classifier.fit(train, labels, np.random.default_rng(0)))
    expected = [int(label) for sentence in test.text.sentences() for _, label in reference.tag(sentence)]
    assert tagger.tag(test).labels.tolist() == expected


def test_the_state_does_not_hold_the_training_sentences():
    train, labels, _ = batches(toy_corpus(), toy_corpus(1), {})
    state = Tnt().fit(train, labels, np.random.default_rng(0)).save()
    assert np.mean(state["word_ids"] == train.text.word_ids) < 0.2
