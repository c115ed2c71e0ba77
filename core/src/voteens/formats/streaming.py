"""Column files that are to be tagged: read as they come, and with no need of labels."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import attrs

from voteens.corpus.sentences import Sentence
from voteens.formats.cells import DOCUMENT_MARKER, Row, holds_data
from voteens.formats.column_names import is_header
from voteens.formats.comments import METADATA, NEW_DOCUMENT
from voteens.formats.conllu import FIELDS, WORD_ID, looks_like_conllu
from voteens.formats.label_parsing import looks_like_label
from voteens.formats.layout import find_layout
from voteens.formats.lines import split_line, uses_tabs, without_boms
from voteens.formats.table import counts_tokens, group_rows
from voteens.interfaces.source import ReadOptions, Source

_OPENING_ROWS = 200


def stream_columns(lines: Iterable[str], source: Source) -> Iterator[Sentence]:
    """Each sentence as soon as it ends, with its extra columns and no entities. The first one sets the layout."""
    options = attrs.evolve(source.options, needs_labels=False)
    source = attrs.evolve(source, options=options)
    numbered = (
        (number, without_boms(line.rstrip("\r\n").removeprefix("\ufeff" if number == 1 else "")))
        for number, line in enumerate(lines, 1)
    )
    opening = list(islice(_first_sentence(numbered, options), _OPENING_ROWS))
    sample = [line for _, line in opening if _holds_token(line)] or [line for _, line in opening if line.strip()]
    # Spaces separate columns only if every line has some. Otherwise they are inside tokens.
    delimiter = " " if not uses_tabs(sample) and all(" " in line.strip(" ") for line in sample) else "\t"
    data = [cells for line in sample if holds_data(cells := split_line(line, delimiter))]
    header: Sequence[str] | None = None
    if is_conllu := looks_like_conllu(sample):
        header = FIELDS
    elif data and is_header(data[0], options):
        header = data.pop(0)
    if not data:
        return
    width = len(header) if header else max(len(options.columns or ()), *(len(_closed_up(cells)) for cells in data))
    table = list(zip(*(_padded(cells, width) for cells in data), strict=True))
    is_numbered = counts_tokens(split_line(line, delimiter) for _, line in opening if not _is_comment(line, width))
    layout = find_layout(source, opening[0][0], header, table, is_numbered)

    def rows() -> Iterator[Row]:
        for number, line in chain(opening, numbered):
            cells = split_line(line, delimiter)
            if not cells or cells == header:
                yield number, []
            elif cells[0].isdigit() if is_conllu and WORD_ID.fullmatch(cells[0]) else not _is_comment(line, width):
                yield number, _padded(cells, width)
            elif NEW_DOCUMENT.match(line):
                yield number, [DOCUMENT_MARKER]

    yield from (sentence for sentence, _ in group_rows(source, rows(), layout))


def _first_sentence(numbered: Iterator[tuple[int, str]], options: ReadOptions) -> Iterator[tuple[int, str]]:
    """The lines from the first that is not blank to the blank one after the first token. No more is waited for."""
    begun = has_token = False
    for number, line in numbered:
        cells = split_line(line, " ")
        if begun := begun or bool(cells):
            yield number, line
        if has_token and not cells:
            return
        # A first row that starts with 1 does not show whether that is a token or a token's number.
        is_telling = _holds_token(line) and (len(cells) == 1 or cells[0] != "1")
        has_token |= is_telling and not is_header(cells, options)


def _holds_token(line: str) -> bool:
    return holds_data(split_line(line, " ")) and not _is_comment(line, 0)


def _is_comment(line: str, width: int) -> bool:
    """With no labels to go by, `#` opens a comment only if a space follows it, and then words rather than tags."""
    cells = split_line(line, " ")
    if not line.startswith("# ") or len(cells) == 1 or ("\t" in line and not METADATA.match(line)):
        return False
    is_tag = looks_like_label(cells[-1]) or cells[-1].isupper() or cells[-1] == "#"
    return not (is_tag and len(cells) == width and "=" not in cells)


def _closed_up(cells: Sequence[str]) -> list[str]:
    """Without the empty cells that doubled and trailing tabs make."""
    return [cells[0], *filter(None, cells[1:])]


def _padded(cells: list[str], width: int) -> list[str]:
    return ((cells if len(cells) <= width else _closed_up(cells)) + [""] * width)[:width]
