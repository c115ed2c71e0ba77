"""Finding the row that names a table's columns."""

from collections.abc import Sequence
from itertools import islice

import regex

from voteens.formats.cells import Row
from voteens.formats.column_names import TOKEN_NAMES, is_header, names_labels, plain_name
from voteens.formats.label_likeness import holds_labels
from voteens.formats.label_parsing import looks_like_label
from voteens.interfaces.source import Source

_ROWS_ABOVE_A_HEADER = 20
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]")


def split_header(source: Source, rows: list[Row]) -> tuple[list[str] | None, list[Row]]:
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


def take_odd_header(source: Source, data: list[Row]) -> list[str]:
    """Remove and return a first row of unfamiliar names, if that is what it is."""
    line, first = data[0]
    places = [len(first) - 1] if any(map(looks_like_label, first)) else range(1, len(first))
    for at in (at for at in places if at and _WORD.match(first[at])):
        labels = [cells[at] for _, cells in data]
        is_named = names_labels(first[at], source.options.task) and source.options.task == "entities"
        is_telling = holds_labels(labels[1:])
        is_named |= plain_name(first[0]) in TOKEN_NAMES and source.options.task == "entities" and len(first) > 2
        if (is_named and is_telling) or ((is_telling or at == len(first) - 1) and _opens_with_a_word(source, labels)):
            source.repair(line, "the first row looks like a header or a title", "it is left out", " ".join(first))
            names = first.copy()
            data.pop(0)[1].clear()
            return names
    return []


def _opens_with_a_word(source: Source, labels: Sequence[str]) -> bool:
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
