"""Reading and writing a piece at a time, so that a file of any size needs the same memory."""

import io
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from voteens.base.backups import note_input
from voteens.base.errors import VoteensError
from voteens.base.files import write_output
from voteens.base.streams import ENCODING_REMEDY
from voteens.cli.terminal import printable

OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output.")
]
ConfidenceOption = Annotated[
    float, typer.Option("--min-confidence", metavar="0..1", help="Drop entities that are less sure than this.")
]

# Bytes that did not decode, and the NULs of UTF-16 read as UTF-8.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


@contextmanager
def input_lines(path: Path, encoding: str) -> Iterator[tuple[str, Iterable[str], bool]]:
    """The name of the file or of standard input (`-`), its lines, and whether someone is typing them."""
    name, file = ("standard input", sys.stdin.fileno()) if str(path) == "-" else (str(path), path)
    try:
        stream = open(file, encoding=encoding, errors="surrogateescape", newline="")  # noqa: PTH123, SIM115
    except OSError as error:
        raise VoteensError(f"{name}: cannot read it: {error.strerror}.") from None
    except LookupError:
        raise VoteensError(f"'{encoding}' is not an encoding. Try utf-8, utf-16 or cp1252.") from None
    with stream:
        note_input(stream.fileno())
        yield name, _checked(name, stream, encoding), stream.isatty()


def _checked(name: str, stream: io.TextIOBase, encoding: str) -> Iterator[str]:
    number, previous = 0, ""
    try:
        for typed in stream:
            if _NOT_TEXT.search(typed):
                raise UnicodeError
            is_same_end, previous = typed == "\r\n" and previous.endswith("\r"), typed
            if is_same_end:  # CR CR LF is one line end, as it is in a corpus.
                continue
            line = typed.rstrip("\r\n") + "\n" if typed.endswith(("\r", "\n")) else typed
            yield line if number else line.removeprefix("\ufeff")
            number += 1
    except UnicodeError:
        raise VoteensError(f"{name}:{number + 1}: this is not {encoding} text. {ENCODING_REMEDY}") from None


def write_stream(pieces: Iterable[str], output: Path | None) -> None:
    """A file appears only once it is whole."""
    if output is None:
        sys.stdout.writelines(map(printable, pieces) if sys.stdout.isatty() else pieces)
    else:
        write_output(output, (piece.encode() for piece in pieces))
