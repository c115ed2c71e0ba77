"""A file's lines, as the readers count them."""

import re

_LINE = re.compile(r"[^\r\n]*(?:\r\r\n|\r\n|\r|\n)|[^\r\n]+")


def lines_of(text: str) -> list[str]:
    """Each keeps its end, so that joining them gives the text again."""
    return _LINE.findall(text)


def end_of(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]
