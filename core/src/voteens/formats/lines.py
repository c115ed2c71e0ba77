"""Cutting the lines of a column file into cells."""

import re
from collections.abc import Sequence

from voteens.formats.cells import DOCUMENT_MARKER

_BLANK = " \t\xa0\ufeff\u200b\f\x1a"
_BOM = re.compile(r"^\ufeff+(?=[^\s\ufeff])", re.MULTILINE)


def without_boms(text: str) -> str:
    """Joined files keep each one's byte order mark at the start of a line. A token of nothing else is kept."""
    return _BOM.sub("", text) if "\ufeff" in text else text


def without_comments(text: str) -> list[str]:
    """The lines that are neither blank nor open with `#`."""
    return [line for line in text.split("\n") if line.strip() and not line.startswith("#")]


def uses_tabs(lines: Sequence[str]) -> bool:
    """Whether more lines have tabs between their cells than have spaces alone."""
    filled = [stripped for line in lines if (stripped := line.strip(" \t"))]
    tabbed = sum("\t" in line for line in filled)
    spaced = sum(" " in line and "\t" not in line and not line.startswith(("#", DOCUMENT_MARKER)) for line in filled)
    return tabbed > 0 and tabbed >= spaced


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells, without the spaces round them. Only tabs and plain spaces separate: other spaces are text."""
    if not line.strip(_BLANK):
        return []
    if delimiter == " " or line.startswith(f"{DOCUMENT_MARKER} "):
        return [cell for cell in line.replace("\t", " ").split(" ") if cell]
    return [cell.strip(" ") for cell in line.split("\t")] if " " in line else line.split("\t")
