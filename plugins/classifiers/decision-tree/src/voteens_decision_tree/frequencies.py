"""Turning features with many values, such as words, into a few numbers that a tree can split on.

A feature's table has a row for each number and a column for each code, and then one for unseen values.
"""

from collections.abc import Sequence

import numpy as np

from voteens import Floats, Ints, Text, without_copies

_FOLDS = 5
_SENTENCES_A_BLOCK = 50
_FEW_VALUES = 3
_LEAST_SHARE = 1e-3


def deal_folds(text: Text) -> Ints:
    """Each token's fold. Neighbouring sentences stay together, because they repeat each other's names, as do copies."""
    originals, places, _ = without_copies(text, 1)
    block = np.clip(originals.sentence_count // (4 * _FOLDS), 1, _SENTENCES_A_BLOCK)
    return np.asarray(places[text.sentence_ids] // block % _FOLDS)


def columns_of(codes: Ints, table: Ints) -> Ints:
    unseen = table.shape[1] - 1
    return np.where((codes >= 0) & (codes < unseen), codes, unseen)


def fit_table(codes: Ints, labels: Ints, smoothing: float) -> Ints:
    """Each label's frequency with each value. A feature with few values, such as a flag, just marks which it has."""
    if _has_few_values(codes):
        return np.asarray(np.unique(codes)[1:, None] == np.arange(codes.max() + 2), dtype=np.int8)
    # Scaled to the amount of text that the numbers of training come from, so that a split means the same in both.
    return _smooth(_count(codes, labels, _shape(codes, labels)) * (1 - 1 / _FOLDS), labels, smoothing)


def cross_fit(
    features: Sequence[Ints], tables: Sequence[Ints], labels: Ints, folds: Ints, rows: Ints, smoothing: float
) -> Floats:
    """The numbers of the tokens `rows`, each from the other folds, as a word's own label must not vouch for it."""
    numbers = np.empty((sum(map(len, tables)), len(rows)), dtype=np.float32)
    parts = np.split(numbers, np.cumsum([len(table) for table in tables])[:-1])
    for codes, table, part in zip(features, tables, parts, strict=True):
        if _has_few_values(codes):
            part[:] = table[:, codes[rows]]
            continue
        counts = _count(codes, labels, table.shape)
        for fold in range(_FOLDS):
            inside, asked = folds == fold, folds[rows] == fold
            others = _smooth(counts - _count(codes[inside], labels[inside], table.shape), labels, smoothing)
            part[:, asked] = others[:, codes[rows[asked]]]
    return numbers.T


def _has_few_values(codes: Ints) -> bool:
    return bool(np.count_nonzero(np.bincount(codes)) <= _FEW_VALUES)


def _shape(codes: Ints, labels: Ints) -> tuple[int, int]:
    return int(labels.max()) + 1, int(codes.max()) + 2


def _count(codes: Ints, labels: Ints, shape: tuple[int, ...]) -> Ints:
    return np.bincount(labels * shape[1] + codes, minlength=shape[0] * shape[1]).reshape(shape)


def _smooth(counts: Ints | Floats, labels: Ints, smoothing: float) -> Ints:
    prior = np.bincount(labels)[:, None] / len(labels)
    shares = (counts + smoothing * prior) / (counts.sum(axis=0) + smoothing)
    # Whole-number log odds: finer values cost the tree time, and let it tell the folds apart.
    return np.asarray(np.log((shares + _LEAST_SHARE) / (1 - shares + _LEAST_SHARE)).round(), dtype=np.int8)
