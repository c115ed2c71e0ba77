"""The results of finished batches, kept beside the output until that is whole."""

import glob
import hashlib
import io
import pickle
import shutil
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import attrs

from voteens import Document, Entity, Mention, Sentence

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_CLASSES = {each.__name__: each for each in (Document, Mention, Sentence, Entity)}


@attrs.frozen
class Journal:
    """A file for each batch. Its name is a hash of the job and of the batch, so no other work can find it."""

    output: Path
    fingerprint: str

    @classmethod
    def beside(cls, output: Path | None, fingerprint: str) -> Self | None:
        """None for standard output, a pipe or a device, since what went there cannot be written again."""
        is_stored = output and (output.is_file() or output.is_dir() or not output.exists())
        return cls(output.resolve(), fingerprint) if output and is_stored else None

    @property
    def folder(self) -> Path:
        return self.output.with_name(f".{self.output.name}.progress")

    def key(self, pickled_batch: bytes) -> str:
        return hashlib.sha256(self.fingerprint.encode() + pickled_batch).hexdigest()

    def get(self, key: str) -> bytes | None:
        """None too if the file is damaged, as a power cut may leave it."""
        with suppress(OSError):
            stored = (self.folder / key).read_bytes()
            if stored[:_CHECKSUM_BYTES] == _checksum(key, results := stored[_CHECKSUM_BYTES:]):
                return results
        return None

    def put(self, key: str, results: bytes) -> None:
        """Results hold the user's text, so they are for the user alone."""
        partial = self.folder / uuid.uuid4().hex
        with suppress(OSError):  # Whoever writes the output says what is wrong with the place.
            self.folder.mkdir(0o700, exist_ok=True)
            partial.touch(0o600, exist_ok=False)
            partial.write_bytes(_checksum(key, results) + results)
            partial.replace(self.folder / key)

    def remove(self) -> None:
        """With it go the half-written outputs of earlier attempts that were killed."""
        halves = self.output.parent.glob(f".{glob.escape(self.output.name)}.{'[0-9a-f]' * 8}.partial")
        for left in (self.folder, *halves):
            with suppress(OSError):
                shutil.rmtree(left) if left.is_dir() else left.unlink()


def unpickled(results: bytes) -> list[Any]:
    """Kept results are data: reading them imports nothing, and calls no function."""
    found: list[Any] = _PlainUnpickler(io.BytesIO(results)).load()
    return found


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        if name not in _CLASSES:
            raise TypeError(f"a result must be a built-in value, a document or a sentence, not {module}.{name}")
        return _CLASSES[name]


def _checksum(key: str, results: bytes) -> bytes:
    return hashlib.sha256(key.encode() + results).digest()
