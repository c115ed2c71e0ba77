"""Words, and facts about them, as 64-bit hashes. A table is then two sorted arrays, ready as soon as it is loaded."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from voteens import Spans
from voteens_stacker.proposals import runs

Keys: TypeAlias = NDArray[np.int64]

WORD, STEM, SHAPE, SUFFIX, CASE, LENGTH = range(6)
"""The columns of `word_keys`. The last two are small numbers, not hashes."""
_ODD = np.int64(0x5851F42D4C957F2D)
_STEM_LENGTH, _SUFFIX_LENGTH = 5, 3
_HASHER = blake2b(digest_size=8)


def mixed(keys: Any, other: Any) -> Any:
    """A key for each pair of a key and a number. Products wrap round."""
    product = keys * _ODD
    return (product ^ (product >> 29)) + other


def word_keys(words: Iterable[str]) -> Keys:
    """`[1 + words, 6]`, with a first row of zeros."""
    return np.frombuffer(b"".join([bytes(48), *map(_described, words)]), dtype="<i8").reshape(-1, 6)


def span_keys(keys: Keys, spans: Spans) -> Keys:
    """One key for each span's tokens in their order, from `keys` for all those tokens, span after span."""
    lengths = spans.ends - spans.starts
    _, places = runs(np.zeros_like(lengths), lengths)
    return np.asarray(np.add.reduceat(mixed(keys + places, 0), np.cumsum(lengths) - lengths))


@lru_cache(maxsize=2**16)
def _described(word: str) -> bytes:
    folded, case = word.casefold(), 2 if word.isupper() else int(word[:1].isupper())
    numbers = case.to_bytes(8, "little"), len(word).to_bytes(8, "little")
    stem, suffix = _hashed_piece(folded[:_STEM_LENGTH]), _hashed_piece(folded[-_SUFFIX_LENGTH:])
    return b"".join((_hashed(folded), stem, _shape(word.translate(_KINDS)), suffix, *numbers))


def _hashed(text: str) -> bytes:
    hasher = _HASHER.copy()
    hasher.update(text.encode("utf-8", "replace"))
    return hasher.digest()


_hashed_piece = lru_cache(maxsize=2**14)(_hashed)


@lru_cache(maxsize=2**12)
def _shape(kinds: str) -> bytes:
    return _hashed("".join(kind for kind, _ in groupby(kinds))[:6])


class _Kinds(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        category = unicodedata.category(chr(code))
        kind = "X" if category == "Lu" else {"L": "x", "M": "x", "N": "0", "C": "x"}.get(category[0], chr(code))
        return self.setdefault(code, kind)


_KINDS = _Kinds()
