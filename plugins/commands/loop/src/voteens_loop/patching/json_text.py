"""JSON as it was typed: where its values stand, and a new value with as much of the old text as still holds."""

import json
import re
from collections.abc import Iterator
from typing import Any

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,:\ufeff]*")


def values_from(text: str, at: int) -> Iterator[tuple[Any, int, int]]:
    """Each value with its start and end, up to a closing bracket or the end. An object's keys count as values."""
    while (between := _BETWEEN.match(text, at)) and text[between.end() : between.end() + 1] not in "]}":
        value, at = _DECODER.raw_decode(text, between.end())
        yield value, between.end(), at


def rewritten(typed: str, new: Any) -> str:
    """`typed` is the text of an object, and `new` is that object after some changes."""
    is_spaced = re.match(r'\{\s*"[^"]*": ', typed)
    encoder = json.JSONEncoder(ensure_ascii=typed.isascii(), separators=(", ", ": ") if is_spaced else (",", ":"))
    return _rewritten(typed, json.loads(typed), new, encoder)


def _rewritten(typed: str, old: Any, new: Any, encoder: json.JSONEncoder) -> str:
    if old == new:
        return typed
    if not (old and new and type(old) is type(new) and isinstance(new, list | dict)):
        return encoder.encode(new)
    values = list(values_from(typed, 1))
    if isinstance(new, dict):
        if list(old) != list(new):
            return encoder.encode(new)
        pairs = [(value, new[key]) for (key, _, _), value in zip(values[::2], values[1::2], strict=True)]
    elif len(old) == len(new):
        pairs = list(zip(values, new, strict=True))
    else:
        as_typed = {repr(value): typed[start:end] for value, start, end in values}
        comma = typed[values[0][2] : values[1][1]] if len(values) > 1 else encoder.item_separator
        items = comma.join(as_typed.get(repr(each)) or encoder.encode(each) for each in new)
        return typed[: values[0][1]] + items + typed[values[-1][2] :]
    pieces, reached = [], 0
    for (value, start, end), wanted in pairs:
        pieces += [typed[reached:start], _rewritten(typed[start:end], value, wanted, encoder)]
        reached = end
    return "".join([*pieces, typed[reached:]])
