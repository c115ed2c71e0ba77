"""Any estimator in the style of scikit-learn as a classifier. It is duck-typed: core imports no learning library."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from voteens.base.arrays import Floats, Ints, State
from voteens.base.errors import VoteensError
from voteens.interfaces.classifier import Batch, Prediction, Tagger
from voteens.toolkit.linear import Decoder, LinearTagger

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_DENSE_BYTES = 512 * 2**20
_TOKENS_AT_ONCE = 2000


class EstimatorClassifier(ABC):
    """Subclass it with an attrs class, and write `estimator`. Each token is one row of the member's features."""

    @abstractmethod
    def estimator(self) -> Any:
        """A new, unfitted estimator or pipeline. Any `random_state` that is left at None is seeded by the run."""

    def fit(self, batch: Batch, labels: Ints, rng: np.random.Generator) -> Tagger:
        decoder = Decoder(np.unique(labels))
        matrix, targets = decoder.examples(batch, labels)
        if len(decoder.classes) == 1 or not matrix.shape[1]:  # Many estimators refuse these.
            weights = np.zeros((matrix.shape[1] + 1, len(decoder.classes)), dtype=np.float32)
            weights[-1] = np.log(np.bincount(targets))
            return LinearTagger(decoder, weights)
        estimator = _seeded(self.estimator(), rng)
        tagger = _EstimatorTagger(estimator, decoder.classes, dense=_fit_sparse_or_dense(estimator, matrix, targets))
        exact = tagger.linear_weights(matrix[rng.permutation(len(targets))[:_TOKENS_AT_ONCE]])
        return tagger if exact is None else LinearTagger(decoder, exact)

    def load(self, state: State) -> Tagger:
        return LinearTagger.load(state)


@attrs.frozen(eq=False)
class _EstimatorTagger:
    estimator: Any
    classes: Ints
    dense: bool

    def tag(self, batch: Batch) -> Prediction:
        matrix = batch.features.matrix()
        chunks = (
            self._as_input(matrix[start : start + _TOKENS_AT_ONCE])
            for start in range(0, len(batch.text), _TOKENS_AT_ONCE)
        )
        if not hasattr(self.estimator, "predict_proba"):
            return Prediction(self.classes[np.concatenate([self.estimator.predict(chunk) for chunk in chunks])])
        chances = np.vstack([self.estimator.predict_proba(chunk) for chunk in chunks])
        return Prediction(self.classes[chances.argmax(axis=1)], chances.max(axis=1).clip(0, 1))

    def save(self) -> State:
        raise NotImplementedError(
            f"{type(self.estimator).__name__} is not a linear model, so only pickle could save it, and a model file "
            "holds no code"
        )

    def linear_weights(self, sample: "csr_array") -> Floats | None:
        """The estimator as `LinearTagger.weights`, if those predict as it does on these rows."""
        if not (hasattr(self.estimator, "coef_") and hasattr(self.estimator, "intercept_")):
            return None
        coefficients = self.estimator.coef_
        coefficients = np.atleast_2d(coefficients.toarray() if hasattr(coefficients, "toarray") else coefficients)
        count = len(self.classes)
        # For two classes, a model may score the second alone.
        if coefficients.shape not in ((count, sample.shape[1]), (1 if count == 2 else count, sample.shape[1])):
            return None
        weights = np.zeros((sample.shape[1] + 1, count), dtype=np.float32)
        weights[:-1, -len(coefficients) :] = coefficients.T
        weights[-1, -len(coefficients) :] = self.estimator.intercept_
        scores = sample @ weights[:-1] + weights[-1]
        of_predicted = scores[np.arange(len(scores)), self.estimator.predict(self._as_input(sample))]
        return weights if np.allclose(of_predicted, scores.max(axis=1), atol=1e-4) else None

    def _as_input(self, rows: "csr_array") -> Any:
        return rows.toarray() if self.dense else rows


def _seeded(estimator: Any, rng: np.random.Generator) -> Any:
    for name, value in estimator.get_params().items():
        if name.rpartition("__")[2] == "random_state" and value is None:
            estimator.set_params(**{name: int(rng.integers(2**31))})
    return estimator


def _fit_sparse_or_dense(estimator: Any, matrix: "csr_array", targets: Ints) -> bool:
    """Fit it, and say whether it needs dense input. Only trying tells: a pipeline's tags are not reliable on this."""
    try:
        estimator.fit(matrix, targets)
    except (TypeError, ValueError) as error:
        if "sparse" not in str(error).lower():
            raise
    else:
        return False
    tokens, width = matrix.shape
    if (size := tokens * width * matrix.dtype.itemsize) > MAX_DENSE_BYTES:
        raise VoteensError(
            f"{type(estimator).__name__} needs dense input, and {tokens:,} tokens with {width:,} features would take "
            f"{size >> 20:,} MiB; the limit is {MAX_DENSE_BYTES >> 20} MiB. Use fewer features, or put a step such as "
            "TruncatedSVD before it in a pipeline."
        )
    estimator.fit(matrix.toarray(), targets)
    return True
