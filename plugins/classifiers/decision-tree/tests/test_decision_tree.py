import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from support import batches, round_trip, toy_corpus
from voteens import VoteensError
from voteens.features.paper import PaperFeatures
from voteens_decision_tree import DecisionTree, tree
from voteens_decision_tree.frequencies import cross_fit, fit_table


@pytest.fixture(scope="module")
def data():
    return batches(toy_corpus(300, noise=0.3), toy_corpus(80, seed=1), {"paper": PaperFeatures()})


@pytest.fixture
def learners(monkeypatch):
    """Each scikit-learn tree that gets fitted, with its labels and their weights."""
    fitted, fit = [], DecisionTreeClassifier.fit

    def recording(self, numbers, labels, sample_weight):
        fitted.append((self, labels, sample_weight))
        return fit(self, numbers, labels, sample_weight=sample_weight)

    monkeypatch.setattr(DecisionTreeClassifier, "fit", recording)
    return fitted


def test_a_loaded_tree_agrees_with_scikit_learn(data, learners):
    train, labels, test = data
    classifier = DecisionTree(min_leaf=3)
    tagger = round_trip(classifier, classifier.fit(train, labels, np.random.default_rng(0)))
    numbers = [
        table[:, [code if 0 <= code < table.shape[1] else -1 for code in codes]]
        for codes, table in zip(test.features.codes().values(), tagger.tables, strict=True)
    ]
    learner, prediction = learners[0][0], tagger.tag(test)
    assert learner.get_depth() > 5
    assert (prediction.labels == learner.predict(np.vstack(numbers).T)).all()
    assert prediction.scores == pytest.approx(learner.predict_proba(np.vstack(numbers).T).max(axis=1))


def test_frequencies_of_a_worked_example():
    # Counts are scaled by 4/5, and smoothing adds half a token of each label: value 0 has 2.4 + 0.5 against 0.5.
    table = fit_table(np.array([0, 0, 0, 1, 2, 3]), np.array([1, 1, 1, 0, 0, 0]), smoothing=1)
    assert table[1].tolist() == [round(np.log(2.9 / 0.5)), *[round(np.log(0.5 / 1.3))] * 3, 0]


def test_a_word_seen_once_looks_unseen_in_training():
    codes, labels = np.arange(20), np.arange(20) % 2
    table = fit_table(codes, labels, 1)
    numbers = cross_fit([codes], [table], labels, np.arange(20) % 5, np.arange(20), 1)
    assert (table[:, 0] != table[:, -1]).all()
    assert (numbers == table[:, -1]).all()


def test_a_large_corpus_is_thinned_in_its_commonest_label_and_weighted_back(data, learners, monkeypatch):
    train, labels, _ = data
    monkeypatch.setattr(tree, "MAX_TOKENS", len(labels) // 2)
    DecisionTree().fit(train, labels, np.random.default_rng(0))
    _, kept, weights = learners[0]
    assert len(kept) == pytest.approx(len(labels) / 2, rel=0.1)
    assert (np.bincount(kept)[1:] == np.bincount(labels)[1:]).all()
    assert np.bincount(kept, weights) == pytest.approx(np.bincount(labels), rel=0.1)


@pytest.mark.parametrize("target", [0, -1, -2])
def test_a_tree_with_a_branch_that_could_loop_is_not_loaded(data, target):
    state = DecisionTree().fit(*data[:2], np.random.default_rng(0)).save()
    state["children"][0, 1] = target
    with pytest.raises(ValueError, match="leads back"):
        DecisionTree().load(state)


def test_a_member_without_features_is_told_so():
    train, labels, _ = batches(toy_corpus(5), toy_corpus(1), {})
    with pytest.raises(VoteensError, match="needs a feature"):
        DecisionTree().fit(train, labels, np.random.default_rng(0))
