"""A bounded table with a row of numbers for each word met, which threads may share."""

import threading
from collections.abc import Callable
from itertools import count, repeat
from typing import Any

import numpy as np

from voteens.base.arrays import Floats, Ints

CACHE_BYTES = 128 * 2**20
_LONGEST_KEPT_WORD = 100
_ENTRY_BYTES = 550
"""The most bytes that an entry takes for its word and its place in the dict."""


class _Table:
    """A row is reserved, then filled, and only then listed. It never changes after that."""

    def __init__(self, room: int, last_row: Floats) -> None:
        self.rows = np.zeros((room + 1, len(last_row)), dtype=np.float32)  # It takes memory only as it is filled.
        self.rows[-1] = last_row
        self.place_of: dict[str, int] = {}
        self._used, self._lock = 0, threading.Lock()

    def reserve(self, size: int) -> int | None:
        with self._lock:
            if self._used + size >= len(self.rows):
                return None
            self._used += size
            return self._used - size


class RowCache:
    """A full table is replaced, so a thread that still reads it is not disturbed."""

    def __init__(self, last_row: Floats) -> None:
        self._room = CACHE_BYTES // (last_row.nbytes + _ENTRY_BYTES)
        self._last_row, self._table = last_row, _Table(0, last_row)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._last_row,)

    def rows(self, words: tuple[str, ...], fill: Callable[[tuple[str, ...], Floats], None]) -> tuple[Floats, Ints]:
        """A table that ends with `last_row`, and each word's place in it. `fill` adds new words to rows of zeros."""
        table = self._table
        places = list(map(table.place_of.get, words, repeat(-1)))
        missing = tuple([word for word, place in zip(words, places, strict=True) if place < 0])
        if not missing:
            return table.rows, np.array(places, dtype=np.int32)
        if (first := table.reserve(len(missing))) is None:
            table, missing, places = _Table(max(self._room, len(words)), self._last_row), words, [-1] * len(words)
            first = table.reserve(len(words)) or 0
            if len(words) <= self._room:
                self._table = table
        fill(missing, table.rows[first : first + len(missing)])
        table.place_of.update([pair for pair in zip(missing, count(first)) if len(pair[0]) <= _LONGEST_KEPT_WORD])
        fresh = count(first)
        return table.rows, np.array([next(fresh) if place < 0 else place for place in places], dtype=np.int32)
