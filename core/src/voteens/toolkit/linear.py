"""Tagging with a table of weights, whichever learner filled it."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Self

import attrs
import numpy as np

from voteens.base.arrays import Floats, Ints, State
from voteens.interfaces.classifier import Batch, Prediction
from voteens.toolkit import decoding

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@attrs.frozen(eq=False)
class Decoder:
    """How a learner's scores become legal label sequences.

    A learner sees only the labels that occur in training, numbered from 0 as `classes`.
    """

    classes: Ints
    """Each one's place in the label set."""
    history: int = 0
    """How many previous labels are features."""
    lean: Sequence[float] = ()
    """Each adds a variant, `lean1` and so on, decoded with this much taken off the score of `O`."""

    def examples(self, batch: Batch, labels: Ints) -> tuple["csr_array", Ints]:
        """Each token's features and class. After the batch's own come the gold previous classes, nearest first."""
        from scipy import sparse

        size = len(self.classes)
        targets = np.searchsorted(self.classes, labels)
        one_hot = sparse.eye_array(size + 1, dtype=np.float32, format="csr")
        previous = [one_hot[batch.text.shift(targets, -back, size)] for back in range(1, self.history + 1)]
        matrix = batch.features.matrix()
        return sparse.hstack([matrix, *previous], format="csr") if previous else matrix, targets

    def viterbi(self, batch: Batch, scores: Floats, transitions: Floats, *, marginals: bool = False) -> Prediction:
        """The best sequences under `scores[token, class]` and `transitions[previous, class]`.

        A label is as sure as the softmax of its token's scores or, with `marginals`, as its probability over all the
        legal sequences. A variant's lean does not count.
        """
        steps, offsets = self._legal(batch) + np.pad(transitions, (0, 1)), batch.text.offsets
        paths = decoding.viterbi(scores, steps, offsets, self._biases(batch))
        chances = decoding.marginals(scores, steps, offsets) if marginals else decoding.softmax(scores)
        return self._prediction(paths, chances[np.arange(len(scores)), paths])

    def greedy(self, batch: Batch, score: Callable[[Ints, Ints, Floats], Floats]) -> Prediction:
        """Left to right, by `score(tokens, previous, bias)`, which gives `[tokens, classes]`.

        `previous` is `[tokens, history]`: which of the columns that `examples` appends each token has, counted from
        the first of them. `bias` is to be added to each class's score.
        """
        starts = np.arange(self.history) * (len(self.classes) + 1)
        seen = np.empty((len(batch.text), len(self.classes)), dtype=np.float32)

        def decode(bias: Floats) -> tuple[Ints, Floats]:
            def score_and_keep(tokens: Ints, previous: Ints) -> Floats:
                seen[tokens] = scores = score(tokens, previous + starts, bias)
                return scores

            path = decoding.greedy(score_and_keep, self._legal(batch), batch.text.offsets, self.history)
            return path, decoding.softmax(seen - bias)[np.arange(len(path)), path]

        paths, sureness = zip(*map(decode, self._biases(batch)), strict=True)
        return self._prediction(np.array(paths), np.array(sureness))

    def _legal(self, batch: Batch) -> Floats:
        kept = np.append(self.classes, len(batch.label_set))
        return np.where(batch.label_set.legal[np.ix_(kept, kept)], 0, decoding.FORBIDDEN).astype(np.float32)

    def _biases(self, batch: Batch) -> Floats:
        amounts = [0.0, *self.lean] if batch.label_set.has_outside else [0.0]
        return -np.outer(amounts, self.classes == 0).astype(np.float32)

    def _prediction(self, paths: Ints, sureness: Floats) -> Prediction:
        labels, rows = self.classes[paths], {f"lean{row}": row for row in range(1, len(paths))}
        return Prediction(
            labels[0],
            sureness[0],
            {name: labels[row] for name, row in rows.items()},
            variant_scores={name: sureness[row] for name, row in rows.items()},
        )


@attrs.frozen(eq=False)
class LinearTagger:
    """Scores each class as a sum of feature weights. It decodes greedily if it has a history, and else by Viterbi."""

    decoder: Decoder
    weights: Floats
    """`[features, classes]`, for the columns of `Decoder.examples`, and then a row that every token has."""
    transitions: Floats = attrs.field()
    """`[previous, class]`."""
    scores_marginals: bool = attrs.field(default=False, kw_only=True)
    """Whether its scores are marginal probabilities, as suits a conditional random field. It is saved."""

    @transitions.default
    def _no_transitions(self) -> Floats:
        return np.zeros((self.weights.shape[1],) * 2, dtype=np.float32)

    @classmethod
    def fit(
        cls,
        batch: Batch,
        labels: Ints,
        learn: Callable[["csr_array", Ints], tuple[Floats, Floats]],
        *,
        history: int = 0,
        lean: Sequence[float] = (),
    ) -> Self:
        """`learn(matrix, classes)` returns coefficients and intercepts, shaped as scikit-learn's linear models' are.

        It is only called when there are two classes or more.
        """
        decoder = Decoder(np.unique(labels), history, lean)
        matrix, targets = decoder.examples(batch, labels)
        weights = np.zeros((matrix.shape[1] + 1, len(decoder.classes)), dtype=np.float32)
        if len(decoder.classes) > 1 and matrix.shape[1]:
            coefficients, intercepts = learn(matrix, targets)
            # For two classes, a model may score the second alone.
            weights[:, -len(coefficients) :] = np.vstack([coefficients.T, intercepts])
        else:
            weights[-1] = np.log(np.bincount(targets))
        return cls(decoder, weights)

    def tag(self, batch: Batch) -> Prediction:
        scores = self._scores(batch)
        if not self.decoder.history:
            return self.decoder.viterbi(batch, scores, self.transitions, marginals=self.scores_marginals)
        of_history = self.weights[batch.features.width : -1]

        def score(tokens: Ints, previous: Ints, bias: Floats) -> Floats:
            return np.asarray(scores.take(tokens, axis=0) + of_history.take(previous.T, axis=0).sum(axis=0) + bias)

        return self.decoder.greedy(batch, score)

    def marginals(self, batch: Batch) -> Floats:
        """`[tokens, labels]`: each label's probability, if the weights are those of a conditional random field."""
        chances = np.zeros((len(batch.text), len(batch.label_set)))
        steps = np.pad(self.transitions, (0, 1))
        chances[:, self.decoder.classes] = decoding.marginals(self._scores(batch), steps, batch.text.offsets)
        return chances

    def save(self) -> State:
        # Most weights of an SVM or a CRF are zero.
        used = self.weights != 0
        return {
            "classes": self.decoder.classes,
            "rows": len(self.weights),
            "used": np.packbits(used),
            "weights": self.weights[used],
            "transitions": self.transitions,
            "scores_marginals": self.scores_marginals,
        }

    @classmethod
    def load(cls, state: State, *, history: int = 0, lean: Sequence[float] = ()) -> Self:
        shape = state["rows"], len(state["classes"])
        used = np.unpackbits(state["used"])[: shape[0] * shape[1]].reshape(shape).view(bool)
        weights = np.zeros(shape, dtype=np.float32)
        weights[used] = state["weights"]
        decoder, transitions = (
            Decoder(state["classes"], history, lean),
            state["transitions"].reshape(shape[1], shape[1]),
        )
        # Model format 1 does not say, and its confidences were fitted on the softmax.
        return cls(decoder, weights, transitions, scores_marginals=state.get("scores_marginals", False))

    def _scores(self, batch: Batch) -> Floats:
        return np.asarray(batch.features.dot(self.weights) + self.weights[-1])
