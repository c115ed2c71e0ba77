"""Column files that are to be tagged: read as they come, and with no need of labels."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import attrs

from voteens.corpus import Sentence
from voteens.formats.conll import split_line, uses_tabs
from voteens.formats.layout import (
    TOKEN_NAMES,
    Layout,
    find_layout,
    holds_labels,
    is_header,
    plain_name,
    positional_name,
)
from voteens.formats.table import Row, group_rows, holds_data
from voteens.formats.tags import looks_like_label
from voteens.interfaces.format import DEFAULT_OPTIONS, ReadOptions, Source
from voteens.limits import MAX_SENTENCE_TOKENS


def stream_columns(lines: Iterable[str], name: str, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[Sentence]:
    """Each sentence as soon as it ends, with its extra columns and no entities. The first one sets the layout."""
    source = Source(name, "", attrs.evolve(options, side="predicted"))
    numbered = _token_lines(source, lines)
    opening: list[tuple[int, str]] = []
    for number, line in numbered:
        opening.append((number, line))
        if not split_line(line, "\t") and len(opening) > 1 and _is_token_row(split_line(opening[-2][1], " "), options):
            break
    delimiter = _delimiter([line for _, line in opening if holds_data(split_line(line, " "))])
    rows = [(number, split_line(line, delimiter)) for number, line in opening]
    data = [row for row in rows if holds_data(row[1])]
    header = None
    if data and _is_header(data[0][1], options):
        rows.remove(data[0])
        header = data.pop(0)[1]
    if not data:
        return
    width = len(header) if header else max(len(options.columns or ()), *(len(_trimmed(cells)) for _, cells in data))
    table = list(zip(*(_padded(cells, width) for _, cells in data), strict=True))
    layout = _layout(source, data[0][0], header, table)
    rest: Iterator[Row] = ((number, split_line(line, delimiter)) for number, line in numbered)
    padded = ((number, _padded(cells, width) if cells else cells) for number, cells in chain(rows, rest))
    for sentence, _ in group_rows(source, padded, layout):
        yield sentence


def too_long(source: Source, line: int) -> Exception:
    return source.error(
        line,
        f"the sentence that starts here is longer than the limit of {MAX_SENTENCE_TOKENS} tokens. "
        "Mark where each sentence ends: with a blank line in a column file, or a column of sentence numbers.",
    )


def _token_lines(source: Source, lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Numbered, without comments or repeated blank lines, and refused once a sentence passes the limit."""
    length = 0
    for number, typed in enumerate(lines, 1):
        line = typed.rstrip("\r\n").removeprefix("\ufeff" if number == 1 else "")
        cells = split_line(line, " ")
        if (
            line.startswith("# ")
            and len(cells) > 1
            and not length
            and "\t" not in line
            and ("=" in cells or not looks_like_label(cells[-1]))
        ):
            continue
        if cells or length:
            yield number, line
        length = length + 1 if cells else 0
        if length > MAX_SENTENCE_TOKENS:
            raise too_long(source, number - MAX_SENTENCE_TOKENS)


def _is_header(cells: Sequence[str], options: ReadOptions) -> bool:
    # With no label column to name, a token column's name is believed only beside a part of speech's.
    names = set(map(plain_name, cells))
    return len(cells) > 1 and (
        is_header(cells, options.columns) or ("sentence" in names and not names.isdisjoint(TOKEN_NAMES))
    )


def _is_token_row(cells: Sequence[str], options: ReadOptions) -> bool:
    return holds_data(cells) and not _is_header(cells, options)


def _delimiter(lines: Sequence[str]) -> str:
    """Spaces separate columns only if every line has some. Otherwise they are inside tokens."""
    return " " if not uses_tabs(lines) and all(" " in line.strip(" ") for line in lines) else "\t"


def _trimmed(cells: Sequence[str]) -> list[str]:
    """Without the empty cells that doubled and trailing tabs make."""
    return [cells[0], *filter(None, cells[1:])]


def _padded(cells: list[str], width: int) -> list[str]:
    cells = cells if len(cells) <= width else _trimmed(cells)
    return (cells + [""] * width)[:width]


def _layout(source: Source, line: int, header: Sequence[str] | None, table: Sequence[Sequence[str]]) -> Layout:
    if header or source.options.columns:
        return find_layout(source, line, header, table)
    if len(table) > 1 and (holds_labels(table[-1]) or "O" in table[-1]):
        # One sentence is too little to tell a column of sentence numbers by.
        layout = find_layout(source, line, None, table)
        if layout.sentence is None:
            return layout
    return Layout(0, None, {positional_name(at): at for at in range(1, len(table))})
