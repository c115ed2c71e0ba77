"""A tree that scikit-learn grows, kept as arrays and walked in numpy."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import attrs
import numpy as np

from voteens import Batch, Floats, Ints, Prediction, State, VoteensError
from voteens_decision_tree.frequencies import columns_of, cross_fit, deal_folds, fit_table

MAX_TOKENS, MAX_NUMBERS = 2**17, 2**26
"""Past either, the tree grows on a sample of the tokens. The frequencies still come from all of them."""
_LEAF = -1
_USUAL_MIN_LEAF, _TOKENS_A_LEAF_TOKEN = 20, 250


@attrs.frozen
class DecisionTree:
    """CART with entropy, on how often each label goes with each feature value."""

    stands_in: ClassVar[bool] = True

    min_leaf: int | None = attrs.field(default=None, validator=attrs.validators.optional(attrs.validators.ge(1)))
    """The fewest tokens in a leaf. By default 20, or less on a corpus of under 5,000 tokens."""
    max_depth: int | None = attrs.field(default=None, validator=attrs.validators.optional(attrs.validators.ge(1)))
    smoothing: float = attrs.field(default=0.5, validator=[attrs.validators.gt(0), attrs.validators.le(10**6)])
    """How many tokens' worth of the overall label frequencies is mixed into each value's."""

    def fit(self, batch: Batch, labels: Ints, rng: np.random.Generator) -> "TreeTagger":
        from sklearn.tree import DecisionTreeClassifier

        features = list(batch.features.codes().values())
        if not features:
            raise VoteensError("decision-tree needs a feature with one value per token. Leave the paper features on.")
        classes, labels = np.unique(labels, return_inverse=True)
        tables = [fit_table(codes, labels, self.smoothing) for codes in features]
        if not any(map(len, tables)):
            # No feature varies, and scikit-learn refuses a matrix without columns.
            tables[0] = np.zeros((1, tables[0].shape[1]), dtype=np.int8)
        rows, weights = _sample(labels, min(MAX_TOKENS, MAX_NUMBERS // sum(map(len, tables))), rng)
        learner = DecisionTreeClassifier(
            criterion="entropy",
            min_samples_leaf=self.min_leaf or min(_USUAL_MIN_LEAF, 1 + len(labels) // _TOKENS_A_LEAF_TOKEN),
            max_depth=self.max_depth,
            random_state=int(rng.integers(2**31)),
        )
        numbers = cross_fit(features, tables, labels, deal_folds(batch.text), rows, self.smoothing)
        tree = learner.fit(numbers, labels[rows], sample_weight=weights).tree_
        shares = tree.value[:, 0]
        return TreeTagger(
            tables,
            np.column_stack([tree.children_left, tree.children_right]),
            tree.feature.copy(),
            tree.threshold.copy(),
            classes[learner.classes_[shares.argmax(axis=1)]],
            shares.max(axis=1).clip(max=1),
        )

    def load(self, state: State) -> "TreeTagger":
        return TreeTagger(**state)


def _sample(labels: Ints, size: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """About `size` tokens, found by thinning the commonest labels, and weights that make up for the thinning."""
    counts = np.bincount(labels)
    ascending = np.sort(counts)
    # The most that a label may keep when all the rarer ones are kept whole.
    most = ((size - np.cumsum(ascending) + ascending) / np.arange(len(counts), 0, -1)).max()
    chance = np.minimum(1, most / counts)[labels]
    rows = np.flatnonzero(rng.random(len(labels)) < chance)
    return rows, 1 / chance[rows]


@attrs.frozen(eq=False)
class TreeTagger:
    tables: Sequence[Ints]
    children: Ints = attrs.field()
    """`[node, 2]`: where to go when the number is at most the threshold, and when it is above."""
    tested: Ints
    """The number that each node tests, as a row of all the tables one below another."""
    thresholds: Floats
    labels: Ints
    shares: Floats

    @children.validator
    def _ends_in_leaves(self, _field: object, children: Ints) -> None:
        onward = (children > np.arange(len(children))[:, None]).all(axis=1)
        if not (onward | (children[:, 0] == _LEAF)).all():
            raise ValueError("the tree has a branch that leads back toward its root")

    def save(self) -> State:
        return attrs.asdict(self, recurse=False)

    def tag(self, batch: Batch) -> Prediction:
        features = batch.features.codes().values()
        columns = np.array([columns_of(codes, table) for codes, table in zip(features, self.tables, strict=True)])
        numbers, row_starts, row_features = self._rows
        nodes = np.zeros(len(batch.text), dtype=np.int64)
        tokens = np.arange(len(nodes))
        while len(tokens := tokens[self.children[nodes[tokens], 0] != _LEAF]):
            at = nodes[tokens]
            row = self.tested[at]
            above = numbers[row_starts[row] + columns[row_features[row], tokens]] > self.thresholds[at]
            nodes[tokens] = self.children[at, above.astype(np.int8)]
        return Prediction(self.labels[nodes], self.shares[nodes])

    @cached_property
    def _rows(self) -> tuple[Ints, Ints, Ints]:
        """All tables as one flat array, where each row starts in it, and which feature each row is of."""
        heights, widths = np.array([table.shape for table in self.tables]).T
        row_features = np.repeat(np.arange(len(self.tables)), heights)
        row_starts = np.cumsum(widths[row_features]) - widths[row_features]
        return np.concatenate([table.ravel() for table in self.tables]), row_starts, row_features
