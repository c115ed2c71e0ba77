"""Writing a piece at a time, so that a file of any size needs the same memory."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from voteens.base.files import write_output
from voteens.cli.terminal import printable

OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output.")
]
ConfidenceOption = Annotated[
    float, typer.Option("--min-confidence", metavar="0..1", help="Drop entities that are less sure than this.")
]


def write_stream(pieces: Iterable[str], output: Path | None) -> None:
    """A file appears only once it is whole."""
    if output is None:
        sys.stdout.writelines(map(printable, pieces) if sys.stdout.isatty() else pieces)
    else:
        write_output(output, (piece.encode() for piece in pieces))
