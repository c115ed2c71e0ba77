"""Cutting a spreadsheet into rows of cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple, Self, TypeAlias

import attrs

from voteens import Source, VoteensError

Row: TypeAlias = tuple[int, list[str]]

MAX_CELL_CHARACTERS = 100_000_000
ROWS_ABOVE_A_HEADER = 20

_DELIMITERS = "\t,;|"
_SAMPLE_ROWS = 200
_NAMED_DELIMITER = re.compile(r'\ufeff?"?sep=([\t,;|])"?[\r\n]', re.IGNORECASE)
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
# Joined files keep each one's byte order mark at the start of a line. A token of nothing else is kept.
_BOM = re.compile(r"\A\ufeff+(?=[^\s\ufeff])")
_ANY_BOM = re.compile(r"\A\ufeff+")


class TypedRow(NamedTuple):
    line: int
    cells: list[str]
    typed: str
    """Its line or lines, as they were given."""
    is_csv: bool
    """False where quotation marks are plain text."""


@attrs.frozen
class Sheet:
    """A file, and what separates its cells."""

    source: Source
    delimiter: str
    is_spaced: bool = False
    """Whether a space follows each delimiter of a table of texts. In any other, such a space is part of the text."""

    @classmethod
    def of(cls, source: Source) -> Self:
        """The delimiter is the one that the file names, or that stands beside the name of the column of texts.

        Otherwise it is the one in most lines, and a header decides a tie.
        """
        if named := _NAMED_DELIMITER.match(source.opening):
            return cls(source, named[1])
        if by_header := cls._by_header(source):
            return by_header
        lines = [_QUOTED.sub("", line) for line in source.opening.lstrip().split("\n", _SAMPLE_ROWS)[:_SAMPLE_ROWS]]
        counts = {mark: sum(mark in line for line in lines) for mark in _DELIMITERS}
        usual = max(counts, key=lambda mark: (counts[mark], mark in lines[0]))
        # Texts of several lines have their own commas, so a delimiter that gives every row one width is surer.
        for mark in sorted((mark for mark in counts if mark in lines[0]), key=lambda mark: -counts[mark]):
            widths = [len(cells) for _, cells in cls(source, mark).sample() if cells]
            if len(widths) > 1 and len(set(widths)) == 1 and widths[0] > 1:
                return cls(source, mark)
        return cls(source, usual)

    @classmethod
    def _by_header(cls, source: Source) -> Self | None:
        """Texts are full of commas and semicolons, and the first may be too long to see past. A header has no text."""
        if (name := source.options.text_column) is None or name.isdecimal():
            return None
        lines = source.opening.split("\n", ROWS_ABOVE_A_HEADER)[:ROWS_ABOVE_A_HEADER]
        for line in lines:
            for mark in sorted(_DELIMITERS, key=lambda mark: -_QUOTED.sub("", line).count(mark)):
                names = [each.strip(' "').casefold() for each in line.split(mark)]
                if name.casefold() in names and len(names) > 1:
                    return cls(source, mark, mark != "\t" and line.count(mark) == line.count(f"{mark} "))
        if name.casefold() not in (line.strip(' "').casefold() for line in lines):
            return None
        sheets = (cls(source, mark) for mark in ("\t" if source.extension == "tsv" else ",;\t|"))
        return next((each for each in sheets if all(len(cells) < 2 for _, cells in each.sample())), None)

    def _without_bom(self, line: str) -> str:
        if not line.startswith("\ufeff"):
            return line
        return (_BOM if self.source.options.text_column is None else _ANY_BOM).sub("", line)

    def is_quoted(self) -> bool:
        """Whether a table of tokens was saved by a program that quotes. With tabs, `"` is usually just a token."""
        if self.delimiter != "\t":
            return True
        source = self.source
        text = source.text if source.options.needs_labels else source.opening.rpartition("\n")[0]
        lines = [line.split("\t") for line in text.split("\n") if '"' in line]
        quoted = [cell for cells in lines for cell in cells if '"' in cell]
        if not all(map(_QUOTED.fullmatch, quoted)):
            return False
        needed = any(mark in cell[1:-1] for cell in quoted for mark in '",')
        return needed or any(len(cells) > 1 and cells[-1] in quoted[:20] for cells in lines[:20])

    def rows(self, *, quoted: bool = True) -> Iterator[Row]:
        """Each row with its first line, and with its cells as they are."""
        return self._rows(self.source.lines(), quoted)

    def typed_rows(self) -> Iterator[TypedRow]:
        """All of the file, with its own line ends, inside cells too."""
        return self._typed_rows(self.source.lines_as_typed(), quoted=True)

    def typed_cells(self, row: TypedRow) -> tuple[str, list[str], str]:
        """What comes before a row's cells, each cell with any quotation marks that it has, and the line end."""
        position = first = len(row.typed) - len(self._without_bom(row.typed))
        typed = []
        for cell in row.cells:
            start = position
            while self.is_spaced and row.typed.startswith(" ", start):
                start += 1
            is_quoted = row.is_csv and row.typed.startswith('"', start)
            end = start + len(cell) + (2 + cell.count('"') if is_quoted else 0)
            typed.append(row.typed[position:end])
            position = end + 1
        return row.typed[:first], typed, row.typed[position - 1 :]

    def sample(self) -> list[Row]:
        """The first rows, `trimmed`, up to any that is faulty. The last line is left out, as it may be cut short."""
        lines = self.source.opening.split("\n")
        found: list[Row] = []
        with suppress(VoteensError):
            found += islice(self._rows((f"{x}\n" for x in (lines[:-1] if lines[2:] else lines)), True), _SAMPLE_ROWS)
        return list(trimmed(found))

    def _rows(self, given: Iterable[str], quoted: bool) -> Iterator[Row]:
        rows = self._typed_rows(given, quoted)
        return ((row.line, row.cells) for row in rows if not names_the_delimiter(row))

    def _typed_rows(self, given: Iterable[str], quoted: bool) -> Iterator[TypedRow]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
        lines, number = iter(given), 1
        held: list[str] = []

        def noted() -> Iterator[str]:
            for line in lines:
                held.append(line)
                yield line if len(held) > 1 else self._without_bom(line)

        skips_spaces = self.is_spaced or self.source.options.text_column is None
        reader = csv.reader(noted(), delimiter=self.delimiter, skipinitialspace=skips_spaces, strict=True)
        try:
            for cells in reader if quoted else ():
                yield TypedRow(number, cells, "".join(held), True)
                number += len(held)
                held.clear()
        except csv.Error as error:
            if self.delimiter != "\t":
                fix = 'Close each quoted cell, and write a " inside one as "".'
                raise self.source.error(number, f"this row is not valid CSV: {error}. {fix}") from None
        # With tabs, a row that is not valid CSV shows that quotation marks are plain text in this file.
        for at, line in enumerate(chain(held, lines), number):
            yield TypedRow(at, self._without_bom(line).rstrip("\r\n").split("\t"), line, False)


def names_the_delimiter(row: TypedRow) -> bool:
    """Whether it is the line `sep=;` that some programs write for Excel."""
    return row.line == 1 and bool(_NAMED_DELIMITER.match(row.typed))


def trimmed(rows: Iterable[Row]) -> Iterator[Row]:
    """Without the spaces round each cell. An empty row has no cells."""
    for line, cells in rows:
        yield line, [cell.strip(" ") for cell in cells] if "".join(cells).strip() else []
