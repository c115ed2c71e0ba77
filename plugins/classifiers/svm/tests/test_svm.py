import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC

from support import batches, toy_corpus
from voteens import Corpus, Entity, Sentence, VoteensError
from voteens.corpus.scoring import score
from voteens.features.paper import PaperFeatures
from voteens_svm import Svm, sequential, training
from voteens_svm.polynomial import pair_keys, pair_matrix, pair_values

WORDS = {"paper": PaperFeatures(context=(-1, 1), prefix=0, suffix=2, content_words=False)}


def test_explicit_pairs_give_the_polynomial_kernel():
    dense = np.random.default_rng(0).random((30, 8)) < 0.3
    matrix = sparse.csr_array(dense.astype(np.float32))
    pairs = np.unique(np.concatenate([keys.ravel() for _, keys in pair_keys(matrix)]))
    mapped = pair_matrix(matrix, pairs).toarray() * pair_values(pairs)
    assert mapped @ mapped.T + 1 == pytest.approx(((matrix @ matrix.T).toarray() + 1) ** 2)


@pytest.mark.parametrize(("kernel", "learns"), [("polynomial", True), ("linear", False)])
def test_only_the_polynomial_kernel_learns_exclusive_or(kernel, learns):
    corpus = Corpus.from_sentences(
        Sentence((left, "x", right), (Entity("A", 1, 2),) if left == right else ())
        for left in "ab" * 9
        for right in "ab"
    )
    batch, labels, _ = batches(corpus, corpus, WORDS)
    found = Svm(kernel).fit(batch, labels, np.random.default_rng(0)).tag(batch).labels
    assert (found.tolist() == labels.tolist()) == learns


def test_a_sample_of_the_outside_tokens_is_enough():
    test = toy_corpus(40, seed=1)
    batch, labels, testing = batches(toy_corpus(600), test, WORDS)
    assert (labels == 0).sum() > training.SAMPLED_ABOVE
    found = Svm("polynomial", history=1).fit(batch, labels, np.random.default_rng(0)).tag(testing).labels
    assert score(test.entities, testing.label_set.decode(found, test.text.offsets)).f1 > 95


def test_too_many_pairs_are_refused_with_the_way_out(monkeypatch):
    monkeypatch.setattr(training, "MAX_PAIRS", 100)
    with pytest.raises(VoteensError, match='kernel = "linear"'):
        Svm("polynomial").fit(*batches(toy_corpus(10), toy_corpus(1), WORDS)[:2], np.random.default_rng(0))


@pytest.mark.parametrize("part", [1, 2], ids=["indices", "row-starts"])
def test_weights_that_point_outside_their_table_do_not_load(part):
    svm = Svm("polynomial")
    state = svm.fit(*batches(toy_corpus(10), toy_corpus(1), WORDS)[:2], np.random.default_rng(0)).save()
    state["weights"][part][1] = 10**9
    with pytest.raises(ValueError, match="ind"):
        svm.load(state)


@pytest.mark.parametrize(("seed", "size", "c"), [(0, 2, 0.1), (1, 3, 0.01), (2, 5, 1.0), (3, 17, 0.1)])
def test_the_sequential_solver_reaches_liblinears_optimum(seed, size, c):
    rng = np.random.default_rng(seed)
    dense = (rng.random((150, 40)) < 0.1) * (np.arange(150) > 2)[:, None]
    matrix, classes = sparse.csr_array(dense.astype(np.float32)), rng.permutation(150) % size
    theirs = LinearSVC(C=c, multi_class="crammer_singer", tol=1e-5).fit(matrix, classes)
    coefficients, intercepts = sequential.learn_linear(matrix, classes, c, rng, tolerance=1e-5)
    if size == 2:
        coefficients, intercepts = np.diff(coefficients, axis=0), np.diff(intercepts)
    assert coefficients == pytest.approx(theirs.coef_, abs=2e-3)
    assert intercepts == pytest.approx(theirs.intercept_, abs=2e-3)


@pytest.mark.parametrize(("history", "c"), [(0, 0.1), (2, 0.1), (0, 1e300)])
def test_both_solvers_give_nearly_the_same_labels(history, c):
    batch, labels, testing = batches(toy_corpus(200), toy_corpus(40, seed=1), WORDS)
    ours, theirs = (
        svm.fit(batch, labels, np.random.default_rng(0)).tag(testing).labels
        for svm in (Svm(c=c, history=history, solver="sequential"), Svm(c=min(c, 100), history=history))
    )
    assert (ours == theirs).mean() > 0.98


def test_the_sequential_solver_is_refused_for_the_polynomial_kernel():
    with pytest.raises(ValueError, match="linear kernel alone"):
        Svm("polynomial", solver="sequential")
