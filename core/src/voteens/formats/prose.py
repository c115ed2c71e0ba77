"""Telling a table of tokens from raw text, where the input may be either and need have no labels."""

import re
from collections import Counter
from collections.abc import Sequence

from voteens.formats.column_names import is_header
from voteens.formats.label_parsing import looks_like_label
from voteens.interfaces.source import ReadOptions

_NEARLY_ALL = 0.9
_ENOUGH_ROWS = 3
# Unlike I-95, U-turn and B-movie, this is no word of any prose.
_SURE_LABEL = re.compile(r"[BISU]-[A-Z]{3}\S*")


def is_table(rows: Sequence[Sequence[str]], options: ReadOptions, *, words_suffice: bool) -> bool:
    """Whether the rows have one width, hold single words, and have a header or a column of labels.

    With `words_suffice` they need neither: prose does not have a tab between every two words.
    """
    if all(cells[0].startswith("|") for cells in rows):  # Nothing, or a table in Markdown.
        return False
    width = Counter(map(len, rows)).most_common(1)[0][0]
    grid = [cells for cells in rows if len(cells) == width]
    # A title or a damaged row may stand among few others.
    if width < 2 or len(rows) - len(grid) > max(len(rows) * (1 - _NEARLY_ALL), len(grid) >= _ENOUGH_ROWS):
        return False
    columns = list(zip(*grid, strict=True))
    if any(_holds_labels(values, is_narrow=words_suffice or width == 2) for values in columns):
        return not all(_holds_labels(values, is_narrow=False) for values in columns)
    has_header = is_header(grid[0], options)
    body = grid[has_header:]
    worded = sum(all(cell.count(" ") <= has_header for cell in cells) for cells in body)
    return bool(body) and worded >= _NEARLY_ALL * len(body) and (has_header or (words_suffice and len(body) > 1))


def _holds_labels(values: Sequence[str], *, is_narrow: bool) -> bool:
    """The first may be a header's name."""
    body = values[1:] if len(values) >= _ENOUGH_ROWS else values
    if sum(looks_like_label(x) or (x.isupper() and x.isalpha()) for x in body) < _NEARLY_ALL * len(body):
        return False
    if any(map(_SURE_LABEL.fullmatch, values)):
        return is_narrow or len(values) > 1
    return len(values) >= _ENOUGH_ROWS and "O" in values
