"""Other fields of a record that would give away what is hidden in its text."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from voteens import Document, other_fields

_SHORTEST_NAME = 2
_FEWEST_TOKENS = 2


def annotates(value: Any, text: str) -> bool:
    """Whether it is a list of entities, or the text's own tokens. A spreadsheet's cell may hold it as JSON."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, dict):
        return any(annotates(each, text) for each in value.values())
    if not isinstance(value, list) or not value:
        return False
    if not other_fields({"": value}):
        return True
    words = [word for word in _strings(value) if word in text]
    return len(words) >= _FEWEST_TOKENS and 2 * sum(map(len, words)) > len(text)


def mentions(value: Any, names: Collection[str]) -> bool:
    """Whether any of the hidden names is in it."""
    strings = [each.casefold() for each in _strings(value)] if names else []
    return any(name.casefold() in each for each in strings for name in names if len(name) >= _SHORTEST_NAME)


def repeats(value: Any, document: Document, names: Collection[str]) -> bool:
    return annotates(value, document.text) or mentions(value, names)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for each in value.items() if isinstance(value, dict) else value:
            yield from _strings(each)
    elif value is not None:
        yield str(value)
