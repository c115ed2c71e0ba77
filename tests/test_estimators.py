import attrs
import numpy as np
import pytest
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from support import batches, round_trip, toy_corpus
from voteens import EstimatorClassifier, VoteensError
from voteens.features.paper import PaperFeatures
from voteens.testing import CLASSIFIER_CHECKS
from voteens.toolkit import estimators


@attrs.frozen
class Adapted(EstimatorClassifier):
    """Whatever `make` returns."""

    make: object

    def estimator(self):
        return self.make()


def small_forest():
    return RandomForestClassifier(5)


def token_task(classes):
    """Under the plain scheme every label sequence is legal, so decoding changes none of the estimator's answers."""
    train, test = toy_corpus(40, noise=0.2), toy_corpus(20, seed=1)
    training, labels, testing = batches(train, test, {"paper": PaperFeatures()})
    plain = attrs.evolve(training.label_set, scheme="plain")
    return attrs.evolve(training, label_set=plain), labels % classes, attrs.evolve(testing, label_set=plain)


@pytest.mark.parametrize("check", [check for check in CLASSIFIER_CHECKS if "worker" not in check.__name__])
@pytest.mark.parametrize("make", [SGDClassifier, small_forest])
def test_an_adapted_estimator_conforms(make, check):
    check(Adapted(make))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("make", [LogisticRegression, RidgeClassifier, lambda: LinearSVC(fit_intercept=False)])
def test_a_linear_estimator_is_saved_and_predicts_as_it_does(make, classes):
    training, labels, testing = token_task(classes)
    expected = make().fit(training.features.matrix(), labels).predict(testing.features.matrix())
    tagger = Adapted(make).fit(training, labels, np.random.default_rng(0))
    assert round_trip(Adapted(make), tagger).tag(testing).labels.tolist() == expected.tolist()


@pytest.mark.parametrize(
    "make",
    [GaussianNB, lambda: SVC(kernel="linear"), lambda: make_pipeline(TruncatedSVD(5, random_state=0), GaussianNB())],
    ids=["dense", "pairwise weights", "pipeline"],
)
def test_any_other_predicts_as_it_does_and_says_why_it_cannot_be_saved(make, monkeypatch):
    monkeypatch.setattr(estimators, "_TOKENS_AT_ONCE", 70)
    training, labels, testing = token_task(3)
    train, test = (batch.features.matrix() for batch in (training, testing))
    if make is GaussianNB:
        train, test = train.toarray(), test.toarray()
    tagger = Adapted(make).fit(training, labels, np.random.default_rng(0))
    assert tagger.tag(testing).labels.tolist() == make().fit(train, labels).predict(test).tolist()
    with pytest.raises(NotImplementedError, match="only pickle could save it"):
        tagger.save()


def test_the_steps_of_a_pipeline_follow_the_runs_seed():
    training, labels, testing = token_task(3)
    classifier = Adapted(lambda: make_pipeline(small_forest()))
    first, again, other = (
        classifier.fit(training, labels, np.random.default_rng(seed)).tag(testing).scores.tolist() for seed in (0, 0, 1)
    )
    assert first == again != other


def test_dense_input_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(estimators, "MAX_DENSE_BYTES", 1000)
    training, labels, _ = token_task(3)
    with pytest.raises(VoteensError, match=r"GaussianNB needs dense input.*TruncatedSVD"):
        Adapted(GaussianNB).fit(training, labels, np.random.default_rng(0))
