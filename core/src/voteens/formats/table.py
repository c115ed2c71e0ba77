"""From rows of cells to sentences: what column files and spreadsheets share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import TypeAlias

import regex

from voteens.base.errors import VoteensError
from voteens.base.limits import MAX_SENTENCE_TOKENS
from voteens.corpus.corpus import Sentence
from voteens.formats.cells import DOCUMENT_MARKER
from voteens.formats.column_names import COLUMNS_OPTION, is_header
from voteens.formats.layout import Layout, find_layout
from voteens.formats.row_widths import filled_cells, fit_rows_to_columns, no_label
from voteens.formats.tags import looks_like_label, with_entities
from voteens.interfaces.format import Source

Row: TypeAlias = tuple[int, list[str]]
"""A line's number and its cells. A blank line has none."""

_ROWS_ABOVE_A_HEADER = 20
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]")
_HASHTAG = re.compile(r"#\w\S*")
METADATA = re.compile(r"#\s*[\w.-]+ = ")


def read_table(source: Source, rows: list[Row], delimiter: str) -> Iterator[Sentence]:
    """The sentences of a whole file."""
    header, rows = _split_header(source, rows)
    rows = _without_comments(source, rows, delimiter, header)
    if not (data := [row for row in rows if holds_data(row[1])]):
        return iter(())
    fit_rows_to_columns(source, data, header, delimiter)
    if not header and len(data[0][1]) > 1 and _opens_with_odd_header(source, [cells[-1] for _, cells in data]):
        line, cells = data.pop(0)
        source.repair(line, "the first row looks like a header or a title", "it is left out", " ".join(cells))
        cells.clear()
    table = list(zip(*(cells for _, cells in data), strict=True))
    layout = find_layout(source, data[0][0], header, table, counts_tokens(cells for _, cells in rows))
    if not source.options.needs_labels:
        return (sentence for sentence, _ in group_rows(source, rows, layout))
    if layout.label is None and (header or source.options.columns):
        raise source.error(
            data[0][0],
            f"no column is named as holding entity labels. Name one with {COLUMNS_OPTION}, as in token,label. "
            "For parts of speech, use --task tokens (data.task).",
        )
    if layout.label is None or not any(table[layout.label]):
        raise no_label(source, data[0][0], data[0][1][layout.token])
    if layout.sentence is not None and layout.document is None and header:
        _report_scattered_sentences(source, data, layout.sentence)
    return with_entities(source, list(group_rows(source, rows, layout)))


def counts_tokens(rows: Iterable[Sequence[str]]) -> bool:
    """Whether the first cells count from 1 after every blank line. Alone, 1, 1, 2 could as well number sentences."""
    place = longest = 0
    for cells in rows:
        place = place + 1 if holds_data(cells) else 0
        if place and cells[0] != str(place):
            return False
        longest = max(longest, place)
    return longest > 1


def holds_data(cells: Sequence[str]) -> bool:
    return bool(cells) and cells[0].lstrip("\ufeff") != DOCUMENT_MARKER


def _split_header(source: Source, rows: list[Row]) -> tuple[list[str] | None, list[Row]]:
    """The header, if there is one, and the rows below it."""
    opening = list(islice(((index, row) for index, row in enumerate(rows) if row[1]), _ROWS_ABOVE_A_HEADER))
    above: list[Row] = []
    for index, (line, cells) in opening:
        is_comment = cells[0].startswith("#")
        if any(map(looks_like_label, cells[1:])):
            break
        if is_header(cells, source.options) and not (is_comment and len(cells) != len(opening[-1][1][1])):
            for title_line, title in above:
                source.repair(title_line, "a line stands above the header", "it is left out", " ".join(title).strip())
            below = rows[index + 1 :]
            if source.options.task == "entities":  # Joined files repeat their header.
                repeats = (cells, ["\ufeff" + cells[0], *cells[1:]])
                below = [(at, []) if row in repeats else (at, row) for at, row in below]
            return cells, below
        if not is_comment:
            if source.options.task == "tokens" and len(cells) > 1 and all(cells):
                break
            above.append((line, cells))
    return None, rows


def _opens_with_odd_header(source: Source, labels: Sequence[str]) -> bool:
    """Whether the first label is a word, in a file where the others have a prefix or are in capitals."""
    first = labels[0]
    is_word = bool(_WORD.match(first)) and not first.isupper()
    others = set(labels[1:])
    if first.islower() and any(label[2:].islower() for label in others):
        return False  # A type like the others, without its prefix.
    return (
        source.options.task == "entities"
        and is_word
        and len(others) > 1
        and all(looks_like_label(x) or x.isupper() for x in others)
    )


def _report_scattered_sentences(source: Source, data: Sequence[Row], column: int) -> None:
    seen: set[str] = set()
    for name, run in groupby((row for row in data if row[1][column]), key=lambda row: row[1][column]):
        if name in seen:
            fault = "a sentence's number comes back after another's, as in a sheet that was sorted"
            source.repair(next(run)[0], fault, "each run of rows is read as a sentence", name)
        seen.add(name)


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
            if cells or not layout.ignores_gaps:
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
        elif "\n" in cells[layout.token] or (layout.label is not None and "\n" in cells[layout.label]):
            raise source.error(line, 'a quoted cell runs on past the end of the line. Write the token " as """".')
        elif cells[layout.token]:
            held.append((line, cells))
            if len(held) > MAX_SENTENCE_TOKENS:
                raise too_long(source, held[0][0])
        elif layout.label is not None and cells[layout.label]:
            source.repair(line, "a label has no token", "the line is left out", cells[layout.label])
        elif not layout.ignores_gaps:  # An empty row but for its number or a note.
            yield from ended()
    yield from ended()


def too_long(source: Source, line: int) -> VoteensError:
    return source.error(
        line,
        f"the sentence that starts here is longer than the limit of {MAX_SENTENCE_TOKENS} tokens. "
        "Mark where each sentence ends: with a blank line in a column file, or a column of sentence numbers.",
    )


def _counts_again(before: str, after: str) -> bool:
    return after in ("0", "1") and before.isdecimal() and (before, after) != ("0", "1")


def _without_comments(source: Source, rows: list[Row], delimiter: str, header: Sequence[str] | None) -> list[Row]:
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
