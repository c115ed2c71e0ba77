"""Linear members' scores from a row for each word: all that the word adds to itself and to each neighbour."""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import cast

import attrs
import numpy as np

from voteens.base.arrays import Floats, Ints
from voteens.corpus.text import Text
from voteens.features.affixes import AffixTable
from voteens.features.coding import FeatureCoder, Vocabulary
from voteens.features.paper import Affix
from voteens.features.row_cache import RowCache
from voteens.features.sums import add_neighbours, add_weights
from voteens.interfaces.feature_set import TokenFeature, WordFeature

_WORDS_AT_ONCE = 1024
_OUTSIDE = np.zeros(1, dtype=np.int32)
"""The column of a place outside the sentence."""


@attrs.frozen(eq=False)
class _Fold:
    """Some features of one member, as `sums.add_weights` and `sums.add_neighbours` take them."""

    weights: Floats
    blocks: Ints
    places: Ints
    first_cell: int

    @classmethod
    def of(cls, weights: Floats, blocks: Sequence[tuple[int, int, int, int]], first_cell: int = 0) -> "_Fold":
        """Here a block ends with its offset from the token."""
        table = np.array(blocks, dtype=np.int64).reshape(-1, 4)
        places, slots = np.unique(table[:, 3], return_inverse=True)
        table[:, 3] = first_cell + slots * weights.shape[1]
        return cls(weights, table, places, first_cell)

    @property
    def last_cell(self) -> int:
        return self.first_cell + len(self.places) * int(self.weights.shape[1])


@attrs.define(eq=False)
class _TokenPart:
    """A feature that depends on where the token stands."""

    feature: int
    vocabulary: Vocabulary
    fold: _Fold
    _latest: tuple[object, Floats] | None = None

    def add(
        self, feature: TokenFeature, offsets: Ints, scores: Floats, coded: dict[Hashable, tuple[Ints, Ints]]
    ) -> None:
        """`coded` has the columns of values that other members share, for as long as their features are held."""
        latest = self._latest
        if latest is None or latest[0] is not feature.values:
            if (key := (id(feature.values), self.vocabulary.digest)) not in coded:
                counts = np.ones((1, len(feature.values) + 1), dtype=np.int32)
                counts[0, :-1], columns = self.vocabulary.columns(feature.values)
                coded[key] = counts, np.concatenate([columns, _OUTSIDE])
            latest = feature.values, np.zeros((len(feature.values) + 1, self.fold.last_cell), dtype=np.float32)
            add_weights(self.fold.weights, self.fold.blocks, *coded[key], latest[1])
            if isinstance(feature.values, tuple):
                self._latest = latest
        ids = np.ascontiguousarray(feature.rows, dtype=np.int32)
        if len(ids) != len(scores):
            raise ValueError(f"the feature '{feature.name}' does not have a row for each token")
        add_neighbours(latest[1], ids, offsets, self.fold.places, 0, scores)


class _Layout:
    """Where each feature's weights are. Members that describe words alike share a source."""

    def __init__(self, members: Sequence[tuple[FeatureCoder, Floats]], text: Text) -> None:
        listed = [list(zip(coder.listed(text), coder.vocabularies, strict=True)) for coder, _ in members]
        described: dict[Hashable, tuple[int, int, Vocabulary]] = {}
        affixes: dict[Hashable, tuple[Affix, Vocabulary]] = {}
        for member, own in enumerate(listed):
            for index, (feature, vocabulary) in enumerate(own):
                if isinstance(feature, WordFeature) and isinstance(feature.describe, Affix):
                    affixes[feature.describe, vocabulary.digest] = feature.describe, vocabulary
                elif isinstance(feature, WordFeature):
                    described.setdefault((feature.describe, vocabulary.digest), (member, index, vocabulary))
        self._described, self._affixes = list(described.values()), AffixTable.of(list(affixes.values()))
        self._source_of = dict(zip([*described, *affixes], count()))
        self.folds: list[_Fold] = []
        self.token_parts: list[list[_TokenPart]] = []
        for own, (_, weights) in zip(listed, members, strict=True):
            self._place(own, np.ascontiguousarray(weights, dtype=np.float32))
        outside = np.zeros((1, self.folds[-1].last_cell), dtype=np.float32)
        ones = np.ones((len(self._source_of), 1), dtype=np.int32)
        for fold in self.folds:
            add_weights(fold.weights, fold.blocks, ones, _OUTSIDE.repeat(len(ones)), outside)
        self.cache = RowCache(outside[0])

    def _place(self, features: Sequence[tuple[WordFeature | TokenFeature, Vocabulary]], weights: Floats) -> None:
        """Adds a member's fold and token parts."""
        blocks, parts, first = [], [], 0
        for index, (feature, vocabulary) in enumerate(features):
            source = self._source_of[feature.describe, vocabulary.digest] if isinstance(feature, WordFeature) else 0
            blank, width = vocabulary.blank_for(feature), vocabulary.width
            its_blocks = [(source, first + at * width, blank, each) for at, each in enumerate(feature.offsets)]
            first += len(its_blocks) * width
            if isinstance(feature, WordFeature):
                blocks += its_blocks
            else:
                parts.append(_TokenPart(index, vocabulary, _Fold.of(weights, its_blocks)))
        if first >= len(weights):
            raise ValueError("there are fewer weights than features")
        self.folds.append(_Fold.of(weights, blocks, self.folds[-1].last_cell if self.folds else 0))
        self.token_parts.append(parts)

    def fill(self, features: list[list[WordFeature | TokenFeature]], new_words: tuple[str, ...], rows: Floats) -> None:
        for start in range(0, len(new_words), _WORDS_AT_ONCE):
            words, its_rows = new_words[start : start + _WORDS_AT_ONCE], rows[start : start + _WORDS_AT_ONCE]
            counts, found = np.empty((len(self._source_of), len(words)), dtype=np.int32), []
            counts[len(self._described) :] = 1
            for source, (member, index, vocabulary) in enumerate(self._described):
                counts[source], columns = vocabulary.word_columns(features[member][index], words)
                found.append(columns)
            columns = np.concatenate([*found, self._affixes.columns(words).ravel()])
            for fold in self.folds:
                add_weights(fold.weights, fold.blocks, counts, columns, its_rows)


class FoldedWeights:
    """Threads may share it."""

    def __init__(self, members: Sequence[tuple[FeatureCoder, Floats]]) -> None:
        """Each member's weights are as `LinearTagger`'s."""
        self._members = members
        self._layout: _Layout | None = None

    def scores(self, text: Text) -> Iterator[Floats]:
        """For each member, `[tokens, classes]`."""
        layout = self._layout = self._layout or _Layout(self._members, text)
        features = [coder.listed(text) for coder, _ in self._members]
        rows, places = layout.cache.rows(text.words, partial(layout.fill, features))
        offsets, ids = np.ascontiguousarray(text.offsets, dtype=np.int64), places.take(text.word_ids)
        coded: dict[Hashable, tuple[Ints, Ints]] = {}
        for fold, parts, own in zip(layout.folds, layout.token_parts, features, strict=True):
            scores = fold.weights[-1:].repeat(len(ids), axis=0)
            add_neighbours(rows, ids, offsets, fold.places, fold.first_cell, scores)
            for part in parts:
                part.add(cast(TokenFeature, own[part.feature]), offsets, scores, coded)
            yield scores
