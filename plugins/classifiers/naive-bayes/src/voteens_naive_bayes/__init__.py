"""Naive Bayes classifier for voteens."""

from typing import TYPE_CHECKING, ClassVar

import attrs
import numpy as np
from attrs.validators import gt

import voteens
from voteens import Batch, Floats, Ints, LinearTagger, State

if TYPE_CHECKING:
    from scipy.sparse import csr_array

VOTEENS_INTERFACE = 1


@attrs.frozen
class NaiveBayes:
    """Multinomial naive Bayes, decoded by Viterbi over the legal label sequences."""

    stands_in: ClassVar[bool] = True

    alpha: float = attrs.field(default=0.1, validator=gt(0))
    lean: tuple[float, ...] = ()

    def fit(self, batch: Batch, labels: Ints, rng: np.random.Generator) -> LinearTagger:
        return LinearTagger.fit(batch, labels, self._learn, lean=self.lean)

    def load(self, state: State) -> LinearTagger:
        return LinearTagger.load(state, lean=self.lean)

    def _learn(self, matrix: "csr_array", classes: Ints) -> tuple[Floats, Floats]:
        from sklearn.naive_bayes import MultinomialNB

        model = MultinomialNB(alpha=self.alpha).fit(matrix, classes)
        return model.feature_log_prob_, model.class_log_prior_


@voteens.hookimpl
def voteens_classifiers() -> dict[str, type[NaiveBayes]]:
    return {"naive-bayes": NaiveBayes}
