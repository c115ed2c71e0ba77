"""A table with a text to a row, which is to be tagged."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Self

import attrs

from voteens import Document, Source, Table, VoteensError
from voteens_csv.rows import ROWS_ABOVE_A_HEADER, Row, Sheet, TypedRow, names_the_delimiter

_MOST_LISTED = 20
_SEVERAL_WORDS = re.compile(r"\S\s+\S|\w[，。！？]")
_LABEL = re.compile(r"O|[BIESLU]-\S+")


def holds_texts(sheet: Sheet, sample: Sequence[Row]) -> bool:
    """Whether the rows have texts in place of tokens. Without a table's extension, a column must be named `text`."""
    source, rows = sheet.source, [cells for _, cells in sample if cells]
    if source.options.columns or not rows:
        return False
    is_sheet = source.extension in ("csv", "tsv") or source.options.format == "csv"
    opening = [[name.casefold() for name in cells] for cells in rows[: ROWS_ABOVE_A_HEADER if is_sheet else 1]]
    start = next((at for at, names in enumerate(opening) if "text" in names and rows[at + 1 :]), 0)
    names, body = opening[start], rows[start + 1 :]
    is_even = all(len(cells) == len(names) for cells in body)
    if "text" in names and len(names) > 1 and is_even and not {"token", "word", "form"} & set(names):
        columns = [[cells[at] for cells in body] for at in range(len(names))]
        if any(values and all(map(_LABEL.fullmatch, values)) for values in columns):
            return False
        # Tokens come in sentences, which a gap or a repeated number marks.
        texts = columns.pop(names.index("text"))
        is_grouped = len(sample) > len(rows) or any(len(set(values)) < len(values) for values in columns)
        return _are_texts(texts) or not (is_grouped or start)
    if not is_sheet or Table(source, sample, sheet.delimiter).holds_tokens():
        return False
    width = max(map(len, rows))
    return len(rows) == 1 or any(_are_texts([x[at] for x in body if x[at:]]) for at in range(width))


def _are_texts(cells: Sequence[str]) -> bool:
    return sum(bool(_SEVERAL_WORDS.search(cell)) for cell in cells) > len(cells) / 4


def no_text_column(source: Source, sample: Sequence[Row]) -> VoteensError:
    line, names = max(sample[:ROWS_ABOVE_A_HEADER] or [(1, [])], key=lambda row: sum(map(bool, row[1])))
    return source.error(
        line,
        f"this is a table of texts, with the columns {_listed(names)}. Say which to tag with --text-column NAME or, if "
        "it has no header, --text-column NUMBER. For a token to a row, give --columns.",
    )


@attrs.frozen
class TextRows:
    """Where such a table has what. Positions count from 0."""

    sheet: Sheet
    header_line: int
    """0 if there is no header. The columns' names are then their numbers."""
    names: list[str]
    text_at: int
    id_at: int | None
    keys: dict[int, str]
    """The name of each other column, as a document's field."""

    @classmethod
    def find(cls, sheet: Sheet, text_column: str) -> Self:
        """A column given by number means no header."""
        source, id_column, opening = sheet.source, sheet.source.options.id_column, _opening(sheet) or [(1, [])]
        # A number is no name, so that a cell of data is not taken for the header.
        named = [row for row in opening if not text_column.isdecimal() and _find(row[1], text_column) is not None]
        # A title may be the column's name too, but it fills one cell of a wider table.
        is_wide = any(sum(map(bool, cells)) > 1 for _, cells in named)
        header = next((row for row in named if sum(map(bool, row[1])) > 1 or not is_wide), None)
        names = header[1] if header else [str(at + 1) for at in range(len(opening[0][1]))]
        for option, name in (("--text-column", text_column), ("--id-column", id_column)):
            if name is not None and (_find(names, name) is None or names.count(name) > 1):
                line, cells = header or max(opening, key=lambda row: sum(map(bool, row[1])))
                raise source.error(line, f"{option} {name!r} must name one column. The columns are {_listed(cells)}.")
        text_at, id_at = _find(names, text_column), _find(names, id_column or "id")
        assert text_at is not None
        keys = {
            at: name if header and name and names.index(name) == at else f"column{at + 1}"
            for at, name in enumerate(names)
            if at not in (text_at, id_at)
        }
        for line, cells in opening[: opening.index(header)] if header else ():
            source.repair(line, "a line stands above the header", "it is not tagged", " ".join(cells).strip())
        return cls(sheet, header[0] if header else 0, names, text_at, id_at, keys)

    def documents(self) -> Iterator[Document]:
        return map(self.document, filter(self.is_data, self.sheet.typed_rows()))

    def is_data(self, row: TypedRow) -> bool:
        is_blank = len(self.names) > 1 and len(row.cells) < 2 and not "".join(row.cells).strip()
        return row.line > self.header_line and not is_blank and not names_the_delimiter(row)

    def document(self, row: TypedRow, *, with_fields: bool = True) -> Document:
        cells, width = row.cells, len(self.names)
        if any(cells[width:]) or (cells and len(cells) <= self.text_at):
            fault = f"this row has {len(cells)} cells, and the table has {width} columns"
            fix = f"Put double quotes round a cell that holds {self.sheet.delimiter!r} or a line break."
            raise self.sheet.source.error(row.line, f"{fault}. {fix}")
        cells = cells + [""] * (width - len(cells))
        fields = {key: cells[at] for at, key in self.keys.items()} if with_fields else {}
        own_id = None if self.id_at is None else cells[self.id_at].strip() or None
        return Document(cells[self.text_at], id=own_id, abstains=True, line=row.line, fields=fields)

    def place_for(self, column: str) -> int:
        """That of the column with this name, or else a new one after the last."""
        source, line = self.sheet.source, self.header_line or 1
        if column == source.options.text_column:
            return self.text_at
        if self.names.count(column) > 1:
            raise source.error(line, f"several columns are named {column!r}. Write a column of another name.")
        if column not in self.names:
            return len(self.names)
        source.repair(line, f"there is a column '{column}' already", "it is replaced")
        return self.names.index(column)


def _opening(sheet: Sheet) -> list[Row]:
    return list(islice((row for row in sheet.sample() if row[1]), ROWS_ABOVE_A_HEADER))


def _find(names: Sequence[str], wanted: str) -> int | None:
    """By its very name, or else in any case."""
    folded = [name.casefold() for name in names]
    if wanted in names:
        return names.index(wanted)
    return folded.index(wanted.casefold()) if wanted.casefold() in folded else None


def _listed(names: Sequence[str]) -> str:
    listed = ", ".join(repr(name[:40]) for name in names[:_MOST_LISTED]) + ", ..." * (len(names) > _MOST_LISTED)
    return listed or "missing, as the file is empty"
