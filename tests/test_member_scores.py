"""The scores of a fit's outputs, and the defaults that a member's settings spell out."""

from itertools import pairwise, product

import attrs
import numpy as np
import pytest

from support import batches, round_trip, toy_corpus
from voteens import Batch, Decoder, LabelSet, Language, Prediction, Text
from voteens.experiment.members import resolve_member
from voteens.features.coding import FeatureCoder
from voteens.features.paper import PaperFeatures
from voteens.models.fit import Fit
from voteens.plugins.checking import SettingsChecker
from voteens.plugins.registry import Registry
from voteens.toolkit.decoding import softmax
from voteens_crf import Crf
from voteens_testing.classifier import copes_with_unseen_words

NOISY, TEST = toy_corpus(40, noise=0.5), toy_corpus(10, seed=1)


def member(plugin, **params):
    return resolve_member({"plugin": plugin, "params": params}, "bio", (), SettingsChecker(Registry.discover()))


@attrs.frozen
class Says:
    prediction: object

    def fit(self, *_):
        return self

    def tag(self, batch):
        return self.prediction(len(batch.text))


def test_marginals_count_the_legal_sequences_alone():
    rng, label_set, text = np.random.default_rng(0), LabelSet(("A",), "bioes"), Text.from_sentences([list("xyz")])
    scores, transitions = rng.normal(size=(3, 5)), rng.normal(size=(5, 5))
    paths = [path for path in product(range(5), repeat=3) if all(label_set.legal[s] for s in pairwise((5, *path, 5)))]
    odds = np.exp([scores[range(3), path].sum() + sum(transitions[s] for s in pairwise(path)) for path in paths])
    found = Decoder(np.arange(5), lean=[-9, 9]).viterbi(
        Batch(text, None, label_set), scores, transitions, marginals=True
    )
    for labels, sureness in zip(
        (found.labels, *found.variants.values()), (found.scores, *found.variant_scores.values()), strict=True
    ):
        assert sureness == pytest.approx(odds @ (np.array(paths) == labels) / odds.sum(), abs=1e-6)


def test_a_crf_scores_by_marginals_unless_it_was_stored_before_it_did():
    training, labels, testing = batches(NOISY, TEST, {"paper": PaperFeatures()})
    crf = Crf(iterations=10)
    tagger = round_trip(crf, crf.fit(training, labels, np.random.default_rng(0)))
    stored = crf.load({key: value for key, value in tagger.save().items() if key != "scores_marginals"})
    new, old = tagger.tag(testing), stored.tag(testing)
    chances = softmax(testing.features.dot(tagger.weights) + tagger.weights[-1])
    assert old.scores == pytest.approx(
        chances[range(len(chances)), np.searchsorted(tagger.decoder.classes, old.labels)]
    )
    assert np.abs(new.scores - old.scores).max() > 0.1


@pytest.mark.parametrize("spec", [("crf", {"algorithm": "adagrad"}), ("svm", {}), ("svm", {"history": 1})])
def test_a_variant_tells_its_entities_apart_unless_it_was_stored_before_it_did(spec):
    spec = member(spec[0], lean=[0.5], **spec[1])
    saved = Fit.train(spec, NOISY.text, NOISY.entities, Language(), np.random.default_rng(0), None).save()
    assert len(set(Fit.load(spec, saved).outputs(TEST.text)["lean1"].scores)) > 5
    del saved["scores_variants"]
    assert set(Fit.load(spec, saved).outputs(TEST.text)["lean1"].scores) == {0}


def test_a_variant_with_no_scores_takes_them_from_the_main_output():
    text = Text.from_sentences([["a", "b"]])
    tagger = Says(lambda _: Prediction(np.array([1, 0]), np.array([0.9, 0.75]), {"more": np.array([1, 1])}))
    fit = Fit(FeatureCoder.fit({}, text, Language()), (tagger,), LabelSet(("A",)))
    assert fit.outputs(text)["more"].scores.tolist() == [0.9, 0.25]


@pytest.mark.parametrize(("name", "value", "fault"), [("more", 2.0, "from 0 to 1"), ("other", 0.5, "variants lacks")])
def test_conformance_checks_the_scores_of_variants(name, value, fault):
    def prediction(size):
        labels = np.zeros(size, dtype=int)
        return Prediction(labels, None, {"more": labels}, variant_scores={name: np.full(size, value)})

    with pytest.raises(AssertionError, match=fault):
        copes_with_unseen_words(Says(prediction))


def test_implied_defaults_are_spelt_out_and_leave_the_seed_alone():
    short = member("crf", algorithm="adagrad", margin=2.0)
    spelt = short.settings()["params"]
    assert spelt == {"algorithm": "adagrad", "iterations": 6, "dropout": 0.3, "margin": 2.0, "lean": []}
    assert member("crf", **spelt).seed_settings() == short.seed_settings()
    assert short.seed_settings()["params"] == {"algorithm": "adagrad", "margin": 2.0, "lean": []}
    assert member("maxent").settings()["params"]["iterations"] == 10
