"""IGTree and IB1. Cases are `[feature, case]` arrays of codes from 0, and both answer with labels and their shares."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import attrs
import numpy as np

from voteens import Floats, Ints

_CODE_BITS = 32
# Whole-number weights make ties exact, and sums that fit in 16 bits make the comparison fast.
_TOTAL_WEIGHT = 2**16 - 1
_COMPARISONS_AT_ONCE = 2**18


def gain_ratios(cases: Ints, labels: Ints) -> Floats:
    """What each feature tells of the label, as a share of the feature's own entropy."""
    label_entropy, label_count = _entropy(labels), int(labels.max()) + 1
    ratios = np.zeros(len(cases))
    for index, codes in enumerate(cases):
        if entropy := _entropy(codes):
            ratios[index] = (
                entropy + label_entropy - _entropy(codes.astype(np.int64) * label_count + labels)
            ) / entropy
    return ratios.round(12).clip(min=0)


def _entropy(values: Ints) -> float:
    shares = np.unique(values, return_counts=True)[1] / len(values)
    return float(-(shares * np.log(shares)).sum())


def _majorities(groups: Ints, labels: Ints, label_counts: Ints) -> tuple[Ints, Floats]:
    """The commonest label of each group and its share. A tie goes to the label that is commoner overall."""
    pairs, counts = np.unique(groups.astype(np.int64) * len(label_counts) + labels, return_counts=True)
    group, label = np.divmod(pairs, len(label_counts))
    best = np.lexsort((-label_counts[label], -counts, group))[np.flatnonzero(np.diff(group, prepend=-1))]
    return label[best].astype(np.int32), (counts[best] / np.bincount(groups)).astype(np.float32)


@attrs.frozen(eq=False)
class IgTree:
    """A trie that tests the features in order of gain ratio, and answers from the last node that matches."""

    order: Ints
    branches: Sequence[Ints]
    """For each level below the root, its nodes as (parent, code) in one number, in order."""
    labels: Sequence[Ints]
    """The nodes' labels for each level of the tree, the root's included."""
    shares: Sequence[Floats]

    @classmethod
    def fit(cls, cases: Ints, labels: Ints) -> Self:
        order, label_counts = np.argsort(-gain_ratios(cases, labels), kind="stable"), np.bincount(labels)
        rows, nodes = np.arange(len(labels)), np.zeros(len(labels), dtype=np.int64)
        branches, levels = [], [_majorities(nodes, labels, label_counts)]
        for feature in order:
            mixed = levels[-1][1][nodes] < 1
            if not mixed.any():
                break
            rows = rows[mixed]
            keys, nodes = np.unique(nodes[mixed] << _CODE_BITS | cases[feature, rows], return_inverse=True)
            branches.append(keys)
            levels.append(_majorities(nodes, labels[rows], label_counts))
        return cls(order[: len(branches)], branches, *zip(*levels, strict=True))

    def classify(self, cases: Ints) -> tuple[Ints, Floats]:
        rows, nodes = np.arange(cases.shape[1]), np.zeros(cases.shape[1], dtype=np.int64)
        labels, shares = self.labels[0][nodes], self.shares[0][nodes]
        for level, (feature, keys) in enumerate(zip(self.order, self.branches, strict=True), start=1):
            wanted = nodes << _CODE_BITS | cases[feature, rows]
            nodes = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            found = keys[nodes] == wanted
            rows, nodes = rows[found], nodes[found]
            labels[rows], shares[rows] = self.labels[level][nodes], self.shares[level][nodes]
        return labels, shares


@attrs.frozen(eq=False)
class Ib1:
    """Nearest neighbour by weighted overlap. As in TiMBL, k = 1 means all the cases at the least distance."""

    weights: Ints
    cases: Ints
    labels: Ints

    @classmethod
    def fit(cls, cases: Ints, labels: Ints) -> Self:
        ratios = gain_ratios(cases, labels)
        # In sorted order the cases compress better, and do not spell out the training text.
        order = np.lexsort(cases)
        return cls((ratios / (ratios.sum() or 1) * _TOTAL_WEIGHT).astype(np.uint16), cases[:, order], labels[order])

    def classify(self, cases: Ints) -> tuple[Ints, Floats]:
        labels, shares = np.zeros(cases.shape[1], dtype=np.int32), np.zeros(cases.shape[1], dtype=np.float32)
        step = max(1, _COMPARISONS_AT_ONCE // len(self.labels))
        for start in range(0, len(labels), step):
            part = slice(start, start + step)
            overlap = np.zeros((len(labels[part]), len(self.labels)), dtype=np.uint16)
            for weight, (stored, unseen), codes in zip(self.weights, self._narrowed, cases[:, part], strict=True):
                overlap += (stored == np.minimum(codes, unseen).astype(stored.dtype)[:, None]) * weight
            nearest = np.flatnonzero(overlap == overlap.max(axis=1, keepdims=True))
            asked, neighbours = np.divmod(nearest, len(self.labels))
            labels[part], shares[part] = _majorities(asked, self.labels[neighbours], self._label_counts)
        return labels, shares

    @cached_property
    def _narrowed(self) -> list[tuple[Ints, int]]:
        """Each feature's codes in the smallest type that also holds one code that no case has, and that code."""
        limits = [int(codes.max()) + 1 for codes in self.cases]
        return [(codes.astype(np.min_scalar_type(n)), n) for codes, n in zip(self.cases, limits, strict=True)]

    @cached_property
    def _label_counts(self) -> Ints:
        return np.bincount(self.labels)
