"""Columns that number or name tokens, sentences and documents."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from voteens.formats.label_likeness import holds_labels

_NUMBER = re.compile(r"(?:sent(?:ence)?\W{0,3})?(\d{1,9})(?:\.0)?", re.IGNORECASE)
_LAST_PART = re.compile(r"(?:.*\d[-._:/][a-z]?)?(\d{1,9})")
_DIGIT = re.compile(r"\d")
_MOST_TAGS = 100


def leading_ids(table: Sequence[Sequence[str]], is_numbered: bool, is_labelled: bool) -> tuple[int, dict[str, int]]:
    """Where the tokens are in a table with no header, and which columns before them are `Layout`'s roles."""
    kinds: list[str | None] = []
    columns = table[: len(table) - is_labelled]
    end = next((at for at in range(1, len(columns)) if holds_labels(columns[at])), len(columns))
    last_wordy = next((at for at in reversed(range(end)) if holds_words(columns[at])), -1)
    for at, (values, beside) in enumerate(pairwise(columns[:end])):
        kind = "counter" if is_numbered and at == 0 else None
        # Tokens may be numbers too, so ids that do not count need a column of words after them.
        if not kind and (at < last_wordy or (is_labelled and len(kinds) < 2)):
            kind = numbering(values) or ("sentence" if _names_sentences(values, beside) else None)
            kind = None if kind in kinds and at >= last_wordy else kind
        if not kind:
            if not (at < last_wordy and _holds_ids(values)):
                break
            kind = _kind_of_ids(values)
        kinds.append(kind)
    roles = {kind: at for at, kind in enumerate(kinds) if kind}
    if kinds.count("sentence") > 1:
        roles["document"] = kinds.index("sentence")
    return len(kinds), roles


def comes_in_runs(values: Sequence[str]) -> bool:
    runs = [name for name, _ in groupby(filter(None, values))]
    return len(runs) == len(set(runs)) <= len(values) / 2


def numbering(values: Sequence[str]) -> str | None:
    """`counter` if the column numbers tokens, `sentence` if it numbers sentences, and None if it does neither."""
    numbers = []
    for value in filter(None, values):
        if not (found := _NUMBER.fullmatch(value)):
            return None
        numbers.append(int(found[1]))
    if not numbers or (len(values) == 1 and values[0].isdigit()):
        return None
    steps = list(pairwise(numbers))
    if len(numbers) == len(values) and values[0].isdigit() and any(after != before for before, after in steps):
        in_step = sum(after == before + 1 or (after <= 1 and after < before) for before, after in steps)
        if in_step > sum(after == before for before, after in steps) and all(a != b or a <= 1 for a, b in steps):
            return "counter"
        if all(after > before for before, after in steps):
            return "counter"  # Offsets in characters: they rise with every token.
    return "sentence" if all(after >= before for before, after in steps) else None


def counts_again(before: str, after: str) -> bool:
    """Whether the second of two tokens' numbers, such as `7` and `1` or `1-7` and `2-1`, opens a sentence."""
    if not after[-1:].isdecimal() or int(after[-1]) > 1:
        return False
    first, second = _last_part(before), _last_part(after)
    return second in ("0", "1") and first != "" and (first, second) != ("0", "1")


def _last_part(value: str) -> str:
    return str(int(found[1])) if (found := _LAST_PART.fullmatch(value[-40:])) else ""


def _kind_of_ids(values: Sequence[str]) -> str | None:
    if sum(1 for _ in groupby(filter(None, values))) <= len(values) * 0.75:
        return "sentence"
    parts = [_last_part(value) for value in values]
    is_counted = all(parts) and all(int(b) in (0, 1, int(a) + 1) for a, b in pairwise(parts))
    return "counter" if is_counted else None


def _holds_ids(values: Sequence[str]) -> bool:
    return len(values) > 1 and (_all_have_digits(values) or comes_in_runs(values))


def _all_have_digits(values: Sequence[str]) -> bool:
    return all(map(_DIGIT.search, filter(None, values)))


def holds_words(values: Sequence[str]) -> bool:
    """As against ids, and tags such as NNP."""
    distinct = set(values)
    is_tags = len(distinct) <= _MOST_TAGS and all(value.isupper() or not value[:1].isalpha() for value in distinct)
    return not is_tags and not _holds_ids(values)


def _names_sentences(values: Sequence[str], beside: Sequence[str]) -> bool:
    """Whether the values come in runs, as tokens never do, while those beside them vary."""
    return comes_in_runs(values) and len(set(beside)) > len(values) ** 0.5 > 2
