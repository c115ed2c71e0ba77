"""From rows of cells to sentences: what column files and spreadsheets share."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeAlias

from voteens.corpus import Sentence
from voteens.formats.cells import DOCUMENT_MARKER
from voteens.formats.layout import COLUMNS_OPTION, Layout, find_layout, is_header
from voteens.formats.tags import looks_like_label, with_entities
from voteens.interfaces.format import Source
from voteens.repairs import shown

Row: TypeAlias = tuple[int, list[str]]
"""A line's number and its cells. A blank line has none."""

_ROWS_ABOVE_A_HEADER = 10
_METADATA = re.compile(r"#\s*[\w.-]+ = ")
_NO_TOKEN = ("a label has no token", "the line is left out")


def read_table(source: Source, rows: list[Row], delimiter: str) -> Iterator[Sentence]:
    """The sentences of a whole file."""
    header, rows = split_header(source, rows)
    rows = _without_comments(rows, delimiter, header)
    if not (data := [row for row in rows if holds_data(row[1])]):
        return iter(())
    if not source.options.columns:
        _drop_empty_columns([cells for _, cells in data] + ([header] if header else []))
    width = len(header) if header else _width(source, [cells for _, cells in data])
    for line, cells in data:
        if len(cells) != width or "" in cells:
            cells[:] = _fitted(source, line, cells, width, delimiter, header)
    layout = find_layout(source, data[0][0], header, list(zip(*(cells for _, cells in data), strict=True)))
    if layout.label is None and (header or source.options.columns):
        raise source.error(
            data[0][0],
            f"no column is named as holding entity labels. Name one with {COLUMNS_OPTION}, as in token,label. "
            "For parts of speech, use --task tokens (data.task).",
        )
    if layout.label is None:
        raise _no_label(source, *data[0])
    if not header and source.options.task == "entities" and _is_odd_header([cells[layout.label] for _, cells in data]):
        source.repair(
            data[0][0], "the first row looks like a header or a title", "it is left out", " ".join(data[0][1])
        )
        rows.remove(data[0])
    return with_entities(source, list(group_rows(source, rows, layout)))


def holds_data(cells: Sequence[str]) -> bool:
    return bool(cells) and cells[0].lstrip("\ufeff") != DOCUMENT_MARKER


def split_header(source: Source, rows: list[Row]) -> tuple[list[str] | None, list[Row]]:
    """The header, if there is one, and the rows below it."""
    above: list[Row] = []
    for index, (line, cells) in islice((row for row in enumerate(rows) if row[1][1]), _ROWS_ABOVE_A_HEADER):
        is_comment = cells[0].startswith("#") and not any(cells[1:])
        if is_header(cells, source.options.columns) and not (cells[0] == "#" and len(cells) > 3 and "=" in cells):
            for title_line, title in above:
                source.repair(title_line, "a line stands above the header", "it is left out", " ".join(title).strip())
            below = rows[index + 1 :]
            if source.options.task == "entities":  # Joined files repeat their header.
                below = [(at, []) if row == cells else (at, row) for at, row in below]
            return cells, below
        if any(map(looks_like_label, cells[1:])) or (source.options.task == "tokens" and len(cells) > 1 and all(cells)):
            break
        if not is_comment:
            above.append((line, cells))
    return None, rows


def group_rows(source: Source, rows: Iterable[Row], layout: Layout) -> Iterator[tuple[Sentence, list[str]]]:
    """Each sentence, as soon as it ends, and its labels. Rows that hold data have every column of the layout."""
    held: list[Row] = []
    starts_document = False
    names = {at: "" for at in (layout.sentence, layout.document) if at is not None}

    def ended() -> Iterator[tuple[Sentence, list[str]]]:
        nonlocal starts_document
        if held:
            lines, cells = zip(*held, strict=True)
            columns = list(zip(*cells, strict=False))
            extras = {name: columns[at] for name, at in layout.extras.items()}
            sentence = Sentence(columns[layout.token], (), extras, starts_document, file=source.name, lines=lines)
            held.clear()
            starts_document = False
            yield sentence, [] if layout.label is None else list(columns[layout.label])

    for line, cells in rows:
        if not holds_data(cells):
            # Where a column says which sentence a row is in, an empty row is only a gap.
            if cells or layout.sentence is None:
                yield from ended()
            starts_document |= bool(cells)
            continue
        for at, name in names.items():
            if cells[at] and cells[at] != name:
                yield from ended()
                names[at] = cells[at]
                starts_document |= at == layout.document and bool(name)
        if layout.counter is not None and held and _counts_again(held[-1][1][layout.counter], cells[layout.counter]):
            yield from ended()
        if cells[layout.token].lstrip("\ufeff") == DOCUMENT_MARKER:
            yield from ended()
            starts_document = True
        elif "\n" in cells[layout.token]:
            raise source.error(line, 'a quoted cell runs on past the end of the line. Write the token " as """".')
        elif cells[layout.token]:
            held.append((line, cells))
        elif layout.label is None or cells[layout.label]:
            source.repair(line, *_NO_TOKEN)
    yield from ended()


def _counts_again(before: str, after: str) -> bool:
    return after in ("0", "1") and before.isdecimal() and (before, after) != ("0", "1")


def _without_comments(rows: list[Row], delimiter: str, header: Sequence[str] | None) -> list[Row]:
    """A line that opens with `#` is a token if it has the shape of the other rows, and otherwise a comment."""
    if not any(cells and cells[0].startswith("#") for _, cells in rows):
        return rows
    plain = [_filled(cells) for _, cells in rows if holds_data(cells) and not cells[0].startswith("#")]
    widths, labels = {len(cells) for cells in plain} | {len(header or ())}, {cells[-1] for cells in plain}
    kept: list[Row] = []
    for line, cells in rows:
        if cells and cells[0].startswith("#"):
            filled = _filled(cells)
            in_sentence = bool(kept) and holds_data(kept[-1][1])
            fits = len(filled) > 1 and (len(filled) in widths or not plain)
            labelled = filled[-1] in labels or looks_like_label(filled[-1])
            is_remark = cells[0].startswith("# ") or (delimiter == " " and cells[0] == "#" and len(cells) > 1)
            by_shape = delimiter != " " and not _METADATA.match(cells[0]) and not is_remark
            if not ((fits and (labelled or by_shape or in_sentence)) or (in_sentence and not is_remark)):
                continue
        kept.append((line, cells))
    return kept


def _filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell]


def _drop_empty_columns(rows: Sequence[list[str]]) -> None:
    empty = [at for at, cell in enumerate(rows[0]) if not cell]
    unused = {at for at in empty if not any(len(cells) > at and cells[at] for cells in rows)}
    if unused:
        for cells in rows:
            cells[:] = [cell for at, cell in enumerate(cells) if at not in unused]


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
    filled = _filled(cells)
    if len(cells) >= width and not any(cells[width:]):
        return cells[:width]
    if delimiter in "\t ":
        if len(filled) == width:
            return filled
        if len(filled) == 1 and looks_like_label(filled[0]):
            return [""] * (width - 1) + filled
        if len(filled) == 1 and len(parts := _filled(filled[0].split(" "))) == width and looks_like_label(parts[-1]):
            source.repair(line, "a line has spaces where the others have tabs", "it is split at its spaces", filled[0])
            return parts
    if header and len(cells) < width and is_header(header[: len(cells)], None) and looks_like_label(cells[-1]):
        return cells + [""] * (width - len(cells))  # Only columns after the label, such as notes, are missing.
    if len(filled) == 1 and len(cells) <= width:
        raise _no_label(source, line, filled)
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


def _no_label(source: Source, line: int, cells: Sequence[str]) -> Exception:
    return source.error(
        line,
        f"{shown(cells[0])} has no label. Each line needs a token, a tab and a label such as O. "
        "If the file is in another format, name it with --format (data.format).",
    )


def _is_odd_header(labels: Sequence[str]) -> bool:
    """Whether the first label is a word, in a file where every other one is `O` or has a prefix."""
    first = labels[0]
    is_word = first[:1].isalpha() and not first.isupper() and not looks_like_label(first) and first[1:2] not in "-_"
    return is_word and len(labels) > 2 and all(map(looks_like_label, labels[1:]))
