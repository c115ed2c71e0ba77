"""An averaged perceptron for voteens."""

import attrs
import numpy as np

import voteens

VOTEENS_INTERFACE = 1


@attrs.frozen
class Perceptron:
    """An averaged perceptron that labels each token from its features."""

    passes: int = attrs.field(default=5, validator=attrs.validators.ge(1))

    def fit(self, batch: voteens.Batch, labels: voteens.Ints, rng: np.random.Generator) -> voteens.Tagger:
        matrix = batch.features.matrix()
        weights = np.zeros((batch.features.width, len(batch.label_set)))
        # Each update times its step. With it, the mean of the weights over all steps needs no running sum.
        timed_updates = np.zeros_like(weights)
        order = np.concatenate([rng.permutation(len(labels)) for _ in range(self.passes)])
        for step, token in enumerate(order):
            active = matrix.indices[matrix.indptr[token] : matrix.indptr[token + 1]]
            guess = weights[active].sum(axis=0).argmax()
            if guess != labels[token]:
                for label, change in ((labels[token], 1), (guess, -1)):
                    weights[active, label] += change
                    timed_updates[active, label] += change * step
        return PerceptronTagger((weights - timed_updates / len(order)).astype(np.float32))

    def load(self, state: voteens.State) -> voteens.Tagger:
        return PerceptronTagger(state["weights"])


@attrs.frozen(eq=False)
class PerceptronTagger:
    weights: voteens.Floats

    def tag(self, batch: voteens.Batch) -> voteens.Prediction:
        return voteens.Prediction(batch.features.dot(self.weights).argmax(axis=1))

    def save(self) -> voteens.State:
        return {"weights": self.weights}


@voteens.hookimpl
def voteens_classifiers() -> dict[str, type[voteens.Classifier]]:
    return {"perceptron": Perceptron}
