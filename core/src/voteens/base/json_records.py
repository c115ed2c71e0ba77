"""The records of a JSON file, each with its line: a value to a line, or one array of them."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import attrs

from voteens.base.errors import VoteensError

_NO_GAP = re.compile(r"[^\s,\ufeff\x1a]")
_DECODER = json.JSONDecoder()
# Valid inside a JSON string, but some programs end a line at them.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


def json_line(record: Any) -> str:
    return _LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(record, ensure_ascii=False)) + "\n"


def json_records(name: str, lines: Iterable[str]) -> Iterator[tuple[int, Any]]:
    """No more is read than the next record takes."""
    scanner, in_array = _Scanner(name, iter(lines)), False
    while mark := scanner.next_mark():
        line = scanner.line
        if (mark == "]") if in_array else scanner.opens_records():
            scanner.move_to(scanner.position + 1)
            in_array = not in_array
        else:
            record, end = scanner.value_at(scanner.position)
            scanner.move_to(end)
            yield line, record
    if in_array:
        raise VoteensError(f"{name}:{line}: the JSON array is never closed, so the file may have been cut short.")


@attrs.define
class _Scanner:
    name: str
    lines: Iterator[str]
    text: str = ""
    """Whole lines, from somewhere before `position`."""
    position: int = 0
    line: int = 1
    is_first: bool = True

    def next_mark(self) -> str:
        """Move to the next character that is not between records. Empty at the end."""
        self.move_to(self._after_gap(self.position))
        return self.text[self.position : self.position + 1]

    def move_to(self, position: int) -> None:
        self.line += self.text.count("\n", self.position, position)
        self.position = position
        if position > len(self.text) / 2:
            self.text, self.position = self.text[position:], 0

    def value_at(self, position: int) -> tuple[Any, int]:
        while True:
            try:
                return _DECODER.raw_decode(self.text, position)
            except RecursionError:
                fault = "the brackets of this JSON are too deep"
            except json.JSONDecodeError as error:
                is_cut = error.pos >= len(self.text)
                if is_cut and self._read_more(len(self.text) - position):
                    continue
                line = self.line + self.text.count("\n", self.position, error.pos)
                cause = "it stops early, so the file may have been cut short" if is_cut else error.msg
                fault = f"this is not valid JSON: {cause} (line {line})"
            except ValueError:
                fault = "a number in this JSON is too long"
            raise VoteensError(f"{self.name}:{self.line}: {fault}.")

    def opens_records(self) -> bool:
        """Whether an array of records opens here, and not one record that is a tagger's list of entities."""
        is_first, self.is_first = self.is_first, False
        if self.text[self.position] != "[":
            return False
        inner = self._after_gap(self.position + 1)
        if not self.text.startswith(("[", "{"), inner):
            return False
        first = self.value_at(inner)[0]
        if isinstance(first, list):
            return not first or any(isinstance(value, list | dict) for value in first)
        if "start" in first and "end" in first and "tokens" not in first:
            return False
        if any(isinstance(value, list | dict) for value in first.values()):
            return True
        return is_first and self._after_gap(self.value_at(self.position)[1]) == len(self.text)

    def _after_gap(self, position: int) -> int:
        while not (found := _NO_GAP.search(self.text, position)):
            position = len(self.text)
            if not self._read_more(0):
                return position
        return found.start()

    def _read_more(self, least: int) -> bool:
        """A line or more. A record of many lines doubles what is read, so that it is parsed only a few times."""
        more = []
        for line in self.lines:
            more.append(line)
            if (least := least - len(line)) <= 0:
                break
        self.text += "".join(more)
        return bool(more)
