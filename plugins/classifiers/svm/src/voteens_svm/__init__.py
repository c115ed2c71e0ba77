"""Support vector machine classifier for voteens."""

from functools import partial
from typing import Literal

import attrs
import numpy as np
from attrs.validators import ge, gt, le

import voteens
from voteens import Batch, Decoder, Ints, LinearTagger, State, Tagger

VOTEENS_INTERFACE = 1


@attrs.frozen
class Svm:
    """Support vector machine: linear (Crammer-Singer), or pairwise with a polynomial kernel of degree 2."""

    kernel: Literal["linear", "polynomial"] = "linear"
    c: float = attrs.field(default=0.1, validator=gt(0))
    history: int = attrs.field(default=0, validator=[ge(0), le(10)])
    lean: tuple[float, ...] = ()
    solver: Literal["liblinear", "sequential"] | None = None

    def __attrs_post_init__(self) -> None:
        if self.solver == "sequential" and self.kernel != "linear":
            raise ValueError("the solver 'sequential' is for the linear kernel alone")

    def implied_params(self) -> dict[str, str]:
        return {"solver": "liblinear"}

    def fit(self, batch: Batch, labels: Ints, rng: np.random.Generator) -> Tagger:
        if self.kernel == "polynomial":
            from voteens_svm.training import fit_polynomial

            return fit_polynomial(batch, labels, Decoder(np.unique(labels), self.history, self.lean), self.c, rng)
        if self.solver == "sequential":
            from voteens_svm import sequential

            learn = partial(sequential.learn_linear, c=self.c, rng=rng)
        else:
            from voteens_svm import training

            learn = partial(training.learn_linear, c=self.c, rng=rng)
        return LinearTagger.fit(batch, labels, learn, history=self.history, lean=self.lean)

    def load(self, state: State) -> Tagger:
        if self.kernel == "polynomial":
            from voteens_svm.polynomial import PolynomialTagger

            return PolynomialTagger.load(state, self.history, self.lean)
        return LinearTagger.load(state, history=self.history, lean=self.lean)


@voteens.hookimpl
def voteens_classifiers() -> dict[str, type[Svm]]:
    return {"svm": Svm}
