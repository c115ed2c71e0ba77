"""A table with a text to a row, which is to be tagged."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from voteens import Document, Source, Table, VoteensError
from voteens_csv.rows import Row, Sheet

_ROWS_ABOVE_A_HEADER = 20
_MOST_LISTED = 20
_SEVERAL_WORDS = re.compile(r"\S\s+\S|\w[，。！？]")
_LABEL = re.compile(r"O|[BIESLU]-\S+")


def holds_texts(sheet: Sheet, sample: Sequence[Row]) -> bool:
    """Whether the rows have texts in place of tokens. Without a table's extension, a column must be named `text`."""
    source, rows = sheet.source, [cells for _, cells in sample if cells]
    if source.options.columns or not rows:
        return False
    is_sheet = source.extension in ("csv", "tsv") or source.options.format == "csv"
    opening = [[name.casefold() for name in cells] for cells in rows[: _ROWS_ABOVE_A_HEADER if is_sheet else 1]]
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
    line, names = max(sample[:_ROWS_ABOVE_A_HEADER], key=lambda row: sum(map(bool, row[1])))
    return source.error(
        line,
        f"this is a table of texts, with the columns {_listed(names)}. Say which to tag with --text-column NAME or, if "
        "it has no header, --text-column NUMBER. For a token to a row, give --columns.",
    )


def documents(sheet: Sheet, text_column: str) -> Iterator[Document]:
    """A document for each row, with the other columns as its fields. A column given by number means no header."""
    source, id_column = sheet.source, sheet.source.options.id_column
    opening = list(islice((row for row in sheet.sample() if row[1]), _ROWS_ABOVE_A_HEADER)) or [(1, [])]
    # A number is no name, so that a cell of data is not taken for the header.
    named = (row for row in opening if not text_column.isdecimal() and _find(row[1], text_column) is not None)
    header = next(named, None)
    names = header[1] if header else [str(at + 1) for at in range(len(opening[0][1]))]
    for line, cells in opening[: opening.index(header)] if header else ():
        source.repair(line, "a line stands above the header", "it is left out", " ".join(cells).strip())
    for option, name in (("--text-column", text_column), ("--id-column", id_column)):
        if name is not None and (_find(names, name) is None or names.count(name) > 1):
            line, cells = header or opening[0]
            raise source.error(line, f"{option} {name!r} must name one column. The columns are {_listed(cells)}.")
    text_at, id_at = _find(names, text_column), _find(names, id_column or "id")
    is_own = [bool(header and name and names.index(name) == at) for at, name in enumerate(names)]
    keys = [name if is_own[at] else f"column{at + 1}" for at, name in enumerate(names)]
    assert text_at is not None
    for line, cells in sheet.rows():
        if (header and line <= header[0]) or (len(names) > 1 and len(cells) < 2 and not "".join(cells).strip()):
            continue
        if any(cells[len(names) :]) or (cells and len(cells) <= text_at):
            fix = f"Put double quotes round a cell that holds {sheet.delimiter!r} or a line break."
            raise source.error(line, f"this row has {len(cells)} cells, and the table has {len(names)} columns. {fix}")
        cells += [""] * (len(names) - len(cells))
        fields = {key: cells[at] for at, key in enumerate(keys) if at not in (text_at, id_at)}
        own_id = None if id_at is None else cells[id_at].strip() or None
        yield Document(cells[text_at], id=own_id, abstains=True, line=line, fields=fields)


def _find(names: Sequence[str], wanted: str) -> int | None:
    """By its very name, or else in any case."""
    folded = [name.casefold() for name in names]
    if wanted in names:
        return names.index(wanted)
    return folded.index(wanted.casefold()) if wanted.casefold() in folded else None


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:_MOST_LISTED]) + ", ..." * (len(names) > _MOST_LISTED)
