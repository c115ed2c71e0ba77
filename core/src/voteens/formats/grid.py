"""Giving every row of a table one cell for each column: comments go, and a row that cannot fit is refused."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from voteens.base.errors import VoteensError
from voteens.base.limits import MAX_COLUMNS
from voteens.base.repairs import shown
from voteens.formats.cells import DOCUMENT_MARKER, Row, holds_data
from voteens.formats.column_names import COLUMNS_OPTION, is_header
from voteens.formats.label_parsing import looks_like_label
from voteens.interfaces.source import Source

_METADATA = re.compile(r"#\s*[\w.-]+ = ")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b")
_HASHTAG = re.compile(r"#\w\S*")
_FIXES_FOR_TOO_MANY = {
    " ": "Give each token a line of its own. If a token holds a space, put tabs between the columns.",
    "\t": f"Remove what is too many, or name every column with {COLUMNS_OPTION}.",
}


class Grid:
    """The shape that the `opening` rows of a table have, and that all its rows are given."""

    def __init__(self, source: Source, opening: Sequence[Row], header: list[str], delimiter: str) -> None:
        self._source, self._delimiter = source, delimiter
        data = [cells for _, cells in opening if holds_data(cells)]
        rows = [cells for cells in data if not cells[0].startswith("#")] or data or [header]
        self._empty: set[int] = set()
        if "" in (first := header or rows[0]) and not source.options.columns:
            used = {at for cells in (header, *rows) for at, cell in enumerate(cells) if cell}
            self._empty = set(range(len(first))) - used
            rows = list(map(self._without_empty_columns, rows))
        self._last_cells = {cells[-1] for cells in data if not cells[0].startswith("#")}
        self.header = self._without_empty_columns(header)
        self._width = len(self.header) or _width(rows, len(source.options.columns or ()))
        self.short_lines: set[int] = set()
        """Of a tagger's output, the lines that lack their last cell."""

    def fitted(self, rows: Iterable[Row]) -> Iterator[Row]:
        in_sentence = False
        for line, given in rows:
            cells = self._without_empty_columns(given) if self._empty else given
            if cells and cells[0].startswith("#") and not self._is_token(line, cells, in_sentence):
                if _NEW_DOCUMENT.match(" ".join(cells)):
                    yield line, [DOCUMENT_MARKER]
                continue
            if (in_sentence := holds_data(cells)) and self._width > MAX_COLUMNS:
                fault = f"there are more columns than the limit of {MAX_COLUMNS}. Give each token a line of its own."
                raise self._source.error(line, fault)
            yield line, self._fitted_row(line, cells) if in_sentence and len(cells) != self._width else cells

    def _without_empty_columns(self, cells: list[str]) -> list[str]:
        return [cell for at, cell in enumerate(cells) if cell or at not in self._empty]

    def _is_token(self, line: int, cells: Sequence[str], in_sentence: bool) -> bool:
        """A line that opens with `#` is a token if it has the shape of the other rows, and otherwise a comment."""
        options, filled = self._source.options, list(filter(None, cells))
        if len(filled) > 1 and self._width in (len(filled), len(cells)):
            last, is_by_token = filled[-1], options.task == "tokens" or not options.needs_labels
            is_tag = last in self._last_cells or looks_like_label(last) or (is_by_token and last.isupper())
            if self._delimiter == " ":
                return (in_sentence or is_tag or last == "#") and not _METADATA.match(" ".join(cells))
            return in_sentence or is_tag or options.task == "tokens" or not _METADATA.match(cells[0])
        if cells[0].startswith("# ") or (self._delimiter == " " and cells[0] == "#" and len(cells) > 1):
            return False
        is_word = len(filled) == 1 and bool(_HASHTAG.fullmatch(cells[0]))
        if in_sentence or (not options.needs_labels and (is_word or self._width == len(filled) or cells[0] == "#")):
            return True
        if is_word:
            self._source.repair(line, "a word that starts with # has no label", "it is read as a comment", cells[0])
        return False

    def _fitted_row(self, line: int, cells: list[str]) -> list[str]:
        source, width, filled = self._source, self._width, list(filter(None, cells))
        is_plain, padded = self._delimiter in "\t ", cells + [""] * (width - len(cells))
        if len(cells) > width and not any(cells[width:]):
            return cells[:width]
        if is_plain and len(filled) == width:
            return filled
        if self._delimiter == "\t" and not source.options.needs_labels:
            return padded[:width]
        if is_plain and len(filled) == 1:
            if looks_like_label(filled[0]):
                return [""] * (width - 1) + filled
            if len(parts := list(filter(None, filled[0].split(" ")))) == width and looks_like_label(parts[-1]):
                source.repair(line, "a line has spaces where the others have tabs", "it is split at them", filled[0])
                return parts
        if len(cells) < width:
            lacks_only_notes = is_header(self.header[: len(cells)]) and looks_like_label(cells[-1])
            if lacks_only_notes or not source.options.needs_labels:
                return padded
            if len(cells) == width - 1 and (source.options.side == "predicted" or source.paired):
                self.short_lines.add(line)
                return padded
            if len(filled) == 1:
                raise no_label(source, line, filled[0])
            fix = "Fill in what is missing."
        else:
            fix = _FIXES_FOR_TOO_MANY.get(self._delimiter, f"Put double quotes round a cell with '{self._delimiter}'.")
        row, count = shown(self._delimiter.join(cells)), len(filled if is_plain else cells)
        raise source.error(line, f"{row} has {count} columns, and the file has {width}. {fix}")


def _width(rows: Sequence[list[str]], named: int) -> int:
    """The usual number of filled cells, unless all rows have one length and most fill their last cell."""
    counts = Counter(len(cells) - cells.count("") for cells in rows)
    usual = max(counts, key=lambda count: (count > 1, counts[count], count))
    lengths = set(map(len, rows))
    if named:
        return max(usual, min(named, max(lengths)))
    is_even = len(lengths) == 1 and len(counts) > 1 and sum(bool(cells[-1]) for cells in rows) > len(rows) / 2
    return len(rows[0]) if is_even else usual


def no_label(source: Source, line: int, token: str) -> VoteensError:
    return source.error(
        line,
        f"{shown(token)} has no label. Each line needs a token, a tab and a label such as O. "
        "If the file is in another format, name it with --format (data.format).",
    )
