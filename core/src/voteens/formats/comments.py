"""Telling a comment from a token that starts with `#`."""

import re
from collections.abc import Sequence

from voteens.formats.cells import DOCUMENT_MARKER, Row, holds_data
from voteens.formats.label_parsing import looks_like_label
from voteens.formats.row_widths import filled_cells
from voteens.interfaces.source import Source

METADATA = re.compile(r"#\s*[\w.-]+ = ")
NEW_DOCUMENT = re.compile(r"#\s*newdoc\b")
_HASHTAG = re.compile(r"#\w\S*")


def without_comment_rows(source: Source, rows: list[Row], delimiter: str, header: Sequence[str] | None) -> list[Row]:
    """A line that opens with `#` is a token if it has the shape of the other rows, and otherwise a comment."""
    if not any(cells and cells[0].startswith("#") for _, cells in rows):
        return rows
    plain = [filled_cells(cells) for _, cells in rows if holds_data(cells) and not cells[0].startswith("#")]
    widths, labels = {len(cells) for cells in plain} | {len(header or ())}, {cells[-1] for cells in plain}
    kept: list[Row] = []
    for line, cells in rows:
        if cells and cells[0].startswith("#"):
            filled = filled_cells(cells)
            fits = len(filled) > 1 and (len(filled) in widths or not plain)
            if kept and holds_data(kept[-1][1]):
                is_token = fits or not _reads_as_remark(cells, delimiter)
            else:
                is_token = fits and (filled[-1] in labels or _reads_as_token(source, filled, delimiter))
            if not is_token:
                if len(filled) == 1 and _HASHTAG.fullmatch(cells[0]):
                    source.repair(line, "a word that starts with # has no label", "it is read as a comment", cells[0])
                if NEW_DOCUMENT.match(" ".join(cells)):
                    kept.append((line, [DOCUMENT_MARKER]))
                continue
        kept.append((line, cells))
    return kept


def _reads_as_remark(cells: Sequence[str], delimiter: str) -> bool:
    return cells[0].startswith("# ") or (delimiter == " " and cells[0] == "#" and len(cells) > 1)


def _reads_as_token(source: Source, cells: Sequence[str], delimiter: str) -> bool:
    """For a row of the right width that opens a sentence, and whose last cell is no other row's label."""
    by_token = source.options.task == "tokens"
    if looks_like_label(cells[-1]) or (by_token and (cells[-1].isupper() or cells[-1] == "#")):
        return True
    if delimiter == "\t":
        return by_token or not METADATA.match(cells[0])
    return delimiter != " " and not _reads_as_remark(cells, delimiter)
