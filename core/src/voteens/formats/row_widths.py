"""Giving every row of a table one cell for each column, or saying why a row cannot have that."""

from collections import Counter
from collections.abc import Sequence

from voteens.base.errors import VoteensError
from voteens.base.limits import MAX_COLUMNS
from voteens.base.repairs import shown
from voteens.formats.column_names import COLUMNS_OPTION, is_header
from voteens.formats.label_parsing import looks_like_label
from voteens.interfaces.source import Source


def fit_rows_to_columns(
    source: Source, data: Sequence[tuple[int, list[str]]], header: list[str] | None, delimiter: str
) -> set[int]:
    """Change the cells of each numbered row, and of the header, in place.

    A tagger's output may lack a row's last cell. The lines of those rows are returned, for the caller to judge.
    """
    rows = [cells for _, cells in data]
    if not source.options.columns:
        _drop_empty_columns([header, *rows] if header else rows)
    width = len(header) if header else _width(source, rows)
    if width > MAX_COLUMNS:
        raise source.error(
            data[0][0], f"there are more columns than the limit of {MAX_COLUMNS}. Give each token a line of its own."
        )
    short_lines = set()
    for line, cells in data:
        if len(cells) != width:
            try:
                cells[:] = _fitted(source, line, cells, width, delimiter, header)
            except VoteensError:
                if len(cells) != width - 1 or not (source.options.side == "predicted" or source.paired):
                    raise
                cells.append("")
                short_lines.add(line)
    return short_lines


def filled_cells(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell]


def _drop_empty_columns(rows: Sequence[list[str]]) -> None:
    if "" not in rows[0]:
        return
    used = {at for cells in rows for at, cell in enumerate(cells) if cell}
    for cells in rows:
        cells[:] = [cell for at, cell in enumerate(cells) if at in used]


def _width(source: Source, rows: Sequence[list[str]]) -> int:
    counts = Counter(len(cells) - cells.count("") for cells in rows)
    usual = max(counts, key=lambda count: (count > 1, counts[count], count))
    lengths = set(map(len, rows))
    if source.options.columns:
        return max(usual, min(len(source.options.columns), max(lengths)))
    is_grid = len(lengths) == 1 and len(counts) > 1 and sum(bool(cells[-1]) for cells in rows) > len(rows) / 2
    return len(rows[0]) if is_grid else usual


def _fitted(
    source: Source, line: int, cells: list[str], width: int, delimiter: str, header: Sequence[str] | None
) -> list[str]:
    """The row with one cell for each column."""
    filled = filled_cells(cells)
    if len(cells) >= width and not any(cells[width:]):
        return cells[:width]
    if delimiter in "\t ":
        if len(filled) == width:
            return filled
        if len(filled) == 1 and looks_like_label(filled[0]):
            return [""] * (width - 1) + filled
        if (
            len(filled) == 1
            and len(parts := filled_cells(filled[0].split(" "))) == width
            and looks_like_label(parts[-1])
        ):
            source.repair(line, "a line has spaces where the others have tabs", "it is split at its spaces", filled[0])
            return parts
    if header and len(cells) < width and is_header(header[: len(cells)]) and looks_like_label(cells[-1]):
        return cells + [""] * (width - len(cells))  # Only columns after the label, such as notes, are missing.
    if len(cells) < width and not source.options.needs_labels:
        return cells + [""] * (width - len(cells))
    if len(filled) == 1 and len(cells) <= width:
        raise no_label(source, line, filled[0])
    if len(cells) < width:
        fix = "Fill in what is missing."
    elif delimiter == " ":
        fix = "Give each token a line of its own. If a token holds a space, put tabs between the columns."
    elif delimiter == "\t":
        fix = f"Remove what is too many, or name every column with {COLUMNS_OPTION}."
    else:
        fix = f"Put double quotes round a cell that holds '{delimiter}'."
    count = len(filled) if delimiter in "\t " else len(cells)
    raise source.error(line, f"{shown(delimiter.join(cells))} has {count} columns, and the file has {width}. {fix}")


def no_label(source: Source, line: int, token: str) -> VoteensError:
    return source.error(
        line,
        f"{shown(token)} has no label. Each line needs a token, a tab and a label such as O. "
        "If the file is in another format, name it with --format (data.format).",
    )
