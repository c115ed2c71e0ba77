"""A state as a zip of JSON and arrays. Nothing in it is ever run, and every part is checked against its digest."""

import hashlib
import io
import json
import zipfile
import zlib
from functools import cache
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np

from voteens.base.arrays import Floats, Ints, State
from voteens.base.backups import note_input
from voteens.base.errors import VoteensError

T = TypeVar("T")

MAX_UNPACKED_BYTES = 4 * 2**30
MAX_MANIFEST_BYTES = 256 * 2**20
_MANIFEST, _CHECKSUM, _ARRAY_KEY = "manifest.json", "checksum.json", "$array"
_NUMERIC_KINDS = "biuf"


class ArchiveError(VoteensError):
    """An archive cannot be used. The message is a clause that says why."""


def pack(state: State, *, compress: bool = True) -> bytes:
    """Pack a state into an archive. The same state gives the same bytes, and equal arrays are stored once.

    Raises TypeError for what is neither JSON nor a numeric array.
    """
    entries: dict[str, bytes] = {}

    def store(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype.kind not in _NUMERIC_KINDS:
            raise TypeError(f"a value of type {type(value).__name__} is neither JSON nor a numeric array")
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        digest = _digest(content := buffer.getvalue())
        entries[f"arrays/{digest}.npy"] = content
        return {_ARRAY_KEY: digest}

    entries[_MANIFEST] = json.dumps(state, default=store).encode()
    entries[_CHECKSUM] = json.dumps({"sha256": _digest(entries[_MANIFEST])}).encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in entries.items():
            method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
            archive.writestr(zipfile.ZipInfo(name), content, method, compresslevel=1)
    return packed.getvalue()


def unpack(source: Path | bytes, *, newest_format: int | None = None) -> State:
    """The state that was packed. With `newest_format`, one whose `format` is later is refused before all else."""
    if isinstance(source, Path):
        note_input(source)
    file: Path | IO[bytes] = source if isinstance(source, Path) else io.BytesIO(source)
    try:
        with zipfile.ZipFile(file) as archive:
            return _read(archive, newest_format)
    except MemoryError:
        raise ArchiveError("it does not fit in memory") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, OSError, RuntimeError, TypeError, ValueError):
        raise ArchiveError("it is truncated or damaged, or it is another kind of file") from None


def restore(unpacked: Any, kind: type[T]) -> T:
    """An attrs value from its unpacked `attrs.asdict`, with the tuples and integer keys that JSON lacks."""
    restored: T = _converter().structure(unpacked, kind)
    return restored


@cache
def _converter() -> Any:
    from cattrs import Converter

    converter = Converter(detailed_validation=False)
    converter.register_structure_hook_func(lambda kind: kind in (Ints, Floats), lambda array, _: array)
    return converter


def _read(archive: zipfile.ZipFile, newest_format: int | None) -> State:
    sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
    if sum(sizes.values()) > MAX_UNPACKED_BYTES or max(sizes[_MANIFEST], sizes[_CHECKSUM]) > MAX_MANIFEST_BYTES:
        raise ArchiveError(
            f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB, or {MAX_MANIFEST_BYTES >> 20} MiB "
            "of JSON"
        )
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in archive.infolist()):
        raise ArchiveError("it was packed again by another program")

    def read(name: str, digest: str | None = None) -> bytes:
        with archive.open(name) as entry:
            content = entry.read(sizes[name])
        if digest is not None and _digest(content) != digest:
            raise ArchiveError(f"it was altered after it was written: {name} does not match its checksum")
        return content

    if newest_format is not None and (found := json.loads(read(_MANIFEST))["format"]) > newest_format:
        raise ArchiveError(f"it has format {found}, newer than this version's {newest_format}. Upgrade voteens")
    arrays: dict[str, Any] = {}

    def with_arrays(value: dict[str, Any]) -> Any:
        if value.keys() != {_ARRAY_KEY}:
            return value
        if (digest := value[_ARRAY_KEY]) not in arrays:
            arrays[digest] = np.lib.format.read_array(io.BytesIO(read(f"arrays/{digest}.npy", digest)))
        return arrays[digest]

    return dict(json.loads(read(_MANIFEST, str(json.loads(read(_CHECKSUM))["sha256"])), object_hook=with_arrays))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
