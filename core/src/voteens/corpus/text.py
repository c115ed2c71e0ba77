"""Tokens without labels: all that a tagger sees of the text that it tags."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, Self, TypeVar, cast

import attrs
import numpy as np
import regex

from voteens.base.arrays import Ints, offsets_of, ranges

T = TypeVar("T")
_LETTER = regex.compile(r"\p{Letter}")
NO_WORD = "_"
"""Stands for each token under bare labels."""


@attrs.frozen(eq=False)
class Text:
    """Sentences as one flat run of tokens. No sentence is empty."""

    tokens: tuple[str, ...] = attrs.field(repr=False)
    """The tokens as they were typed, with no Unicode normalisation."""
    offsets: Ints = attrs.field(repr=False)
    """Sentence `i` is `tokens[offsets[i]:offsets[i + 1]]`."""
    columns: Mapping[str, tuple[str, ...]] = attrs.field(factory=dict, repr=False)
    """Extra columns such as part of speech, each with a value per token."""
    documents: Ints = attrs.field(repr=False)
    """The document number of each sentence."""
    gaps: Ints | None = attrs.field(default=None, repr=False)
    """If it was cut from raw text, what stands before each token: 0 nothing, 1 a space, 2 more, 3 a line's start."""
    _memo: dict[Hashable, Any] = attrs.field(factory=dict, init=False, repr=False)

    @documents.default
    def _one_document(self) -> Ints:
        return np.zeros(len(self.offsets) - 1, dtype=np.int64)

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sequence[str]]) -> Self:
        listed = list(sentences)
        return cls(tuple(chain.from_iterable(listed)), offsets_of([len(sentence) for sentence in listed]))

    @classmethod
    def join(cls, parts: Sequence["Text"]) -> "Text":
        """The texts end to end, with their documents kept apart and without their extra columns and gaps."""
        documents = [np.unique(part.documents, return_inverse=True) for part in parts]
        firsts = offsets_of([len(distinct) for distinct, _ in documents])
        none = np.zeros(0, dtype=np.int64)
        return cls(
            tuple(chain.from_iterable(part.tokens for part in parts)),
            offsets_of(np.concatenate([none, *(np.diff(part.offsets) for part in parts)])),
            {},
            np.concatenate([none, *(first + numbers for first, (_, numbers) in zip(firsts, documents, strict=False))]),
        )

    def __len__(self) -> int:
        return len(self.tokens)

    def __reduce__(self) -> tuple[Any, ...]:
        # What was derived from the tokens is cheaper to derive again than to send to a worker.
        return type(self), (self.tokens, self.offsets, self.columns, self.documents, self.gaps)

    @property
    def sentence_count(self) -> int:
        return len(self.offsets) - 1

    def sentences(self) -> Iterator[tuple[str, ...]]:
        """The tokens of each sentence."""
        return (self.tokens[start:end] for start, end in pairwise(self.offsets.tolist()))

    @property
    def words(self) -> tuple[str, ...]:
        """The distinct tokens in NFC, in order of first use."""
        return self._vocabulary[0]

    @property
    def word_ids(self) -> Ints:
        """Each token's place in `words`."""
        return self._vocabulary[1]

    @cached_property
    def _vocabulary(self) -> tuple[tuple[str, ...], Ints]:
        words: dict[str, int] = {}
        id_of = {
            token: words.setdefault(unicodedata.normalize("NFC", token), len(words))
            for token in dict.fromkeys(self.tokens)
        }
        return tuple(words), np.fromiter(map(id_of.__getitem__, self.tokens), np.int32, len(self))

    @cached_property
    def sentence_ids(self) -> Ints:
        """The sentence of each token."""
        return np.repeat(np.arange(self.sentence_count, dtype=np.int32), np.diff(self.offsets))

    @cached_property
    def script(self) -> str | None:
        """The script of most tokens' first letters, such as `Devanagari`. None if there is no letter."""
        uses: Counter[str] = Counter()
        for word, count in zip(self.words, np.bincount(self.word_ids).tolist(), strict=True):
            if letter := _LETTER.search(word):
                # The name of a letter starts with that of its script.
                uses[unicodedata.name(letter[0], "unknown").partition(" ")[0]] += count
        return uses.most_common(1)[0][0].title() if uses else None

    def shift(self, values: Ints, offset: int, fill: int) -> Ints:
        """For each token, the value of the token `offset` places on, or `fill` where that is outside the sentence."""
        source = np.arange(len(self)) + offset
        inside = (source >= self.offsets[self.sentence_ids]) & (source < self.offsets[self.sentence_ids + 1])
        shifted = np.full_like(values, fill)
        shifted[inside] = values[source[inside]]
        return shifted

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something about this text once for all members. The key must hold all that it depends on."""
        if key not in self._memo:
            self._memo[key] = compute()
        return cast(T, self._memo[key])

    def token_positions(self, sentences: Ints) -> Ints:
        """The places of these sentences' tokens."""
        return ranges(self.offsets[sentences], self.offsets[sentences + 1])

    def select(self, sentences: Ints) -> "Text":
        """A text of the sentences with these numbers, in the order given."""
        positions = self.token_positions(sentences).tolist()
        return Text(
            tuple(map(self.tokens.__getitem__, positions)),
            offsets_of(np.diff(self.offsets)[sentences]),
            {name: tuple(map(values.__getitem__, positions)) for name, values in self.columns.items()},
            self.documents[sentences],
            None if self.gaps is None else self.gaps[positions],
        )


def has_words(text: Text) -> bool:
    """Whether it is more than the stand-ins for tokens that bare labels are given."""
    return any(map(NO_WORD.__ne__, text.tokens))
