"""Support vector machine classifier for voteens."""

from functools import partial
from typing import Literal

import attrs
import numpy as np
from attrs.validators import ge, gt, le

import voteens
from voteens import Batch, Decoder, Floats, Ints, LinearTagger, State, Tagger

VOTEENS_INTERFACE = 1

_RELATED_WEIGHT = 0.3
"""What a token of related text counts for. On four pairs of corpora the best weight was 0.1 or 1."""

_ON_NGRAMS = """\
name = "svm-ngrams"
labels = "bioes"
params = { c = 0.1, solver = "sequential", lean = [-0.3, 0.3, 0.6] }
[classifiers.features]
context = [-2, 2]
prefix = 0
suffix = 0
content_words = false
ngrams = { sizes = [1, 5], context = [0, 0] }
shape = {}
"""
_WITH_HISTORY = """\
name = "svm-history"
features = { context = [-2, 2], prefix = 4, suffix = 4, content_words = false, shape = {} }
params = { c = 0.1, solver = "sequential", history = 2, lean = [-0.3, 0.3, 0.6] }
"""
_ONE_VIEW = 'views = ["outermost"]  # of entities that nest; the innermost too would add little but time\n'
_WITH_MIDDLE = 'views = ["middle", "innermost"]  # of entities that nest; the default is the outermost and innermost\n'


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

    @staticmethod
    def recommend(request: voteens.RecipeRequest) -> list[voteens.RecipePart]:
        is_nested = request.data.get("nested")
        on_ngrams = _ONE_VIEW + _ON_NGRAMS if is_nested else _ON_NGRAMS
        with_history = _WITH_MIDDLE + _WITH_HISTORY if is_nested else _WITH_HISTORY
        return [
            voteens.RecipePart("Character n-grams, with each token judged alone.", on_ngrams, order=20),
            voteens.RecipePart("Reads from left to right, and sees its own last two labels.", with_history, order=20),
        ]

    def implied_params(self) -> dict[str, str]:
        return {"solver": "liblinear"}

    def fit(self, batch: Batch, labels: Ints, rng: np.random.Generator) -> Tagger:
        if self.kernel == "polynomial":
            from voteens_svm.training import fit_polynomial

            return fit_polynomial(batch, labels, Decoder(np.unique(labels), self.history, self.lean), self.c, rng)
        if self.solver == "sequential":
            from voteens_svm import sequential

            learn = partial(sequential.learn_linear, c=self.c * _token_weights(batch), rng=rng)
        else:
            from voteens_svm import training

            learn = partial(training.learn_linear, c=self.c, rng=rng)
        return LinearTagger.fit(batch, labels, learn, history=self.history, lean=self.lean)

    def load(self, state: State) -> Tagger:
        if self.kernel == "polynomial":
            from voteens_svm.polynomial import PolynomialTagger

            return PolynomialTagger.load(state, self.history, self.lean)
        return LinearTagger.load(state, history=self.history, lean=self.lean)


def _token_weights(batch: Batch) -> float | Floats:
    if batch.corpus_of_sentence is None:
        return 1.0
    return np.where(batch.corpus_of_sentence[batch.text.sentence_ids] == 0, 1.0, _RELATED_WEIGHT)


@voteens.hookimpl
def voteens_classifiers() -> dict[str, type[Svm]]:
    return {"svm": Svm}
