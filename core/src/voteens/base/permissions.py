"""Nothing that voteens writes is more readable than what the process has read, or than the file that it replaces.

Whatever opens a user's file calls `note_readers`. Whatever makes one makes it private, fills it, and calls `open_up`.
"""

import os
import stat
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

LIMITS: set[tuple[Path | None, int | None]] = set()
"""What keeps others from an input: a folder, or None for the file's own mode; and the group that it lets in, if any.

They hold for the whole process, since a program may read a corpus in one call and write it in another.
"""
_ASKING_UMASK = threading.Lock()


def note_readers(path: Path) -> None:
    LIMITS.update(_limits(path))


def open_up(made: Path, place: Path | None = None) -> None:
    """Give a private file or folder as much of the usual mode as it may have. `place` is where it will be moved to."""
    with _ASKING_UMASK:
        os.umask(umask := os.umask(0o077))
    mode, limits = (0o777 if made.is_dir() else 0o666) & ~umask, LIMITS.copy()
    if place and place.exists():
        mode &= place.stat().st_mode | stat.S_IRWXU
        limits.update(_limits(place))
    # A folder that guards an input guards what is written inside it too.
    around = (place or made).resolve().parents
    if groups := [*{group for folder, group in limits if folder not in around}]:
        mode &= 0o770 if len(groups) == 1 and give_to_group(made, groups[0]) else 0o700
    with suppress(OSError):  # Some file systems have no modes.
        made.chmod(mode | made.stat().st_mode & stat.S_ISGID)


def make_folder(path: Path) -> None:
    """Make a folder and those above it, unless they exist, no more open than what was read. Raises OSError."""
    for folder in (each for each in (*reversed(path.parents), path) if not each.is_dir()):
        folder.mkdir(0o700, exist_ok=True)
        open_up(folder)


def give_to_group(path: Path, group: int | None) -> bool:
    """Whether the group's part of its mode now applies to that group alone."""
    if sys.platform != "win32" and group is not None:
        with suppress(OSError):
            os.chown(path, -1, group)
    return group is not None and group_of(path) == group


def group_of(path: Path) -> int | None:
    """None if it has an access control list, which gives the group's part of the mode another meaning."""
    with suppress(AttributeError, OSError):
        if "system.posix_acl_access" in os.listxattr(path):
            return None
    return path.stat().st_gid


def _limits(path: Path) -> Iterator[tuple[Path | None, int | None]]:
    with suppress(OSError, ValueError):  # Whoever opens it will say what is wrong.
        if (mode := path.stat().st_mode) & 0o044 != 0o044:
            yield None, group_of(path) if mode & stat.S_IRGRP else None
        for folder in path.resolve().parents:
            if (mode := folder.stat().st_mode) & 0o011 != 0o011:
                yield folder, group_of(folder) if mode & stat.S_IXGRP else None
