"""How the heads of `encoder` learn from related text, which follows the user's own in a batch."""

from math import ceil

import numpy as np

from voteens import Floats, Ints

_MIXED_SHARE = 2 / 3
_RELATED_TO_OWN = 3


def centred(vectors: Floats, corpus_of_token: Ints) -> Floats:
    """With each related corpus moved onto the mean of the user's own. Languages differ most of all in their means."""
    moved, own_mean = vectors.copy(), vectors[corpus_of_token == 0].mean(axis=0, dtype=np.float32)
    for corpus in range(1, corpus_of_token.max() + 1):
        rows = corpus_of_token == corpus
        moved[rows] += (own_mean - vectors[rows].mean(axis=0, dtype=np.float32)).astype(vectors.dtype)
    return moved


def related_by_epoch(own: int, total: int, epochs: int, rng: np.random.Generator) -> list[Ints]:
    """For each epoch, the related examples to learn beside all of the user's. Those are numbered from `own`.

    Each is seen at least once. The last epochs have none, so that the user's own conventions overrule the others.
    """
    related, mixed = np.arange(own, total), ceil(epochs * _MIXED_SHARE)
    if not len(related):
        return [related] * epochs
    size = min(max(ceil(len(related) / mixed), _RELATED_TO_OWN * own), len(related))
    return [*np.resize(rng.permutation(related), (mixed, size)), *[related[:0]] * (epochs - mixed)]
