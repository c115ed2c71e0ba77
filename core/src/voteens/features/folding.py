"""Linear members' scores from a row for each word: all that the word adds to itself and to each neighbour."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, count, groupby
from typing import Any, cast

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


def _add(folds: Sequence[_Fold], found: Sequence[tuple[Sequence[int], Sequence[int]]], rows: Floats) -> None:
    """Adds to each row the weights of its thing, from each source's `Vocabulary.columns`."""
    if found:
        counts, columns = map(_joined, zip(*found, strict=True))
        starts = np.fromiter(accumulate([len(listed) for _, listed in found], initial=0), np.int64)
        for fold in folds:
            add_weights(fold.weights, fold.blocks, counts, columns, starts, rows)


def _joined(parts: Iterable[Sequence[int]]) -> Ints:
    """Lists are joined first, since each conversion to an array costs more than a sentence's numbers do."""
    arrays: list[Any] = []
    for kind, group in groupby(parts, type):
        alike = list(group)
        arrays += [np.fromiter(chain.from_iterable(alike), np.int32)] if kind is list else alike
    return np.concatenate(arrays)


_OUTSIDE = [1], [0]


@attrs.define(eq=False)
class _TokenPart:
    """A feature that depends on where the token stands."""

    feature: int
    vocabulary: Vocabulary
    fold: _Fold
    _latest: tuple[object, Floats] | None = None

    def add(self, feature: TokenFeature, offsets: Ints, scores: Floats) -> None:
        latest = self._latest
        if latest is None or latest[0] is not feature.values:
            counts, columns = self.vocabulary.columns(feature.values)
            latest = feature.values, np.zeros((len(counts) + 1, self.fold.last_cell), dtype=np.float32)
            _add([self.fold], [([*counts, 1], [*columns, 0])], latest[1])
            if isinstance(feature.values, tuple):
                self._latest = latest
        ids = np.ascontiguousarray(feature.rows, dtype=np.int32)
        if len(ids) != len(scores):
            raise ValueError(f"the feature '{feature.name}' does not have a row for each token")
        add_neighbours(latest[1], ids, offsets, self.fold.places, 0, scores)


class _Layout:
    """Where each feature's weights are. Members that describe words alike share a source."""

    def __init__(self, members: Sequence[tuple[FeatureCoder, Floats]], text: Text) -> None:
        self.sources: list[tuple[int, int, Vocabulary]] = []
        self.folds: list[_Fold] = []
        self.token_parts: list[list[_TokenPart]] = [[] for _ in members]
        source_of: dict[Hashable, int] = {}
        affixes: dict[int, tuple[Affix, Vocabulary]] = {}
        for member, (coder, weights) in enumerate(members):
            weights, blocks, first = np.ascontiguousarray(weights, dtype=np.float32), [], 0
            for index, (feature, vocabulary) in enumerate(zip(coder.listed(text), coder.vocabularies, strict=True)):
                source = 0
                if isinstance(feature, WordFeature):
                    source = source_of.setdefault((feature.describe, vocabulary.digest), len(source_of))
                    if source == len(self.sources):
                        self.sources.append((member, index, vocabulary))
                    if isinstance(feature.describe, Affix):
                        affixes[source] = feature.describe, vocabulary
                blank = vocabulary.blank_for(feature)
                its_blocks = [
                    (source, first + at * vocabulary.width, blank, each) for at, each in enumerate(feature.offsets)
                ]
                first += len(its_blocks) * vocabulary.width
                if isinstance(feature, WordFeature):
                    blocks += its_blocks
                else:
                    self.token_parts[member].append(_TokenPart(index, vocabulary, _Fold.of(weights, its_blocks)))
            if first >= len(weights):
                raise ValueError("there are fewer weights than features")
            self.folds.append(_Fold.of(weights, blocks, self.folds[-1].last_cell if self.folds else 0))
        self._affix_rows = dict(zip(affixes, count()))
        self._affixes = AffixTable.of(list(affixes.values()))
        outside = np.zeros((1, self.folds[-1].last_cell), dtype=np.float32)
        _add(self.folds, [_OUTSIDE] * len(self.sources), outside)
        self.cache = RowCache(outside[0])

    def fill(self, features: list[list[WordFeature | TokenFeature]], new_words: tuple[str, ...], rows: Floats) -> None:
        for start in range(0, len(new_words), _WORDS_AT_ONCE):
            words = new_words[start : start + _WORDS_AT_ONCE]
            of_affixes, ones = self._affixes.columns(words), [1] * len(words)
            found = [
                (ones, of_affixes[self._affix_rows[source]])
                if source in self._affix_rows
                else vocabulary.word_columns(features[member][index], words)
                for source, (member, index, vocabulary) in enumerate(self.sources)
            ]
            _add(self.folds, found, rows[start : start + len(words)])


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
        offsets, ids = np.ascontiguousarray(text.offsets, dtype=np.int64), places[text.word_ids]
        for fold, parts, own in zip(layout.folds, layout.token_parts, features, strict=True):
            scores = fold.weights[-1:].repeat(len(text), axis=0)
            add_neighbours(rows, ids, offsets, fold.places, fold.first_cell, scores)
            for part in parts:
                part.add(cast(TokenFeature, own[part.feature]), offsets, scores)
            yield scores
