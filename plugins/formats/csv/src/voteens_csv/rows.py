"""Cutting a spreadsheet into rows of cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Self, TypeAlias

import attrs

from voteens import Source, VoteensError

Row: TypeAlias = tuple[int, list[str]]

MAX_CELL_CHARACTERS = 100_000_000

_DELIMITERS = "\t,;|"
_SAMPLE_ROWS = 200
_NAMED_DELIMITER = re.compile(r'"?sep=([\t,;|])"?\n', re.IGNORECASE)
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
# Joined files keep each one's byte order mark at the start of a line. A token of nothing else is kept.
_BOM = re.compile(r"\A\ufeff+(?=[^\s\ufeff])")


@attrs.frozen
class Sheet:
    """A file, and what separates its cells."""

    source: Source
    delimiter: str

    @classmethod
    def of(cls, source: Source) -> Self:
        """The delimiter is the one that the file names, or else the one in most lines. A header decides a tie."""
        if named := _NAMED_DELIMITER.match(source.opening):
            return cls(source, named[1])
        lines = [_QUOTED.sub("", line) for line in source.opening.lstrip().split("\n", _SAMPLE_ROWS)[:_SAMPLE_ROWS]]
        counts = {mark: sum(mark in line for line in lines) for mark in _DELIMITERS}
        usual = max(counts, key=lambda mark: (counts[mark], mark in lines[0]))
        # Texts of several lines have their own commas, so a delimiter that gives every row one width is surer.
        for mark in sorted((mark for mark in counts if mark in lines[0]), key=lambda mark: -counts[mark]):
            widths = [len(cells) for _, cells in cls(source, mark).sample() if cells]
            if len(widths) > 1 and len(set(widths)) == 1 and widths[0] > 1:
                return cls(source, mark)
        return cls(source, usual)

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

    def sample(self) -> list[Row]:
        """The first rows, `trimmed`, up to any that is faulty. The last line is left out, as it may be cut short."""
        lines = self.source.opening.split("\n")
        found: list[Row] = []
        with suppress(VoteensError):
            found += islice(self._rows((f"{x}\n" for x in (lines[:-1] if lines[2:] else lines)), True), _SAMPLE_ROWS)
        return list(trimmed(found))

    def _rows(self, given: Iterable[str], quoted: bool) -> Iterator[Row]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
        lines, number = iter(given), 1
        held: list[str] = []

        def noted() -> Iterator[str]:
            for line in lines:
                held.append(line if held else _BOM.sub("", line))
                yield held[-1]

        skips_spaces = self.source.options.text_column is None
        reader = csv.reader(noted(), delimiter=self.delimiter, skipinitialspace=skips_spaces, strict=True)
        try:
            for cells in reader if quoted else ():
                if number > 1 or not _NAMED_DELIMITER.match(held[0]):
                    yield number, cells
                number += len(held)
                held.clear()
        except csv.Error as error:
            if self.delimiter != "\t":
                fix = 'Close each quoted cell, and write a " inside one as "".'
                raise self.source.error(number, f"this row is not valid CSV: {error}. {fix}") from None
        # With tabs, a row that is not valid CSV shows that quotation marks are plain text in this file.
        for at, line in enumerate(chain(held, lines), number):
            if at > 1 or not _NAMED_DELIMITER.match(line):
                yield at, _BOM.sub("", line).removesuffix("\n").split("\t")


def trimmed(rows: Iterable[Row]) -> Iterator[Row]:
    """Without the spaces round each cell. An empty row has no cells."""
    for line, cells in rows:
        yield line, [cell.strip(" ") for cell in cells] if "".join(cells).strip() else []
