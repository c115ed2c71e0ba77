import numpy as np
import pytest
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.tree import DecisionTreeRegressor

from voteens_stacker import logistic
from voteens_stacker.evidence import Evidence
from voteens_stacker.trees import fit_trees, tree_logits


def sample(seed, size=3000):
    """No straight line separates these classes."""
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=(size, 8)).astype(np.float32)
    logits = 3 * (numbers[:, 0] > 0.5) * numbers[:, 1] + 2 * np.abs(numbers[:, 2]) - 1.5
    return numbers, (rng.random(size) < expit(logits)).astype(np.float64)


@pytest.fixture(scope="module")
def trees():
    return fit_trees(*sample(0), np.random.default_rng(0))


def test_the_trees_predict_about_as_scikit_learns_do(trees):
    numbers, right = sample(1)
    theirs = HistGradientBoostingClassifier(max_depth=4, l2_regularization=10, max_iter=50).fit(*sample(0))
    ours, expected = expit(tree_logits(trees, numbers)), theirs.predict_proba(numbers)[:, 1]
    assert log_loss(right, ours) < log_loss(right, expected) + 0.02
    assert np.corrcoef(ours, expected)[0, 1] > 0.95


def test_the_arrays_give_what_scikit_learn_gives_for_the_same_trees(trees):
    numbers = sample(1)[0]
    depth = len(trees["facts"])
    corners = (np.arange(2**depth)[:, None] >> np.arange(depth)) & 1
    expected = np.full(len(numbers), trees["bias"])
    for facts, thresholds, values in zip(trees["facts"].T, trees["thresholds"].T, trees["values"], strict=True):
        expected += DecisionTreeRegressor().fit(corners, values).predict(numbers[:, facts] > thresholds)
    assert tree_logits(trees, numbers) == pytest.approx(expected, abs=1e-4)


def test_the_logistic_model_is_scikit_learns():
    numbers, right = sample(0)
    words = 1 + (numbers[:, 2:3] * 2).astype(np.int64) % 5
    evidence = Evidence(numbers, np.zeros_like(words), words)
    # Dividing a column by the root of its penalty gives all columns the one penalty that scikit-learn has.
    design = np.hstack([numbers / logistic._NUMBER_PENALTY**0.5, (words == range(1, 6)) / logistic._WORD_PENALTY**0.5])
    expected = LogisticRegression(tol=1e-8).fit(design, right).decision_function(design)
    found = logistic.logistic_logits(logistic.fit_logistic(evidence, right), evidence)
    assert found == pytest.approx(expected, abs=0.1)  # It stops early.
