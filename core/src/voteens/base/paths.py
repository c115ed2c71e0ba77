"""From the file names, folders and globs that users type to files."""

import glob
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from voteens.base.errors import VoteensError, nearest_hint

_NOT_DATA = re.compile(r"\..*|~\$.*|.*~|Thumbs\.db|desktop\.ini|__MACOSX")
_BACKUP = re.compile(r"\.~[0-9]+~$")


def find_files(root: Path, patterns: Sequence[str]) -> list[Path]:
    """The files that each file name, folder or glob stands for, in order of name and each once."""
    found: dict[Path, Path] = {}
    for pattern in patterns:
        if not pattern.strip():
            raise VoteensError("a path is empty. Name a file, a folder or a glob.")
        path = root / Path(pattern).expanduser() if pattern.startswith("~/") else root / pattern
        try:
            matches = [path] if path.exists() else _globbed(root, pattern)
            files = sorted(file for match in matches for file in _within(match))
            if not files:
                raise VoteensError(f"{path}: there is no file in this folder." if matches else _missing(path, pattern))
            for file in files:
                found.setdefault(file.resolve(), file)
        except OSError as error:
            raise VoteensError(f"{path}: cannot read it: {error.strerror}.") from None
    return list(found.values())


def _globbed(root: Path, pattern: str) -> list[Path]:
    if "\0" in pattern:
        return []
    # Path.glob takes no absolute pattern, and matches hidden files.
    matches = glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207
    return [root / match for match in matches if pattern.endswith("~") or not _BACKUP.search(match)]


def _within(path: Path) -> Iterable[Path]:
    if not path.is_dir():
        return [path]
    files = (file for file in path.rglob("*") if file.is_file())
    return (file for file in files if not any(map(_NOT_DATA.fullmatch, file.relative_to(path).parts)))


def _missing(path: Path, pattern: str) -> str:
    """Names the first part of the path that is not there, and what is there in its place."""
    absent = next(part for part in (*reversed(path.parents), path) if not part.exists())
    names = [entry.name for entry in absent.parent.iterdir()] if absent.parent.is_dir() else []
    problem = "no file matches" if any(mark in pattern for mark in "*?[") else "there is no such file or folder"
    hint = nearest_hint(absent.name, names)
    return f"{path}: {problem}." + (f" {hint}" if hint.startswith("Did") else "")
