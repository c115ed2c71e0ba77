"""Columns that number or name tokens, sentences and documents."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from voteens.formats.cells import holds_data

_LAST_PART = re.compile(r"(?:.*\d[-._:/][a-z]?)?(\d{1,9})")
_DIGIT = re.compile(r"\d")


def leading_ids(columns: Sequence[Sequence[str]], is_numbered: bool) -> list[str]:
    """The `kind_of_ids` of each column before the tokens. `columns` are all those that come before the labels."""
    kinds = ["counter"] if is_numbered and len(columns) > 1 else []
    last_wordy = max((at for at, values in enumerate(columns) if holds_words(values)), default=0)
    for at in range(len(kinds), len(columns) - 1):
        kind = kind_of_ids(columns[at]) if holds_ids(columns[at]) else None
        # Tokens may be numbers too, so ids that mark nothing new need a column of words after them.
        if kind is None or (at >= last_wordy and kind in ("other", *kinds)):
            break
        kinds.append(kind)
    return kinds


def counts_tokens(rows: Iterable[Sequence[str]]) -> bool:
    """Whether the first cells count from 1 after every blank line. Alone, 1, 1, 2 could as well number sentences."""
    place = longest = 0
    for cells in rows:
        place = place + 1 if holds_data(cells) else 0
        if place and cells[0] != str(place):
            return False
        longest = max(longest, place)
    return longest > 1


def holds_ids(values: Sequence[str], *, by_runs: bool = True) -> bool:
    """Whether every value has a digit, or else each has one run of several rows, as a document's name does."""
    if len(values) < 2 or not any(values):
        return False
    return all(map(_DIGIT.search, filter(None, values))) or (by_runs and _runs(values) <= len(values) / 2)


def kind_of_ids(values: Sequence[str]) -> str:
    """`sentence` for ids that rows share, `counter` for those that count tokens, and `other` for offsets and such."""
    repeats = [after for before, after in pairwise(values) if after in ("", before)]
    rises = sum(before is not None and after == before + 1 for before, after in pairwise(map(_last_part, values)))
    # A counter repeats only its first number, after a sentence of one token.
    if repeats and (len(repeats) >= rises or (set(repeats) - {"0", "1"} and _runs(values) < len(values))):
        return "sentence"
    return "counter" if rises else "other"


def holds_words(values: Sequence[str]) -> bool:
    """Whether the cells are words, and not ids or tags such as NNP."""
    return any(value[:1].isalpha() and not value.isupper() for value in values) and not holds_ids(values)


def counts_again(before: str, after: str) -> bool:
    """Whether the second of two tokens' numbers, such as `7` and `1` or `1-7` and `2-1`, opens a sentence."""
    if not after[-1:].isdecimal() or int(after[-1]) > 1:
        return False
    first, second = _last_part(before), _last_part(after)
    return second in (0, 1) and first is not None and (first, second) != (0, 1)


def _last_part(value: str) -> int | None:
    return int(found[1]) if (found := _LAST_PART.fullmatch(value[-40:])) else None


def _runs(values: Sequence[str]) -> int:
    """How many runs of one value there are. If a value comes back after another, every row counts as one."""
    names = [name for name, _ in groupby(filter(None, values))]
    return len(names) if len(names) == len(set(names)) else len(values)
