"""Training with CRFsuite, and reading its weights out as arrays."""

import ctypes
import sys
import tempfile
from itertools import pairwise

import numpy as np
from sklearn_crfsuite import CRF

from voteens import Batch, Decoder, Floats, Ints


def train(
    batch: Batch, labels: Ints, decoder: Decoder, rng: np.random.Generator, *, iterations: int, **settings: str | float
) -> tuple[Floats, Floats]:
    """Weights and transitions, as `LinearTagger` takes them."""
    matrix, classes = decoder.examples(batch, labels)
    size = len(decoder.classes)
    weights = np.zeros((matrix.shape[1] + 1, size), dtype=np.float32)
    transitions = np.zeros((size, size), dtype=np.float32)
    if size == 1:
        return weights, transitions
    # Numbers as names: CRFsuite's dump of its weights cannot be parsed when a name holds odd characters.
    names = np.array([b"%d" % column for column in range(len(weights))], dtype=object)

    def items(start: int, end: int) -> list[list[bytes]]:
        bounds = matrix.indptr[start : end + 1]
        flat = names[matrix.indices[bounds[0] : bounds[-1]]].tolist()
        return [[*flat[first:last], names[-1]] for first, last in pairwise((bounds - bounds[0]).tolist())]

    sentences = list(pairwise(batch.text.offsets.tolist()))
    targets = list(map(str, classes.tolist()))
    # The online trainers shuffle with C's rand() and take no seed.
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).srand(int(rng.integers(1, 2**31)))
    with tempfile.TemporaryDirectory() as folder:
        model = CRF(
            max_iterations=iterations, all_possible_transitions=True, model_filename=f"{folder}/model", **settings
        )
        model.fit((items(*sentence) for sentence in sentences), (targets[start:end] for start, end in sentences))
        for table, found in ((weights, model.state_features_), (transitions, model.transition_features_)):
            for (row, column), weight in found.items():
                table[int(row), int(column)] = weight
        model.tagger_.close()
    return weights, transitions
