"""Numbering the values of a member's features. Members that use one feature share the work."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain, count, repeat
from typing import TYPE_CHECKING, Any, Self, cast

import attrs
import numpy as np

from voteens.base.arrays import Ints, State, offsets_of
from voteens.corpus.text import Text
from voteens.features.ngrams import Grams, with_ends
from voteens.interfaces.feature_set import FeatureSet, TokenFeature, WordFeature
from voteens.interfaces.features import Block, Features
from voteens.interfaces.language import Language

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from voteens.features.substrings import Trie

_VALUES_A_WORD_REPAYS = 50
_ONLY_STRINGS = {str}


@attrs.frozen(eq=False)
class Vocabulary:
    """The values that a feature took in training. Column 0 stands for a place outside the sentence."""

    packed: Ints
    """A JSON list in UTF-8. Being an array, it is saved once however many members use it."""

    @classmethod
    def of(cls, values: Sequence[str | Sequence[str]]) -> Self:
        listed = json.dumps(list(dict.fromkeys(_flatten(values)[0])), ensure_ascii=False)
        return cls(np.frombuffer(listed.encode(errors="surrogatepass"), dtype=np.uint8))

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(self.packed.tobytes()).digest()

    @cached_property
    def values(self) -> list[str]:
        return list(json.loads(self.packed.tobytes()))

    @cached_property
    def _column_of(self) -> dict[str, int]:
        return dict(zip(self.values, count(1)))

    @cached_property
    def _trie(self) -> "Trie":
        from voteens.features.substrings import Trie

        return Trie.of(self.values)

    @property
    def width(self) -> int:
        return len(self.values) + 1

    def blank_for(self, feature: WordFeature | TokenFeature) -> int:
        """The column of the empty string, which switches no feature on, or -1."""
        return -1 if _is_grams(feature) else self._column_of.get("", -1)

    def columns(self, values: Sequence[str | Sequence[str]]) -> tuple[list[int] | int, Ints]:
        """How many columns each of `values` has, and those columns in turn, with -1 for an unseen value."""
        counts: list[int] | int = 1
        if set(map(type, values)) != _ONLY_STRINGS:
            rows = [dict.fromkeys([each] if isinstance(each, str) else each) for each in values]
            counts, values = list(map(len, rows)), list(chain.from_iterable(rows))
        return counts, np.fromiter(map(self._column_of.get, values, repeat(-1)), np.int32, len(values))  # type: ignore[arg-type]

    def word_columns(self, feature: WordFeature | TokenFeature, words: tuple[str, ...]) -> tuple[Any, Any]:
        """`columns` of the words' values."""
        assert isinstance(feature, WordFeature)
        describe = feature.describe
        if isinstance(describe, Grams):
            return self._trie.find(list(map(with_ends, words)))
        return self.columns(list(map(describe, words)))

    def table_of_words(self, feature: WordFeature, words: tuple[str, ...]) -> tuple["csr_array", Ints | None]:
        from scipy import sparse

        shape = len(words) + 1, self.width
        if _is_grams(feature):
            counts, found = self.word_columns(feature, words)
            starts = offsets_of(np.append(counts, 1)).astype(np.int32)
            parts = np.ones(len(found) + 1, dtype=np.float32), np.append(found, np.int32(0)), starts
            return _binary(sparse.csr_array(parts, shape=shape)), None
        # `find` reads all values on each call, which a few words do not repay.
        if feature.find is None or len(words) * _VALUES_A_WORD_REPAYS < len(self.values):
            return self.table(list(map(feature.describe, words)))
        rows, found = feature.find(words, self.values)
        cells = np.append(rows, len(words)).astype(np.int32), np.append(found + 1, 0).astype(np.int32)
        return _binary(sparse.csr_array((np.ones(len(rows) + 1, dtype=np.float32), cells), shape=shape)), None

    def table(self, values: Sequence[str | Sequence[str]]) -> tuple["csr_array", Ints | None]:
        """A row for each of `values` and a last one for outside the sentence; and their codes if each is one string."""
        from scipy import sparse

        flat, lengths = _flatten(values)
        columns = np.append(np.fromiter(map(self._column_of.get, flat, repeat(-1)), np.int32, len(flat)), np.int32(0))
        known = (columns >= 0) & (columns != self._column_of.get("", -1))
        row_starts = offsets_of(known.astype(np.int32))
        if lengths is not None:
            row_starts = row_starts[offsets_of([*lengths, 1])]
        parts = np.ones(known.sum(), dtype=np.float32), columns[known], row_starts.astype(np.int32)
        table = sparse.csr_array(parts, shape=(len(values) + 1, len(self.values) + 1))
        return _binary(table), columns if lengths is None else None


def _is_grams(feature: WordFeature | TokenFeature) -> bool:
    return isinstance(feature, WordFeature) and isinstance(feature.describe, Grams)


def _binary(table: "csr_array") -> "csr_array":
    table.sum_duplicates()
    table.data[:] = 1
    return table


def _flatten(values: Sequence[str | Sequence[str]]) -> tuple[Sequence[str], list[int] | None]:
    """All values, and how many each row has unless every row is one string."""
    is_string = {issubclass(kind, str) for kind in set(map(type, values))}
    if False not in is_string:
        return cast(Sequence[str], values), None
    if True in is_string:
        values = [[value] if isinstance(value, str) else value for value in values]
    return list(chain.from_iterable(values)), list(map(len, values))


@attrs.frozen(eq=False)
class FeatureCoder:
    """A member's feature sets, fitted on its training text."""

    sets: Mapping[str, FeatureSet]
    states: Mapping[str, State]
    vocabularies: Sequence[Vocabulary]

    @classmethod
    def fit(cls, sets: Mapping[str, FeatureSet], text: Text, language: Language) -> Self:
        states = {name: feature_set.fit(text, language) for name, feature_set in sets.items()}
        return cls(sets, states, [_vocabulary(feature, text) for feature in _features(sets, states, text)])

    @classmethod
    def load(cls, sets: Mapping[str, FeatureSet], saved: State) -> Self:
        return cls(sets, saved["states"], [Vocabulary(packed) for packed in saved["vocabularies"]])

    def save(self) -> State:
        return {"states": dict(self.states), "vocabularies": [each.packed for each in self.vocabularies]}

    def listed(self, text: Text) -> list[WordFeature | TokenFeature]:
        """One for each vocabulary."""
        features: list[WordFeature | TokenFeature] = []
        for name, each in self.sets.items():
            features += each.features(text, self.states[name])
        return features

    def blocks(self, text: Text) -> list[Block]:
        features = _features(self.sets, self.states, text)
        return [
            block
            for feature, vocabulary in zip(features, self.vocabularies, strict=True)
            for block in _blocks(feature, vocabulary, text)
        ]

    def features(self, text: Text) -> Features:
        return Features(len(text), partial(self.blocks, text))


def _features(
    sets: Mapping[str, FeatureSet], states: Mapping[str, State], text: Text
) -> Iterator[WordFeature | TokenFeature]:
    for name, feature_set in sets.items():
        for feature in feature_set.features(text, states[name]):
            yield attrs.evolve(feature, name=f"{name}.{feature.name}")


def _vocabulary(feature: WordFeature | TokenFeature, text: Text) -> Vocabulary:
    if isinstance(feature, TokenFeature):
        return Vocabulary.of(feature.values)

    def fit_and_keep_table() -> Vocabulary:
        vocabulary = Vocabulary.of(values := list(map(feature.describe, text.words)))
        if feature.find is None and not _is_grams(feature):
            # The training text's table is wanted next, and describing its words is the costly part.
            text.memo(("table", feature.describe, vocabulary.digest), lambda: vocabulary.table(values))
        return vocabulary

    return text.memo(("vocabulary", feature.describe), fit_and_keep_table)


def _blocks(feature: WordFeature | TokenFeature, vocabulary: Vocabulary, text: Text) -> Iterator[Block]:
    if isinstance(feature, TokenFeature):
        table, codes = vocabulary.table(feature.values)
    else:
        key = "table", feature.describe, vocabulary.digest
        table, codes = text.memo(key, partial(vocabulary.table_of_words, feature, text.words))
    for offset in feature.offsets:
        if isinstance(feature, TokenFeature):
            rows = text.shift(feature.rows, offset, len(feature.values)) if offset else feature.rows
        else:
            rows = text.memo(("word ids", offset), partial(text.shift, text.word_ids, offset, len(text.words)))
        yield Block(f"{feature.name}[{offset}]", rows, table, codes)
