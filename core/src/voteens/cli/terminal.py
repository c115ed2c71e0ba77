"""Printing. Results go to standard output, all else to standard error, and users' text is never markup."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO

from voteens.base.errors import Notice

# Control codes and direction overrides could rewrite what a terminal shows.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(text: str = "") -> None:
    print(printable(text))


def tell(text: str) -> None:
    try:
        print(printable(text), file=sys.stderr)
    except OSError:  # A log that takes no more is no reason to lose the work.
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def warn(notices: Iterable[Notice]) -> None:
    for notice in notices:
        tell(f"warning: {notice}")


def say_table(header: Sequence[str], rows: Iterable[Sequence[str | int | float]]) -> None:
    """Text to the left and numbers to the right. Nothing is cut to fit the window."""
    from rich.cells import cell_len

    listed = list(rows)
    numeric = [any(not isinstance(row[column], str) for row in listed) for column in range(len(header))]
    cells = [[f"{x:.2f}" if isinstance(x, float) else printable(str(x)) for x in row] for row in (header, *listed)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = (gap + cell if right else cell + gap for cell, gap, right in zip(row, gaps, numeric, strict=True))
        print("  ".join(padded).rstrip())
