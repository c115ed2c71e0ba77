"""What holds for every learner that tags through core's decoder."""

import subprocess
import sys

import attrs
import numpy as np
import pytest

from support import batches, round_trip, toy_corpus
from voteens import Batch, Corpus, Entity, LabelSet, Language, Sentence, Text
from voteens.base.archive import pack
from voteens.corpus.scoring import score
from voteens.features.coding import FeatureCoder
from voteens.features.paper import PaperFeatures
from voteens_crf import Crf
from voteens_maxent import MaxEnt
from voteens_naive_bayes import NaiveBayes
from voteens_svm import Svm

FEATURES = {"paper": PaperFeatures(context=(-1, 1))}
LEARNERS = {
    "naive-bayes": NaiveBayes(),
    "maxent": MaxEnt(),
    "maxent-history": MaxEnt(solver="lbfgs", history=2),
    "svm": Svm(),
    "svm-history": Svm(history=1),
    "svm-polynomial": Svm(kernel="polynomial"),
    "svm-polynomial-history": Svm(kernel="polynomial", history=2),
    "crf": Crf(iterations=25),
    "crf-pa": Crf(algorithm="pa"),
    "crf-adagrad": Crf(algorithm="adagrad"),
}
TRAIN, NOISY, TEST = toy_corpus(100), toy_corpus(60, noise=0.4), toy_corpus(25, seed=1)


@pytest.fixture(params=LEARNERS.values(), ids=LEARNERS)
def learner(request):
    return request.param


def fit_and_tag(learner, train, test=TEST, features=FEATURES, scheme="bio"):
    training, labels, testing = batches(train, test, features, scheme)
    tagger = round_trip(learner, learner.fit(training, labels, np.random.default_rng(0)))
    return tagger.tag(testing), testing.label_set


@pytest.mark.parametrize("scheme", ["bio", "iob1", "bioes"])
def test_it_learns_cues_and_endings_and_gives_legal_sequences(learner, scheme):
    prediction, label_set = fit_and_tag(learner, TRAIN, scheme=scheme)
    found = label_set.decode(prediction.labels, TEST.text.offsets)
    assert score(TEST.entities, found).f1 > 70
    assert label_set.encode(found, TEST.text.offsets).tolist() == prediction.labels.tolist()
    assert ((prediction.scores >= 0) & (prediction.scores <= 1)).all()


def test_saving_refitting_and_batching_change_no_bit(learner):
    learner = attrs.evolve(learner, lean=(2.0,))
    training, labels, testing = batches(NOISY, TEST, FEATURES)
    tagger, again = (learner.fit(training, labels, np.random.default_rng(3)) for _ in range(2))
    assert pack(tagger.save()) == pack(again.save())
    whole, loaded = tagger.tag(testing), round_trip(learner, tagger)
    coder = FeatureCoder.fit(FEATURES, NOISY.text, Language())
    texts = [TEST.text.select(np.array(part)) for part in ([0], [1], range(2, 25))]
    parts = [loaded.tag(Batch(text, coder.features(text), testing.label_set)) for text in texts]
    for pick in (lambda p: p.labels, lambda p: p.scores, lambda p: p.variants["lean1"]):
        assert np.concatenate([pick(part) for part in parts]).tolist() == pick(whole).tolist()


def test_leaning_trades_outside_for_entities_and_leaves_the_main_output_alone(learner):
    plain, _ = fit_and_tag(learner, NOISY)
    leaning, _ = fit_and_tag(attrs.evolve(learner, lean=(-1000.0, 1000.0)), NOISY)
    assert leaning.labels.tolist() == plain.labels.tolist()
    assert not leaning.variants["lean1"].any()
    assert leaning.variants["lean2"].all()


@pytest.mark.parametrize("labels", [[0, 0, 0], [3, 3, 3], [0, 3, 0]])
def test_labels_that_training_lacks_are_never_proposed(learner, labels):
    text = Text.from_sentences([["a", "bb", "c"]] * 8)
    batch = Batch(text, FeatureCoder.fit(FEATURES, text, Language()).features(text), LabelSet(("LOC", "PER")))
    tagger = round_trip(learner, learner.fit(batch, np.array(labels * 8), np.random.default_rng(0)))
    assert tagger.tag(batch).labels.tolist() == labels * 8


def test_plain_labels_have_no_outside_to_lean_away_from(learner):
    words = {"dog": "NOUN", "the": "DET", "ran": "VERB"}
    orders = [("the", "dog", "ran"), ("dog", "ran"), ("ran", "the", "dog")] * 5
    corpus = Corpus.from_sentences(
        Sentence(order, tuple(Entity(words[word], at, at + 1) for at, word in enumerate(order))) for order in orders
    )
    prediction, label_set = fit_and_tag(attrs.evolve(learner, lean=(1.0,)), corpus, corpus, scheme="plain")
    assert [label_set.names[label] for label in prediction.labels] == [words[word] for word in corpus.text.tokens]
    assert not prediction.variants


def test_with_no_features_it_favours_the_commonest_label(learner):
    prediction, _ = fit_and_tag(learner, TRAIN, features={})
    assert np.bincount(prediction.labels).argmax() == 0


def test_no_text_gets_no_labels(learner):
    prediction, _ = fit_and_tag(learner, NOISY, Corpus.from_sentences([]))
    assert len(prediction.labels) == 0


def test_previous_labels_tell_apart_tokens_that_look_alike():
    corpus = Corpus.from_sentences([Sentence(("x",) * 6, (Entity("A", 0, 1), Entity("A", 3, 4)))] * 30)
    features = {"paper": PaperFeatures(context=(0, 0), first_word=False, last_word=False, content_words=False)}
    for learner in (MaxEnt(history=2, solver="lbfgs"), Svm(history=2), Svm(kernel="polynomial", history=2)):
        prediction, _ = fit_and_tag(learner, corpus, corpus, features)
        assert prediction.labels.tolist() == [1, 0, 0] * 60


def test_loading_and_tagging_import_no_learning_library(tmp_path):
    training, labels, _ = batches(NOISY, TEST, {})
    states = {name: each.fit(training, labels, np.random.default_rng(0)).save() for name, each in LEARNERS.items()}
    (tmp_path / "states").write_bytes(pack(states))
    script = f"""
import sys, pathlib, voteens, voteens.base.archive
from voteens_crf import Crf; from voteens_maxent import MaxEnt; from voteens_naive_bayes import NaiveBayes
from voteens_svm import Svm
states = voteens.base.archive.unpack(pathlib.Path("states"))
text = voteens.Text.from_sentences([["a"]])
batch = voteens.Batch(text, voteens.Features(1, list), voteens.LabelSet(("LOC", "ORG", "PER")))
for name, learner in {LEARNERS!r}.items():
    learner.load(states[name]).tag(batch)
print(sorted(set(sys.modules) & {{"sklearn", "pycrfsuite"}}))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout == "[]\n"
