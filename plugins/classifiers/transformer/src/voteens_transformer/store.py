"""Keep a network's output on disk, a file for each sentence."""

import hashlib
import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

import attrs
import numpy as np

from voteens import Floats


@attrs.frozen
class Store:
    """A file is rows of half floats and then their checksum, so one that is damaged or half written is just absent."""

    folder: Path

    def get(self, sentence: Sequence[str]) -> Floats | None:
        path = self._path(sentence)
        try:
            content = path.read_bytes()
        except OSError:
            return None
        rows = content[:-4]
        if content[-4:] != _checksum(path, rows):
            return None
        return np.frombuffer(rows, "<f2").reshape(len(sentence), -1)

    def put(self, sentence: Sequence[str], output: Floats) -> None:
        path, rows = self._path(sentence), output.astype("<f2").tobytes()
        # A full disk costs time in the next run, and no more.
        with suppress(OSError):
            path.touch(0o600)
            path.write_bytes(rows + _checksum(path, rows))

    @contextmanager
    def claim(self, job: int, *, wait: bool) -> Iterator[bool]:
        """Whether this process may do a job now. A claim ends with the process that holds it."""
        from filelock import FileLock, Timeout

        with ExitStack() as held:
            try:
                self.folder.mkdir(0o700, parents=True, exist_ok=True)
                held.enter_context(FileLock(self.folder / f"{job}.lock", timeout=-1 if wait else 0, mode=0o600))
                free = True
            except Timeout:
                free = False
            except OSError:
                # Nobody can write here, so nobody else's work is worth waiting for.
                free = True
            yield free

    def _path(self, sentence: Sequence[str]) -> Path:
        return self.folder / hashlib.sha256(json.dumps(sentence).encode()).hexdigest()[:32]


class NoStore:
    """For a saved model, which has no cache folder."""

    def get(self, sentence: Sequence[str]) -> Floats | None:
        return None

    def put(self, sentence: Sequence[str], output: Floats) -> None:
        pass

    def claim(self, job: int, *, wait: bool) -> AbstractContextManager[bool]:
        return nullcontext(True)


def _checksum(path: Path, rows: bytes) -> bytes:
    return zlib.crc32(rows, zlib.crc32(path.name.encode())).to_bytes(4)
