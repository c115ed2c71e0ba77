import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from support import batches, toy_corpus
from voteens.features.paper import PaperFeatures
from voteens_maxent import MaxEnt


@pytest.mark.parametrize("binary", [True, False])
def test_with_no_illegal_steps_labels_and_scores_are_those_of_scikit_learn(binary):
    training, labels, testing = batches(toy_corpus(40, noise=0.5), toy_corpus(20, seed=1), {"paper": PaperFeatures()})
    labels = np.minimum(labels, 1) if binary else np.where(labels % 2, labels, 0)
    found = MaxEnt(c=2.0, solver="lbfgs").fit(training, labels, np.random.default_rng(0)).tag(testing)
    theirs = LogisticRegression(C=2.0).fit(training.features.matrix(), labels)
    assert found.labels.tolist() == theirs.predict(testing.features.matrix()).tolist()
    assert found.scores == pytest.approx(theirs.predict_proba(testing.features.matrix()).max(axis=1), abs=1e-4)
