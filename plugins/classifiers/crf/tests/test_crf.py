from itertools import pairwise, product

import numpy as np
import pytest
import slow_adagrad
from sklearn_crfsuite import CRF

from support import batches, toy_corpus
from voteens import Corpus, Decoder, Entity, Sentence
from voteens.base.archive import pack
from voteens.features.paper import PaperFeatures
from voteens_crf import Crf, adagrad, loops

FEATURES = {"paper": PaperFeatures(context=(-1, 1))}


@pytest.fixture(scope="module")
def data():
    return batches(toy_corpus(60, noise=0.5), toy_corpus(30, seed=1), FEATURES)


def by_sentence(batch, items):
    return [items[start:end] for start, end in pairwise(batch.text.offsets)]


def named_features(batch):
    return by_sentence(batch, [[*map(str, row), "bias"] for row in batch.features.matrix().tolil().rows])


def test_labels_and_marginals_from_the_arrays_are_those_of_crfsuite(data):
    training, labels, testing = data
    tagger = Crf(c2=0.5, iterations=30).fit(training, labels, np.random.default_rng(0))
    theirs = CRF(c2=0.5, max_iterations=30, all_possible_transitions=True)
    theirs.fit(named_features(training), by_sentence(training, labels.astype(str).tolist()))
    sentences = named_features(testing)
    assert tagger.tag(testing).labels.tolist() == [int(x) for each in sentences for x in theirs.predict_single(each)]
    chances = [token for each in sentences for token in theirs.predict_marginals_single(each)]
    expected = [[token.get(str(label), 0) for label in range(len(testing.label_set))] for token in chances]
    assert tagger.marginals(testing) == pytest.approx(np.array(expected), abs=1e-4)


@pytest.mark.parametrize("algorithm", ["l2sgd", "ap", "pa", "arow", "adagrad"])
def test_the_seed_decides_how_an_online_trainer_shuffles(data, algorithm):
    crf = Crf(algorithm, iterations=2)
    first, other, again = (pack(crf.fit(*data[:2], np.random.default_rng(seed)).save()) for seed in (0, 1, 0))
    assert first == again != other


@pytest.mark.parametrize(("threshold", "expected"), [(None, 0), (0.4, 0), (0.15, 1)])
def test_the_second_best_label_replaces_outside_when_its_chance_passes_the_threshold(threshold, expected):
    named = [Sentence(("x",), (Entity(kind, 0, 1),)) for kind in "AAABB"]
    corpus = Corpus.from_sentences((named + [Sentence(("x",))] * 5) * 5)
    training, labels, _ = batches(corpus, corpus, FEATURES)
    prediction = Crf(second_best=threshold).fit(training, labels, np.random.default_rng(0)).tag(training)
    assert set(prediction.labels) == {expected}
    assert prediction.scores[0] == pytest.approx(0.3 if expected else 0.5, abs=0.01)
    assert not prediction.variants


def test_the_second_best_rule_changes_nothing_but_outside(data):
    training, labels, testing = data
    plain, ruled = (
        Crf(second_best=threshold).fit(training, labels, np.random.default_rng(0)).tag(testing).labels
        for threshold in (None, 0.001)
    )
    assert set(plain[plain != ruled]) == {0}


def test_a_parameter_that_the_algorithm_would_ignore_is_refused():
    with pytest.raises(ValueError, match="'c2' has no effect on the algorithm pa. It is for lbfgs and l2sgd"):  # noqa: RUF043
        Crf("pa", c2=1.0)


def test_expected_counts_equal_a_sum_over_every_path():
    rng, present = np.random.default_rng(0), np.arange(4)[:, None] < [1, 4, 2]
    scores, steps = rng.normal(size=(4, 3, 3)), rng.random((3, 3))
    chances, counts = np.zeros_like(scores), np.zeros_like(steps)
    for sentence, length in enumerate(present.sum(axis=0)):
        paths, places = np.array(list(product(range(3), repeat=length))), np.arange(length)
        odds = np.exp(scores[places, sentence, paths].sum(axis=1)) * steps[paths[:, :-1], paths[:, 1:]].prod(axis=1)
        for path, chance in zip(paths, odds / odds.sum(), strict=True):
            chances[places, sentence, path] += chance
            np.add.at(counts, (path[:-1], path[1:]), chance)
    found, over_odds = scores.reshape(12, 3).astype(np.float32), np.zeros((3, 3), dtype=np.float32)
    rows = np.arange(12).reshape(4, 3).T.copy()
    loops.forward_backward(rows, present.sum(axis=0), steps.astype(np.float32), found, over_odds)
    assert found[present.ravel()] == pytest.approx(chances[present], abs=1e-5)
    assert over_odds * steps == pytest.approx(counts, abs=1e-5)


@pytest.mark.parametrize(("sentences", "dropout", "margin"), [(1, 0.3, 3), (40, 0, 0), (200, 0.3, 3), (200, 0.9, 10)])
def test_compiled_adagrad_learns_the_weights_that_numpy_does(sentences, dropout, margin):
    training, labels, _ = batches(toy_corpus(sentences, noise=0.3), toy_corpus(1), FEATURES)
    settings = {"iterations": 2, "dropout": dropout, "margin": margin}
    found, expected = (
        trainer.train(training, labels, Decoder(np.unique(labels)), np.random.default_rng(0), **settings)
        for trainer in (adagrad, slow_adagrad)
    )
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3, rtol=1e-3)  # Ours are rounded.


def test_adagrad_learns_from_a_corpus_that_is_one_long_sentence():
    corpus = toy_corpus(150)
    whole = Corpus.from_sentences([Sentence(corpus.text.tokens, tuple(Entity(*each) for each in corpus.entities))])
    training, labels, _ = batches(whole, whole, FEATURES)
    found = Crf("adagrad").fit(training, labels, np.random.default_rng(0)).tag(training).labels
    assert (found == labels).mean() > 0.98
