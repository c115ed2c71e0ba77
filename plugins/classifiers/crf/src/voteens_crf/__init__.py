"""Conditional random field classifier for voteens."""

from typing import Any, Literal

import attrs
import numpy as np
from attrs.validators import ge, gt, le, lt, optional

import voteens
from voteens import Batch, Decoder, Ints, LinearTagger, State, Tagger
from voteens_crf.second_best import SecondBestTagger

VOTEENS_INTERFACE = 1

# The parameters that each algorithm takes, with their defaults.
_DEFAULTS: dict[str, dict[str, float]] = {
    "lbfgs": {"iterations": 60, "c1": 0.0, "c2": 0.1},
    "l2sgd": {"iterations": 15, "c2": 0.1},
    "ap": {"iterations": 10},
    "pa": {"iterations": 10},
    "arow": {"iterations": 10},
    "adagrad": {"iterations": 6, "dropout": 0.3, "margin": 3.0},
}

_RECOMMENDED = voteens.RecipePart(
    "Usually the best single tagger. Each number in `lean` adds a member at no cost in training: the same fit, "
    "decoded to find more entities (above 0) or only the surest (below 0).",
    """\
name = "crf-ngrams"
labels = "bioes"
params = { algorithm = "adagrad", lean = [-3, -1.5, 1.5, 3] }
[classifiers.features]
context = [-2, 2]
prefix = 0
suffix = 0
content_words = false
ngrams = { sizes = [1, 5], context = [0, 0] }
shape = {}
""",
    order=10,
)


@attrs.frozen
class Crf:
    """Linear-chain conditional random field, trained by CRFsuite or by AdaGrad with dropout."""

    algorithm: Literal["lbfgs", "l2sgd", "ap", "pa", "arow", "adagrad"] = "lbfgs"
    iterations: int | None = attrs.field(default=None, validator=optional(ge(1)))
    c1: float | None = attrs.field(default=None, validator=optional(ge(0)))
    c2: float | None = attrs.field(default=None, validator=optional(ge(0)))
    dropout: float | None = attrs.field(default=None, validator=optional([ge(0.0), le(0.9)]))
    margin: float | None = attrs.field(default=None, validator=optional([ge(0), le(10)]))
    second_best: float | None = attrs.field(default=None, validator=optional([gt(0), lt(1)]))
    lean: tuple[float, ...] = ()

    def __attrs_post_init__(self) -> None:
        for name in ("c1", "c2", "dropout", "margin"):
            if getattr(self, name) is not None and name not in _DEFAULTS[self.algorithm]:
                users = " and ".join(algorithm for algorithm, names in _DEFAULTS.items() if name in names)
                raise ValueError(f"'{name}' has no effect on the algorithm {self.algorithm}. It is for {users}")
        if self.algorithm == "l2sgd" and self.c2 == 0:
            raise ValueError("'c2' must be above 0 for l2sgd, which takes its step size from it")

    @staticmethod
    def recommend(request: voteens.RecipeRequest) -> list[voteens.RecipePart]:
        return [_RECOMMENDED]

    def implied_params(self) -> dict[str, float]:
        return dict(_DEFAULTS[self.algorithm])

    def fit(self, batch: Batch, labels: Ints, rng: np.random.Generator) -> Tagger:
        decoder = Decoder(np.unique(labels), lean=self.lean)
        settings: dict[str, Any] = {
            name: default if getattr(self, name) is None else getattr(self, name)
            for name, default in self.implied_params().items()
        }
        if self.algorithm == "adagrad":
            from voteens_crf import adagrad

            tables = adagrad.train(batch, labels, decoder, rng, **settings)
        else:
            from voteens_crf import crfsuite

            tables = crfsuite.train(batch, labels, decoder, rng, algorithm=self.algorithm, **settings)
        return self._with_rule(LinearTagger(decoder, *tables, scores_marginals=True))

    def load(self, state: State) -> Tagger:
        return self._with_rule(LinearTagger.load(state, lean=self.lean))

    def _with_rule(self, tagger: LinearTagger) -> Tagger:
        return tagger if self.second_best is None else SecondBestTagger(tagger, self.second_best)


@voteens.hookimpl
def voteens_classifiers() -> dict[str, type[Crf]]:
    return {"crf": Crf}
