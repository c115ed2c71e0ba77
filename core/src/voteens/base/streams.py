"""A file, a pipe or bytes in memory, read as it is needed. This is the one place where bytes become text."""

import gzip
import io
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

import attrs

from voteens.base.backups import note_input
from voteens.base.errors import VoteensError
from voteens.base.permissions import note_readers

ENCODING_REMEDY = (
    "Save the file as UTF-8 (a workbook as CSV), or name its encoding, such as UTF-16 (--encoding, or data.encoding in "
    "an experiment)."
)


@attrs.frozen(eq=False)
class Stream:
    name: str
    _open: Callable[[], Any]
    _pipe: "_Pipe | None" = None

    @classmethod
    def of_bytes(cls, name: str, content: bytes) -> Self:
        return cls(name, partial(io.BytesIO, content))

    @classmethod
    def of_path(cls, path: Path) -> Self:
        """`-` is standard input, and a name that ends in `.gz` is unpacked."""
        if str(path) == "-":
            note_readers(Path("/dev/stdin"))
            pipe = _shared_pipe(sys.stdin.buffer)
            return cls(pipe.name, pipe.reader, pipe)
        note_input(path)
        if path.is_fifo() or path.is_char_device():
            pipe = _Pipe(str(path), path.open("rb"))
            return cls(pipe.name, pipe.reader, pipe)
        return cls(str(path), partial(gzip.open if path.suffix.lower() == ".gz" else open, path, "rb"))

    @property
    def is_typed(self) -> bool:
        """Whether someone is typing it, who must not be kept waiting."""
        return bool(self._pipe and self._pipe.file.isatty())

    def last_pass(self) -> None:
        """A pipe's bytes are kept so that it can be read again. From now on they are not, and memory stays flat."""
        if self._pipe:
            self._pipe.keeps = False

    @contextmanager
    def peeking(self) -> Iterator[None]:
        """What is read meanwhile can be read again, even in the last pass."""
        pipe = self._pipe or _Pipe(self.name, None)
        kept_before, pipe.keeps = pipe.keeps, pipe.taken == len(pipe.kept)
        try:
            yield
        finally:
            pipe.keeps = kept_before

    @contextmanager
    def opened(self) -> Iterator[Any]:
        """Its bytes from the start, as a binary file."""
        try:
            with self._open() as file:
                yield file
        except (OSError, EOFError, zlib.error) as error:
            raise VoteensError(f"{self.name}: cannot read it: {getattr(error, 'strerror', None) or error}.") from None

    def lines_as_typed(self, encoding: str, remedy: str = ENCODING_REMEDY) -> Iterator[str]:
        """With their own line ends, and any byte order mark."""
        number = 1
        with self.opened() as file:
            try:
                with io.TextIOWrapper(file, encoding, newline="") as text:
                    for line in text:
                        if "\0" in line:
                            raise UnicodeError
                        yield line
                        number += 1
            except LookupError:
                raise VoteensError(f"'{encoding}' is not an encoding. Try utf-8, utf-16 or cp1252.") from None
            except UnicodeError as error:
                # Bytes are decoded a block at a time, so the fault may be some lines further on.
                number += error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0
                raise VoteensError(f"{self.name}:{number}: this is not {encoding} text. {remedy}") from None

    def lines(self, encoding: str, remedy: str = ENCODING_REMEDY) -> Iterator[str]:
        """Without a byte order mark, and with every kind of line end as a line feed."""
        previous = None
        for line in self.lines_as_typed(encoding, remedy):
            # CR CR LF is one line end: a CRLF file that was converted to CRLF once more.
            if not (line == "\r\n" and previous and previous.endswith("\r")):
                plain = line.rstrip("\r\n") + "\n" if "\r" in line else line
                yield plain.removeprefix("\ufeff") if previous is None else plain
            previous = line


@attrs.define(eq=False)
class _Pipe:
    name: str
    file: Any
    keeps: bool = True
    kept: bytearray = attrs.field(factory=bytearray)
    taken: int = 0
    """How many bytes have come out of the pipe."""

    def reader(self) -> io.BufferedReader:
        return io.BufferedReader(_PipeReader(self))

    def read_at(self, position: int, size: int) -> bytes:
        if position < len(self.kept):
            return bytes(self.kept[position : position + size])
        if position < self.taken:
            raise VoteensError(f"{self.name}: this format reads its input twice. Save it to a file, and name that.")
        piece = bytes(self.file.read1(size))
        self.taken += len(piece)
        if self.keeps:
            self.kept += piece
        return piece


@cache
def _shared_pipe(standard_input: Any) -> _Pipe:
    """A command may read standard input twice: for gold and for predicted labels, say."""
    return _Pipe("standard input", standard_input)


class _PipeReader(io.RawIOBase):
    def __init__(self, pipe: _Pipe) -> None:
        self._pipe, self._position = pipe, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._pipe.read_at(self._position, len(buffer))
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)
