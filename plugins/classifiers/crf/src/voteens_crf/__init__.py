"""Conditional random field classifier for voteens."""

from typing import Literal

import attrs
import numpy as np
from attrs.validators import ge, gt, lt, optional

import voteens
from voteens import Batch, Decoder, Ints, LinearTagger, State, Tagger
from voteens_crf.second_best import SecondBestTagger

VOTEENS_INTERFACE = 1

_PENALTIES = {"lbfgs": ("c1", "c2"), "l2sgd": ("c2",)}
_DEFAULT_C2 = 0.1
_DEFAULT_ITERATIONS = {"lbfgs": 60, "l2sgd": 15, "ap": 10, "pa": 10, "arow": 10}


@attrs.frozen
class Crf:
    """Linear-chain conditional random field, trained by CRFsuite."""

    algorithm: Literal["lbfgs", "l2sgd", "ap", "pa", "arow"] = "lbfgs"
    c1: float | None = attrs.field(default=None, validator=optional(ge(0)))
    c2: float | None = attrs.field(default=None, validator=optional(ge(0)))
    iterations: int | None = attrs.field(default=None, validator=optional(ge(1)))
    second_best: float | None = attrs.field(default=None, validator=optional([gt(0), lt(1)]))
    lean: tuple[float, ...] = ()

    def __attrs_post_init__(self) -> None:
        for name in ("c1", "c2"):
            if getattr(self, name) is not None and name not in _PENALTIES.get(self.algorithm, ()):
                users = " and ".join(algorithm for algorithm, names in _PENALTIES.items() if name in names)
                raise ValueError(f"'{name}' has no effect on the algorithm {self.algorithm}. It is for {users}")
        if self.algorithm == "l2sgd" and self.c2 == 0:
            raise ValueError("'c2' must be above 0 for l2sgd, which takes its step size from it")

    def fit(self, batch: Batch, labels: Ints, rng: np.random.Generator) -> Tagger:
        from voteens_crf.training import train

        decoder = Decoder(np.unique(labels), lean=self.lean)
        weights, transitions = train(
            *decoder.examples(batch, labels),
            batch.text.offsets,
            rng,
            algorithm=self.algorithm,
            c1=self.c1,
            c2=_DEFAULT_C2 if self.c2 is None and self.algorithm in _PENALTIES else self.c2,
            max_iterations=self.iterations or _DEFAULT_ITERATIONS[self.algorithm],
        )
        return self._with_rule(LinearTagger(decoder, weights, transitions))

    def load(self, state: State) -> Tagger:
        return self._with_rule(LinearTagger.load(state, lean=self.lean))

    def _with_rule(self, tagger: LinearTagger) -> Tagger:
        return tagger if self.second_best is None else SecondBestTagger(tagger, self.second_best)


@voteens.hookimpl
def voteens_classifiers() -> dict[str, type[Crf]]:
    return {"crf": Crf}
