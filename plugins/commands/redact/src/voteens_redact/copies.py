"""Other fields of a record that would give away what is hidden in its text."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from voteens import Document, other_fields

_SHORTEST_NAME = 2
_FEWEST_TOKENS = 2


def annotates(value: Any, text: str) -> bool:
    """Whether it is a list of the text's entities or of its tokens. A spreadsheet's cell may hold it as JSON."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, dict):
        return any(annotates(each, text) for each in value.values())
    if not isinstance(value, list) or not value:
        return False
    words = [word for word in _strings(value, values_alone=True) if word in text]
    if not other_fields({"": value}):  # It has the shape of entities, as a list of attachments with types has too.
        return any(len(word) >= _SHORTEST_NAME for word in words)
    return len(words) >= _FEWEST_TOKENS and 2 * sum(map(len, words)) > len(text)


def mentions(value: Any, names: Collection[str]) -> bool:
    """Whether any of the hidden names is in it."""
    strings = [each.casefold() for each in _strings(value)] if names else []
    return any(name.casefold() in each for each in strings for name in names if len(name) >= _SHORTEST_NAME)


def repeats(value: Any, document: Document, names: Collection[str]) -> bool:
    return annotates(value, document.text) or mentions(value, names)


def _strings(value: Any, *, values_alone: bool = False) -> Iterator[str]:
    """The strings at any depth of a JSON value, with its keys and numbers unless `values_alone`."""
    if isinstance(value, dict):
        value = [*(() if values_alone else value), *value.values()]
    if isinstance(value, list | tuple):
        for each in value:
            yield from _strings(each, values_alone=values_alone)
    elif isinstance(value, str) or not (values_alone or value is None):
        yield str(value)
