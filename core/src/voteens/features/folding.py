"""Linear members' scores from a row for each word: all that the word adds to itself and to each neighbour."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, groupby
from typing import Any, cast

import attrs
import numpy as np

from voteens.base.arrays import Floats, Ints
from voteens.corpus.text import Text
from voteens.features.coding import FeatureCoder, Vocabulary
from voteens.features.sums import add_neighbours, add_weights
from voteens.interfaces.feature_set import TokenFeature, WordFeature

CACHE_BYTES = 128 * 2**20
_LONGEST_KEPT_WORD = 100
_ENTRY_BYTES = 500
"""At most, for the word and its place in the dict."""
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


def _rows(folds: Sequence[_Fold], found: Sequence[tuple[Sequence[int], Sequence[int]]], count: int) -> Floats:
    """A row for each of `count` things, from each source's `Vocabulary.columns`."""
    rows = np.zeros((count, folds[-1].last_cell), dtype=np.float32)
    if found:
        counts, columns = map(_joined, zip(*found, strict=True))
        starts = np.fromiter(accumulate((len(own) for _, own in found), initial=0), np.int64)
        for fold in folds:
            add_weights(fold.weights, fold.blocks, counts, columns, starts, rows)
    return rows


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
            latest = feature.values, _rows([self.fold], [([*counts, 1], [*columns, 0])], len(counts) + 1)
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
        for member, (coder, weights) in enumerate(members):
            weights, blocks, first = np.ascontiguousarray(weights, dtype=np.float32), [], 0
            for index, (feature, vocabulary) in enumerate(zip(coder.listed(text), coder.vocabularies, strict=True)):
                source = 0
                if isinstance(feature, WordFeature):
                    source = source_of.setdefault((feature.describe, vocabulary.digest), len(source_of))
                    if source == len(self.sources):
                        self.sources.append((member, index, vocabulary))
                blank = vocabulary.blank_for(feature)
                own = [(source, first + at * vocabulary.width, blank, each) for at, each in enumerate(feature.offsets)]
                first += len(own) * vocabulary.width
                if isinstance(feature, WordFeature):
                    blocks += own
                else:
                    self.token_parts[member].append(_TokenPart(index, vocabulary, _Fold.of(weights, own)))
            if first >= len(weights):
                raise ValueError("there are fewer weights than features")
            self.folds.append(_Fold.of(weights, blocks, self.folds[-1].last_cell if self.folds else 0))
        self.outside = _rows(self.folds, [_OUTSIDE] * len(self.sources), 1).tobytes()


class FoldedWeights:
    """Threads may share it: the cache is a dict of bytes, and a full one is replaced, never changed in place."""

    def __init__(self, members: Sequence[tuple[FeatureCoder, Floats]]) -> None:
        """Each member's weights are as `LinearTagger`'s."""
        self._members = members
        self._layout: _Layout | None = None
        self._row_of: dict[str, bytes] = {}

    def scores(self, text: Text) -> Iterator[Floats]:
        """For each member, `[tokens, classes]`."""
        layout = self._layout = self._layout or _Layout(self._members, text)
        features = [coder.listed(text) for coder, _ in self._members]
        offsets, rows = np.ascontiguousarray(text.offsets, dtype=np.int64), self._word_rows(layout, features, text)
        for fold, parts, own in zip(layout.folds, layout.token_parts, features, strict=True):
            scores = fold.weights[-1:].repeat(len(text), axis=0)
            add_neighbours(rows, text.word_ids, offsets, fold.places, fold.first_cell, scores)
            for part in parts:
                part.add(cast(TokenFeature, own[part.feature]), offsets, scores)
            yield scores

    def _word_rows(self, layout: _Layout, features: list[list[WordFeature | TokenFeature]], text: Text) -> Floats:
        """One for each of the text's words, and one for outside the sentence."""
        known, size = self._row_of, len(layout.outside)
        fresh: dict[str, bytes] = {}
        missing = tuple([word for word in text.words if word not in known])
        for start in range(0, len(missing), _WORDS_AT_ONCE):
            words = missing[start : start + _WORDS_AT_ONCE]
            found = [each.word_columns(features[member][index], words) for member, index, each in layout.sources]
            fresh.update(zip(words, map(bytes, _rows(layout.folds, found, len(words)).view(np.uint8)), strict=True))
        joined = b"".join([*(fresh[word] if word in fresh else known[word] for word in text.words), layout.outside])
        room = CACHE_BYTES // (size + _ENTRY_BYTES)
        if len(known) + len(fresh) > room:
            known = self._row_of = {}
        known.update({word: fresh[word] for word in missing[:room] if len(word) <= _LONGEST_KEPT_WORD})
        return np.frombuffer(joined, dtype=np.float32).reshape(len(text.words) + 1, -1)
