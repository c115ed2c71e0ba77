"""Fitting both kinds of machine with scikit-learn's LIBLINEAR."""

import warnings
from itertools import combinations

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from voteens import Batch, Decoder, Floats, Ints, VoteensError
from voteens_svm.polynomial import PolynomialTagger, pair_keys, pair_matrix, pair_values

MAX_PAIRS = 150_000_000
HARD_SHARE, RANDOM_SHARE = 0.15, 0.05
SAMPLED_ABOVE = 2000
"""With fewer `O` tokens than this, all are kept."""

# LIBLINEAR's own default. scikit-learn's is a thousandth of it, which takes several times as long for the same labels.
_TOLERANCE = 0.1


def learn_linear(matrix: sparse.csr_array, classes: Ints, c: float, rng: np.random.Generator) -> tuple[Floats, Floats]:
    return _solve(LinearSVC(C=c, multi_class="crammer_singer"), matrix, classes, rng)


def fit_polynomial(
    batch: Batch, labels: Ints, decoder: Decoder, c: float, rng: np.random.Generator
) -> PolynomialTagger:
    matrix, classes = decoder.examples(batch, labels)
    if batch.label_set.has_outside and matrix.nnz and SAMPLED_ABOVE < (labels == 0).sum() < len(labels):
        kept = _informative(matrix, classes, c, rng)
        matrix, classes = matrix[kept], classes[kept]
    pairs = _repeated_pairs(matrix)
    paired, values = pair_matrix(matrix, pairs), pair_values(pairs)
    contests = list(combinations(range(len(decoder.classes)), 2))
    weights, intercepts = [sparse.csr_array((0, len(pairs)), dtype=np.float32)], np.zeros(len(contests))
    for contest, (earlier, later) in enumerate(contests):
        rows = np.flatnonzero((classes == earlier) | (classes == later))
        wins = classes[rows] == later
        coefficients: Floats = np.zeros((1, len(pairs)))
        if len(pairs):
            examples = paired[rows]
            examples.data = values[examples.indices]
            coefficients, (intercepts[contest],) = _solve(LinearSVC(C=c, loss="hinge"), examples, wins, rng)
        else:
            intercepts[contest] = wins.mean() - 0.5
        weights.append(sparse.csr_array((coefficients * values).astype(np.float32)))
    by_pair = sparse.vstack(weights, format="csr").T.tocsr()
    used = np.diff(by_pair.indptr) > 0
    return PolynomialTagger(decoder, pairs[used], by_pair[used], intercepts)


def _solve(
    model: LinearSVC, matrix: sparse.csr_array, classes: Ints, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    model.set_params(dual=True, tol=_TOLERANCE, random_state=rng.integers(2**31))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(matrix, classes)
    return model.coef_, model.intercept_


def _informative(matrix: sparse.csr_array, classes: Ints, c: float, rng: np.random.Generator) -> Ints:
    """The entity tokens, the `O` tokens that a linear machine finds most like them, and a few of the rest."""
    coefficients, _ = _solve(LinearSVC(C=c), matrix, np.sign(classes), rng)
    outside = np.flatnonzero(classes == 0)
    hardest_first = outside[np.argsort(-(matrix @ coefficients[0])[outside], kind="stable")]
    hard, easy = np.split(hardest_first, [int(HARD_SHARE * len(outside))])
    return np.sort(np.concatenate([np.flatnonzero(classes), hard, easy[rng.random(len(easy)) < RANDOM_SHARE]]))


def _repeated_pairs(matrix: sparse.csr_array) -> Ints:
    """The sorted keys of the pairs that two tokens or more have."""
    counts = np.diff(matrix.indptr).astype(np.int64)
    if (total := int((counts * (counts + 1) // 2).sum())) > MAX_PAIRS:
        raise VoteensError(
            f"the polynomial kernel would need {total:,} pairs of features, and the limit is {MAX_PAIRS:,}. "
            'Use fewer features (character n-grams are many), or kernel = "linear".'
        )
    keys = np.concatenate([np.zeros(0, dtype=np.int64), *(keys.ravel() for _, keys in pair_keys(matrix))])
    keys.sort()
    repeats = keys[1:][keys[1:] == keys[:-1]]
    return np.asarray(repeats[np.diff(repeats, prepend=-1) > 0])
