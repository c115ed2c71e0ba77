"""Writing a piece at a time, so that a file of any size needs the same memory."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from voteens.base.files import encoded, write_output
from voteens.cli.terminal import printable

OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output.")
]
ConfidenceOption = Annotated[
    float, typer.Option("--min-confidence", metavar="0..1", help="Drop entities that are less sure than this.")
]


def write_stream(pieces: Iterable[str | bytes], output: Path | None) -> None:
    """A file appears only once it is whole."""
    if output is not None:
        write_output(output, encoded(pieces, output))
    elif sys.stdout.isatty():
        sys.stdout.writelines(printable(x if isinstance(x, str) else x.decode(errors="replace")) for x in pieces)
    else:
        for piece in pieces:
            (sys.stdout if isinstance(piece, str) else sys.stdout.buffer).write(piece)  # type: ignore[arg-type]
