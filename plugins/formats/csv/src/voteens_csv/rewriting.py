"""A table of texts again, with one column added or replaced. All else is copied as it was typed, byte for byte."""

import json
import re
from codecs import getincrementalencoder
from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from typing import Any

from voteens import Document
from voteens_csv.rows import Sheet, TypedRow
from voteens_csv.texts import TextRows

# A spreadsheet takes such a cell for a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"\s*[=+\-@]")


def with_column(table: TextRows, column: str, cells: Callable[[Iterable[Document]], Iterator[Any]]) -> Iterator[bytes]:
    sheet, source = table.sheet, table.sheet.source
    at = table.place_for(column)
    rows, ahead = tee(sheet.typed_rows())
    made = cells(table.document(row, with_fields=at == table.text_at) for row in ahead if table.is_data(row))
    encode = getincrementalencoder(source.options.encoding)().encode
    for row in rows:
        if table.is_data(row):
            cell = next(made)
            # An empty row stays empty, and a blank line blank.
            text = _with_cell(sheet, row, at, _as_text(cell) if any(row.cells) else "") if row.cells else row.typed
        else:
            is_new_name = row.line == table.header_line and at == len(table.names)
            text = _with_cell(sheet, row, at, column) if is_new_name else row.typed
        try:
            yield encode(text)
        except UnicodeError:
            fault = f"what is to be written in this row is not {source.options.encoding} text"
            raise source.error(row.line, f"{fault}. Save the table as UTF-8.") from None
    next(made, None)  # A fault that was met in reading ahead is raised here.


def _as_text(cell: Any) -> str:
    """No answer is `null`, which differs from `[]` and from an empty text."""
    return cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)


def _with_cell(sheet: Sheet, row: TypedRow, at: int, value: str) -> str:
    if at < len(row.cells) and value == row.cells[at] and not _FORMULA.match(value):
        return row.typed
    start, typed, end = sheet.typed_cells(row)
    typed += [""] * (at + 1 - len(typed))
    value = f"'{value}" if _FORMULA.match(value) else value
    if sheet.delimiter != "\t":
        needs_quotes = bool(re.search(r'\A |[",;|\t\r\n]', value))
    else:  # Many programs that read tabs know no quoting, so it is used only where it must be.
        needs_quotes = row.is_csv and bool(re.search(r'\A"|[\t\r\n]', value))
    is_quoted = needs_quotes or (row.is_csv and typed[at].startswith('"'))
    typed[at] = '"' + value.replace('"', '""') + '"' if is_quoted else value
    return start + sheet.delimiter.join(typed) + end
