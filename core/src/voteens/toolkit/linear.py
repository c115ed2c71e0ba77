"""Tagging with a table of weights, whichever learner filled it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Self

import attrs
import numpy as np

from voteens.base.arrays import Floats, Ints, State
from voteens.corpus.labels import LabelSet
from voteens.interfaces.classifier import Batch, Prediction
from voteens.toolkit import decoding

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from voteens.toolkit.lattice import Lattice


@attrs.frozen(eq=False)
class Decoder:
    """How a learner's scores become legal label sequences.

    A learner sees only the labels that occur in training, numbered from 0 as `classes`.
    """

    classes: Ints
    """Each class's place in the label set."""
    history: int = 0
    """How many previous labels are features."""
    lean: Sequence[float] = ()
    """Each number adds a variant, `lean1` and so on, decoded with that much taken off the score of `O`."""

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
        chain = Chain.of(self, batch.label_set, transitions, marginals)
        return self._prediction(*chain.decode(scores, batch.text.offsets))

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

            path = decoding.greedy(score_and_keep, self._legal(batch.label_set), batch.text.offsets, self.history)
            return path, decoding.softmax(seen - bias)[np.arange(len(path)), path]

        paths, sureness = zip(*map(decode, self._biases(batch.label_set)), strict=True)
        return self._prediction(self.classes[np.array(paths)], np.array(sureness))

    def _legal(self, label_set: LabelSet) -> Floats:
        kept = np.append(self.classes, len(label_set))
        return np.where(label_set.legal[np.ix_(kept, kept)], 0, decoding.FORBIDDEN).astype(np.float32)

    def _biases(self, label_set: LabelSet) -> Floats:
        amounts = [0.0, *self.lean] if label_set.has_outside else [0.0]
        return -np.outer(amounts, self.classes == 0).astype(np.float32)

    def _prediction(self, labels: Ints, sureness: Floats) -> Prediction:
        rows = {name: row for row, name in enumerate(variant_names(len(labels)), start=1)}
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
    """`[previous, class]`: the score of each step from one class to the next."""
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
        chain = Chain.of_tagger(self, batch.label_set)
        return self.decoder._prediction(*chain.decode(self._scores(batch), batch.text.offsets))

    def marginals(self, batch: Batch) -> Floats:
        """`[tokens, labels]`: each label's probability, if the weights are those of a conditional random field."""
        from voteens.toolkit.lattice import Lattice

        chances = np.zeros((len(batch.text), len(batch.label_set)))
        lattice = Lattice.of(np.pad(self.transitions, (0, 1)))
        chances[:, self.decoder.classes] = lattice.marginals(self._scores(batch), batch.text.offsets)
        return chances

    def save(self) -> State:
        # Most weights of an SVM or a CRF are zero.
        used = self.weights != 0
        weights = self.weights[used]
        with np.errstate(over="ignore"):
            halved = weights.astype(np.float16)
        return {
            "classes": self.decoder.classes,
            "rows": len(self.weights),
            "used": np.packbits(used),
            "weights": halved if np.array_equal(halved, weights) else weights,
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


@attrs.frozen(eq=False)
class Chain:
    """All of decoding that does not depend on the text. A model makes it once."""

    classes: Ints
    lattice: "Lattice"
    biases: Floats
    marginals: bool
    history: Floats | None = None
    """The weights of previous labels, as `Lattice.greedy` takes them."""

    @classmethod
    def of(cls, decoder: Decoder, label_set: LabelSet, transitions: Floats, marginals: bool) -> Self:
        from voteens.toolkit.lattice import Lattice

        lattice = Lattice.of(decoder._legal(label_set) + np.pad(transitions, (0, 1)))
        return cls(decoder.classes, lattice, decoder._biases(label_set), marginals)

    @classmethod
    def of_tagger(cls, tagger: LinearTagger, label_set: LabelSet) -> Self:
        decoder, size = tagger.decoder, len(tagger.decoder.classes)
        if not decoder.history:
            return cls.of(decoder, label_set, tagger.transitions, tagger.scores_marginals)
        history = tagger.weights[-1 - decoder.history * (size + 1) : -1].reshape(decoder.history, size + 1, size)
        return attrs.evolve(cls.of(decoder, label_set, np.zeros((size, size)), False), history=history)

    def decode(self, scores: Floats, offsets: Ints, *, scores_outside: bool = True) -> tuple[Ints, Floats]:
        """`[1 + variants, tokens]`: the labels, and how sure each is. Scoring `O` is much of the work."""
        unscored = -1 if scores_outside or self.classes[0] else 0
        if self.history is not None:
            paths, sureness = self.lattice.greedy(scores, offsets, self.biases, self.history, unscored)
        elif self.marginals:
            paths = self.lattice.viterbi(scores, offsets, self.biases)
            sureness = self.lattice.marginals_at(scores, offsets, paths, unscored)
        else:
            paths = self.lattice.viterbi(scores, offsets, self.biases)
            sureness = self.lattice.softmax_at(scores, paths, unscored)
        return self.classes.take(paths), sureness


@cache
def variant_names(labellings: int) -> tuple[str, ...]:
    """The names of all decodings but the first, which is the main output."""
    return tuple(f"lean{row}" for row in range(1, labellings))
