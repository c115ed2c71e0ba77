"""JSON lines as a table with a text to a row. A line is changed in one place, and never written anew."""

import json
import re
from codecs import getincrementalencoder
from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from typing import Any, ClassVar

import attrs

from voteens import Document, Source

_DECODER = json.JSONDecoder()
_SEPARATOR = re.compile(r"[\s,:]*")
_BLANK = " \t\r\n\ufeff"
# Valid inside a JSON string, but some programs end a line at them.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")
_MOST_LISTED = 20


@attrs.frozen
class JsonRows:
    """A JSON object to a line, with a text under one of its keys. `tag --output-column` adds a key to each."""

    extensions: ClassVar[tuple[str, ...]] = ("jsonl", "ndjson", "json")

    def recognise(self, source: Source) -> float:
        """Surer than CSV, and less sure than any format that knows what the keys mean."""
        return 0.4 if not source.options.needs_labels and re.match(r'\s*(\[\s*)?\{\s*"', source.opening) else 0

    def read_documents(self, source: Source) -> Iterator[Document]:
        return (_document(source, line, record) for line, record in source.records())

    def with_column(
        self, source: Source, column: str, cells: Callable[[Iterable[Document]], Iterator[Any]]
    ) -> Iterator[bytes]:
        lines, ahead = tee(enumerate(source.lines_as_typed(), 1))
        records = ((at, _record(source, at, line)) for at, line in ahead if line.strip(_BLANK))
        made = cells(_document(source, at, record, column) for at, record in records)
        encode = getincrementalencoder(source.options.encoding)().encode
        is_unicode = "utf" in source.options.encoding.lower()
        for at, line in lines:
            if not line.strip(_BLANK):
                yield encode(line)
                continue
            value = _as_json(next(made), is_unicode)
            # A key that is not spelt out in the line may still be there, in escapes.
            places = list(_places_of(column, line)) if column in line or "\\" in line else []
            if places and column != (source.options.text_column or "text"):
                source.repair(at, f"there is a key '{column}' already", "it is replaced")
            if not places:
                end = len(line[: line.rindex("}")].rstrip())
                places, value = [(end, end)], f", {_as_json(column, is_unicode)}: {value}"
            changed = line
            for start, end in reversed(places):
                changed = changed[:start] + value + changed[end:]
            yield encode(changed)
        next(made, None)  # A fault that was met in reading ahead is raised here.


def _record(source: Source, line: int, text: str) -> Any:
    try:
        return json.loads(text.lstrip(_BLANK))
    except (ValueError, RecursionError) as error:
        fault = f"this line is not valid JSON: {getattr(error, 'msg', 'it is too deep or too long')}"
        raise source.error(line, f"{fault}. A table has one whole object on each line.") from None


def _document(source: Source, line: int, record: Any, written: str | None = None) -> Document:
    text_key, id_key = source.options.text_column or "text", source.options.id_column
    if not isinstance(record, dict):
        raise source.error(line, "this is not a JSON object. A table has one on each line.")
    for option, key in (("--text-column", text_key), ("--id-column", id_key)):
        if key is not None and key not in record:
            listed = ", ".join(repr(name[:40]) for name in list(record)[:_MOST_LISTED])
            raise source.error(line, f"this record has no key '{key}'. It has {listed}. Name one with {option}.")
    text = "" if record[text_key] is None else record[text_key]
    fields = {key: value for key, value in record.items() if key != text_key} if written == text_key else {}
    return Document(text, id=record[id_key] if id_key else None, abstains=True, line=line, fields=fields)


def _as_json(value: Any, is_unicode: bool) -> str:
    written = json.dumps(value, ensure_ascii=not is_unicode)
    return _LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", written)


def _places_of(key: str, line: str) -> Iterator[tuple[int, int]]:
    """Where each value of the key starts and ends, in a line that is known to hold one object."""

    def after_separator(position: int) -> int:
        found = _SEPARATOR.match(line, position)
        return found.end() if found else position

    end = line.index("{") + 1
    while line[start := after_separator(end)] != "}":
        name, end = _DECODER.raw_decode(line, start)
        _, end = _DECODER.raw_decode(line, start := after_separator(end))
        if name == key:
            yield start, end
