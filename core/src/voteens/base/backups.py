"""An output never costs the user an input: what a command has read is copied before it is replaced or removed.

A command runs inside `keeping_inputs`, whatever opens a user's file calls `note_input`, and whatever replaces one calls
`keep_if_input`. Nothing is remembered outside that block, or shared between threads.
"""

import filecmp
import os
import shutil
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path

import attrs

from voteens.base.errors import Notice, VoteensWarning
from voteens.base.permissions import give_to_group, group_of, note_readers


def _warn(notice: Notice) -> None:
    warnings.warn(str(notice), VoteensWarning, stacklevel=2)


@attrs.frozen
class _Command:
    inputs: set[tuple[int, int]] = attrs.field(factory=set)
    notify: Callable[[Notice], None] = _warn


_CURRENT: ContextVar[_Command] = ContextVar("command")


@contextmanager
def keeping_inputs(on_notice: Callable[[Notice], None] | None = None) -> Iterator[None]:
    """Inside another such block, it is part of the same command. With no `on_notice`, a backup is a warning."""
    outer = _CURRENT.get(_Command())
    token = _CURRENT.set(_Command(outer.inputs, on_notice or outer.notify))
    try:
        yield
    finally:
        _CURRENT.reset(token)


def note_input(file: Path | int) -> None:
    """`file` is a path or a descriptor."""
    if isinstance(file, Path):
        note_readers(file)
    if identity := _identity(file):
        _CURRENT.get(_Command()).inputs.add(identity)


def is_input(path: Path) -> bool:
    return _identity(path) in _CURRENT.get(_Command()).inputs


def keep_if_input(path: Path, replacement: Path | None) -> None:
    if is_input(path):
        keep(path, replacement, "this is an input too")


def keep(path: Path, replacement: Path | None, reason: str) -> None:
    """Copy a file that is about to go, unless its replacement is the same. Raises OSError if it cannot."""
    if not path.is_file() or (replacement and filecmp.cmp(path, replacement, shallow=False)):
        return
    backup = _reserve_backup(path)
    try:
        # Its mode would let in other readers if it had another group, and then it stays private.
        (shutil.copy2 if give_to_group(backup, group_of(path)) else shutil.copyfile)(path, backup)
    except BaseException:
        backup.unlink()
        raise
    _CURRENT.get(_Command()).notify(Notice(f"{reason}, so what it held is kept as {backup}.", str(path)))


def _reserve_backup(path: Path) -> Path:
    """Numbered as by `cp --backup`. A folder or a glob of data leaves such names out."""
    numbers = count(1)
    while True:
        backup = path.with_name(f"{path.name}.~{next(numbers)}~")
        with suppress(FileExistsError):
            backup.touch(0o600, exist_ok=False)
            return backup


def _identity(file: Path | int) -> tuple[int, int] | None:
    """What identifies a file, whether it is reached by a link, by another spelling or by a redirection."""
    try:
        status = os.stat(file)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
