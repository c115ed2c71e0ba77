"""Files on the way in and on the way out."""

import os
import uuid
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import attrs

from voteens.base.backups import keep_if_input, note_input
from voteens.base.errors import VoteensError
from voteens.base.permissions import open_up
from voteens.base.streams import ENCODING_REMEDY, Stream


@attrs.frozen
class InputFile:
    """The type of a plugin parameter that names a file.

    Core finds the file under `data.root` and reads it, so that its content is part of the cache key and travels to
    workers. A saved model keeps the name alone: what a plugin needs of the content belongs in its fitted state.
    """

    name: str
    content: bytes = attrs.field(default=b"", repr=False)

    def text(self, encoding: str = "utf-8", remedy: str = ENCODING_REMEDY) -> str:
        """The content without a BOM, and with every kind of line end as a line feed."""
        return "".join(Stream.of_bytes(self.name, self.content).lines(encoding, remedy))


def read_file(path: Path) -> InputFile:
    note_input(path)
    try:
        return InputFile(str(path), path.read_bytes())
    except OSError as error:
        raise VoteensError(f"{path}: cannot read it: {error.strerror}.") from None


def encoded(pieces: Iterable[str | bytes], path: Path | None) -> Iterator[bytes]:
    """What a file of that name should hold: UTF-8, which is packed if the name ends in `.gz`."""
    packer = zlib.compressobj(wbits=16 + zlib.MAX_WBITS) if path and path.suffix.lower() == ".gz" else None
    for piece in pieces:
        content = piece.encode() if isinstance(piece, str) else piece
        yield packer.compress(content) if packer else content
    yield packer.flush() if packer else b""


def write_staged(staged: Path, content: bytes, place: Path) -> None:
    """Write a file that will be moved to `place`."""
    staged.touch(0o600)
    staged.write_bytes(content)
    open_up(staged, place)


def write_atomically(path: Path, content: bytes | Iterable[bytes], *, is_output: bool = False) -> None:
    """Leave `path` as it was or with the whole of `content`, whatever happens. It is private unless it `is_output`."""
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        partial.touch(0o600)
        with partial.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
        if is_output:  # Only now, since making the content may have read more files.
            keep_if_input(path, partial)
            open_up(partial, path)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_output(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Write a file whole or not at all, and no more readable than what was read. An input is first backed up."""
    if path.is_dir():
        raise VoteensError(f"{path}: this is a folder. Name a file.")
    try:
        if path.exists() and not path.is_file():  # A device or a pipe must not be replaced.
            path.write_bytes(content if isinstance(content, bytes) else b"".join(content))
        else:
            write_atomically(path.resolve(), content, is_output=True)
    except OSError as error:
        raise VoteensError(f"{path}: cannot write it: {error.strerror}.") from None
