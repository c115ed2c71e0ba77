"""Guessing the label of a word that training never saw."""

import unicodedata
from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np

from voteens import Floats, InputFile, VoteensError

# How many words' worth of evidence the next shorter suffix counts for.
_BACK_OFF = 5.0


@attrs.frozen(eq=False)
class SuffixModel:
    """Label frequencies by kind of word (number, symbol or other) and then by ever longer suffixes."""

    longest: int
    row_of: dict[str, int]
    counts: Floats
    """A row per kind and suffix, and a last one of zeros for those never seen."""
    prior: Floats

    @classmethod
    def fit(cls, words: Sequence[str], label_shares: Floats, longest: int) -> Self:
        """Each distinct word counts once, because unseen words are like the rare ones and not like the common."""
        row_of: dict[str, int] = {}
        pairs = [
            (row_of.setdefault(key, len(row_of)), index)
            for index, word in enumerate(words)
            for key in _keys(word, longest)
        ]
        rows, word_ids = np.array(pairs).T
        counts = np.column_stack([np.bincount(rows, shares[word_ids], len(row_of) + 1) for shares in label_shares.T])
        return cls(longest, row_of, counts.astype(np.float32), label_shares.mean(axis=0))

    def label_shares(self, words: Sequence[str]) -> Floats:
        rows = np.full((len(words), self.longest + 1), -1)
        for row, word in zip(rows, words, strict=True):
            keys = _keys(word, self.longest)
            row[: len(keys)] = [self.row_of.get(key, -1) for key in keys]
        shares = np.tile(self.prior, (len(words), 1))
        for level in rows.T:
            counts = self.counts[level]
            shares = (counts + _BACK_OFF * shares) / (counts.sum(axis=1, keepdims=True) + _BACK_OFF)
        return shares


def _keys(word: str, longest: int) -> list[str]:
    kind = "n" if any(map(str.isdigit, word)) else "w" if any(map(str.isalpha, word)) else "s"
    return [kind + word[len(word) - size :] for size in range(min(longest, len(word)) + 1)]


def read_lexicon(file: InputFile) -> list[str]:
    """The first field of each line. What follows it, such as a part of speech, is not needed."""
    lines = unicodedata.normalize("NFC", file.text()).split("\n")
    words = sorted({fields[0] for line in lines if (fields := line.split())})
    if not words:
        raise VoteensError(f"{file.name}: the lexicon is empty. Give it one word a line.")
    return words
