"""The kernel (x·y + 1)² as explicit pairs of features, and tagging by one machine for each two classes."""

from collections.abc import Iterator, Sequence
from typing import Self

import attrs
import numpy as np
from scipy import sparse

from voteens import Batch, Decoder, Floats, Ints, Prediction, State

_PAIRS_AT_ONCE = 2**21
_SHIFT = 32


def pair_keys(matrix: sparse.csr_array) -> Iterator[tuple[Ints, Ints]]:
    """Some rows at a time, and `[rows, pairs]`: a key for each pair of a row's features, each with itself included."""
    counts = np.diff(matrix.indptr)
    for count in np.unique(counts[counts > 0]).tolist():
        first, second = np.triu_indices(count)
        alike = np.flatnonzero(counts == count)
        size = max(_PAIRS_AT_ONCE // len(first), 1)
        for start in range(0, len(alike), size):
            rows = alike[start : start + size]
            columns = np.sort(matrix.indices[matrix.indptr[rows, None] + np.arange(count)]).astype(np.int64)
            yield rows, (columns << _SHIFT)[:, first] | columns[:, second]


def pair_values(pairs: Ints) -> Floats:
    """The values that make the dot product of two tokens' pairs equal the kernel, but for its constant."""
    with_itself = pairs >> _SHIFT == pairs & (2**_SHIFT - 1)
    return np.asarray(np.sqrt(np.where(with_itself, 3.0, 2.0)))


def pair_matrix(matrix: sparse.csr_array, pairs: Ints) -> sparse.csr_array:
    """`[tokens, pairs]`: 1 where the token has the pair. `pairs` are sorted keys."""
    if not (len(pairs) and matrix.nnz):
        return sparse.csr_array((matrix.shape[0], len(pairs)), dtype=np.float32)
    order, lengths, columns = [], [], []
    for rows, keys in pair_keys(matrix):
        places = np.searchsorted(pairs[:-1], keys)
        known = pairs[places] == keys
        order.append(rows)
        lengths.append(known.sum(axis=1))
        columns.append(places[known].astype(np.int32))
    order.append(np.flatnonzero(np.diff(matrix.indptr) == 0))
    starts = np.cumsum(np.concatenate([[0], *lengths, np.zeros_like(order[-1])])).astype(np.int32)
    parts = np.ones(starts[-1], dtype=np.float32), np.concatenate(columns), starts
    return sparse.csr_array(parts, shape=(matrix.shape[0], len(pairs)))[np.argsort(np.concatenate(order))]


@attrs.frozen(eq=False)
class PolynomialTagger:
    """The class that wins most of its contests is chosen, and its summed margins break ties."""

    decoder: Decoder
    pairs: Ints
    weights: sparse.csr_array
    """`[pairs, contests]`. Contests are ordered as by `numpy.triu_indices`. A positive margin favours the later."""
    intercepts: Floats

    def tag(self, batch: Batch) -> Prediction:
        matrix, size = batch.features.matrix(), len(self.decoder.classes)
        earlier, later = np.triu_indices(size, 1)
        one_hot = sparse.eye_array(size, format="csr")
        gains = one_hot[later] - one_hot[earlier]

        def score(tokens: Ints, previous: Ints, bias: Floats) -> Floats:
            starts = np.arange(len(tokens) + 1) * previous.shape[1]
            shape = len(tokens), previous.shape[1] * (size + 1)
            history = sparse.csr_array((np.ones(previous.size, dtype=np.float32), previous.ravel(), starts), shape)
            paired = pair_matrix(sparse.hstack([matrix[tokens], history], format="csr"), self.pairs)
            margins = (paired @ self.weights).toarray() + self.intercepts + bias[later] - bias[earlier]
            total = margins @ gains
            return np.asarray(np.sign(margins) @ gains + total / (1 + abs(total)))

        return self.decoder.greedy(batch, score)

    def save(self) -> State:
        return {
            "classes": self.decoder.classes,
            "pairs": self.pairs,
            "weights": [self.weights.data, self.weights.indices, self.weights.indptr],
            "intercepts": self.intercepts,
        }

    @classmethod
    def load(cls, state: State, history: int, lean: Sequence[float]) -> Self:
        weights = sparse.csr_array(tuple(state["weights"]), shape=(len(state["pairs"]), len(state["intercepts"])))
        # scipy's compiled code trusts the indices.
        weights.check_format(full_check=True)
        if (np.diff(weights.indptr) < 0).any():
            raise ValueError("the rows of the weights are out of order")
        return cls(Decoder(state["classes"], history, lean), state["pairs"], weights, state["intercepts"])
