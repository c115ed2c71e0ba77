"""Finding the row that names a table's columns."""

from collections.abc import Sequence
from itertools import islice

import regex

from voteens.corpus.spans import OUTSIDE
from voteens.formats.cells import Row
from voteens.formats.column_names import TOKEN_NAMES, is_header, names_labels, plain_name
from voteens.formats.label_likeness import holds_labels
from voteens.formats.label_parsing import looks_like_label
from voteens.interfaces.source import Source

_ROWS_ABOVE_A_HEADER = 20
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]")


def split_header(source: Source, rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The familiar names in the header, which are none if there is no such row, and the rows below it."""
    opening = list(islice(((index, row) for index, row in enumerate(rows) if row[1]), _ROWS_ABOVE_A_HEADER))
    above: list[Row] = []
    for index, (line, cells) in opening:
        is_comment = cells[0].startswith("#")
        if any(map(looks_like_label, cells[1:])):
            break
        if is_header(cells, source.options) and not (is_comment and len(cells) != len(opening[-1][1][1])):
            for title_line, title in above:
                source.repair(title_line, "a line stands above the header", "it is left out", " ".join(title).strip())
            return cells, rows[index + 1 :]
        if not is_comment:
            if (source.options.task == "tokens" or not source.options.needs_labels) and all(cells) and cells[1:]:
                break  # With no prefixes to go by, a full row is data.
            above.append((line, cells))
    return [], rows


def is_odd_header(first: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether the first row has unfamiliar names: in it, a word that is no type stands above a column of labels."""
    last = len(first) - 1
    for at in [last] if any(map(looks_like_label, first)) else range(last + 1):
        name, labels = first[at], [cells[at] for cells in below]
        if at and _WORD.match(name) and (holds_labels(labels) or (at == last and OUTSIDE in labels)):
            if names_labels(name, "entities") or (plain_name(first[0]) in TOKEN_NAMES and last > 1):
                return True
            kinds = set(labels)
            is_like_a_type = name.isupper() or (name.islower() and any(label[2:].islower() for label in kinds))
            if not is_like_a_type and len(kinds) > 1 and all(looks_like_label(x) or x.isupper() for x in kinds):
                return True
    return False
