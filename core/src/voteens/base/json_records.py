"""The records of a JSON file, each with its line: a value to a line, or one array of them."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from voteens.base.errors import VoteensError

_GAP = re.compile(r"[\s,\ufeff\x1a]*")
_DECODER = json.JSONDecoder()
# Valid inside a JSON string, but some programs end a line at them.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


def json_line(record: Any) -> str:
    return _LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(record, ensure_ascii=False)) + "\n"


def json_records(name: str, text: str, first_line: int = 1) -> Iterator[tuple[int, Any]]:
    line, counted, position, in_array = first_line, 0, 0, False
    while (position := _skip(text, position)) < len(text):
        line, counted = line + text.count("\n", counted, position), position
        try:
            if (text[position] == "]") if in_array else _holds_records(text, position):
                position, in_array = position + 1, not in_array
                continue
            record, position = _DECODER.raw_decode(text, position)
        except RecursionError:
            raise VoteensError(f"{name}:{line}: the brackets of this JSON are too deep.") from None
        except json.JSONDecodeError as error:
            place = f"line {first_line + error.lineno - 1}, column {error.colno}"
            raise VoteensError(f"{name}:{line}: this is not valid JSON: {error.msg} ({place}).") from None
        except ValueError:
            raise VoteensError(f"{name}:{line}: a number in this JSON is too long.") from None
        yield line, record
    if in_array:
        raise VoteensError(f"{name}:{line}: the JSON array is never closed, so the file may have been cut short.")


def streamed_records(name: str, lines: Iterable[str]) -> Iterator[tuple[int, Any]]:
    """A line at a time. From the first line that is not whole JSON, the rest is read at once."""
    rest = iter(lines)
    for number, line in enumerate(rest, 1):
        try:
            records: Iterable[tuple[int, Any]] = list(json_records(name, line, number))
        except VoteensError:
            records = json_records(name, "".join(chain([line], rest)), number)
        yield from records


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _holds_records(text: str, position: int) -> bool:
    """Whether an array of records opens here, and not one record that is a tagger's list of entities."""
    if text[position] != "[" or not text.startswith(("[", "{"), inner := _skip(text, position + 1)):
        return False
    first = _DECODER.raw_decode(text, inner)[0]
    if isinstance(first, list):
        return not first or any(isinstance(value, list | dict) for value in first)
    if "start" in first and "end" in first:
        return False
    if any(isinstance(value, list | dict) for value in first.values()):
        return True
    return position == _skip(text, 0) and _skip(text, _DECODER.raw_decode(text, position)[1]) == len(text)
