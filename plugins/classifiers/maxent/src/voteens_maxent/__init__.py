"""Maximum entropy classifier for voteens."""

import warnings
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Literal

import attrs
import numpy as np
from attrs.validators import ge, gt, le

import voteens
from voteens import Batch, Floats, Ints, LinearTagger, State

if TYPE_CHECKING:
    from scipy.sparse import csr_array

VOTEENS_INTERFACE = 1

_DEFAULT_ITERATIONS = {"saga": 10, "lbfgs": 100}


@attrs.frozen
class MaxEnt:
    """Maximum entropy: multinomial logistic regression with an L2 penalty."""

    stands_in: ClassVar[bool] = True

    c: float = attrs.field(default=1.0, validator=gt(0))
    solver: Literal["saga", "lbfgs"] = "saga"
    iterations: int | None = attrs.field(default=None, validator=attrs.validators.optional(ge(1)))
    history: int = attrs.field(default=0, validator=[ge(0), le(10)])
    lean: tuple[float, ...] = ()

    def implied_params(self) -> dict[str, int]:
        return {"iterations": _DEFAULT_ITERATIONS[self.solver]}

    def fit(self, batch: Batch, labels: Ints, rng: np.random.Generator) -> LinearTagger:
        return LinearTagger.fit(batch, labels, partial(self._learn, rng), history=self.history, lean=self.lean)

    def load(self, state: State) -> LinearTagger:
        return LinearTagger.load(state, history=self.history, lean=self.lean)

    def _learn(self, rng: np.random.Generator, matrix: "csr_array", classes: Ints) -> tuple[Floats, Floats]:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression

        iterations = self.iterations or _DEFAULT_ITERATIONS[self.solver]
        model = LogisticRegression(solver=self.solver, max_iter=iterations, random_state=rng.integers(2**31))
        # scikit-learn 1.10 replaces C with its inverse.
        model.set_params(**({"alpha": 1 / self.c} if "alpha" in model.get_params() else {"C": self.c}))
        # The labels settle long before the weights do, so stopping early is the plan.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(matrix, classes)
        return model.coef_, model.intercept_


@voteens.hookimpl
def voteens_classifiers() -> dict[str, type[MaxEnt]]:
    return {"maxent": MaxEnt}
