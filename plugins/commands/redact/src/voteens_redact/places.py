"""Where redacted files go. Never over an input, and nowhere until they are whole."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from voteens import VoteensError, make_folder

STANDARD_INPUT = Path("-")
_WILDCARD = re.compile(r"[*?\[]")


def are_many(files: Sequence[Path]) -> bool:
    """Whether the output is a folder."""
    path = files[0].expanduser()
    return len(files) > 1 or path.is_dir() or (not path.exists() and bool(_WILDCARD.search(str(path))))


def common_folder(files: Sequence[Path]) -> Path:
    """The names in the output are those under this folder."""
    return Path(os.path.commonpath([_folder_of(absolute(each.expanduser())) for each in files]))


def absolute(path: Path) -> Path:
    """Links are not followed, so that a file keeps the name by which it was found."""
    return Path(os.path.normpath(path.absolute()))


def check_file(output: Path | None, inputs: Sequence[Path]) -> None:
    for each in inputs if output and output.is_file() else ():
        with suppress(OSError):
            if output and os.path.samestat(output.stat(), os.fstat(0) if each == STANDARD_INPUT else each.stat()):
                raise VoteensError(f"{output}: this is an input, which redact never replaces. Name another file.")


def check_folder(output: Path | None, files: Sequence[Path]) -> Path:
    if STANDARD_INPUT in files:
        raise VoteensError("standard input has no name to give it in a folder. Redact it by itself.")
    if output is None or (output.exists() and (not output.is_dir() or any(output.iterdir()))):
        raise VoteensError("a folder, a glob or several files give a folder. Name a new or an empty one with --output.")
    if around := [each for each in files if output.resolve().is_relative_to(each.expanduser().resolve())]:
        raise VoteensError(f"{output}: this is inside {around[0]}, among the originals. Name a folder outside it.")
    return output


@contextmanager
def staged(output: Path) -> Iterator[Path]:
    """A hidden folder to fill, which becomes `output` if the block ends without an error."""
    target = output.resolve()
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        make_folder(partial)
        if target.exists():
            partial.chmod(partial.stat().st_mode & target.stat().st_mode)
        yield partial
        if target.exists():  # Windows replaces no folder.
            target.rmdir()
        partial.replace(target)
    except OSError as error:
        raise VoteensError(f"{output}: cannot write it: {error.strerror}.") from None
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _folder_of(path: Path) -> Path:
    if path.exists():
        return path if path.is_dir() else path.parent
    return Path(*takewhile(lambda part: not _WILDCARD.search(part), path.parent.parts))
