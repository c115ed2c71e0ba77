"""Results kept between runs. Any number of runs may use one folder at once, with no locks."""

import hashlib
import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import attrs

from voteens.base.archive import ArchiveError, pack, unpack
from voteens.base.arrays import State
from voteens.base.errors import VoteensError
from voteens.base.files import write_atomically


def default_folder() -> Path:
    from platformdirs import user_cache_path

    chosen = os.environ.get("VOTEENS_CACHE")
    return Path(chosen).expanduser() if chosen else user_cache_path("voteens", appauthor=False)


@attrs.frozen
class Cache:
    """All that it writes is in two subfolders named after voteens, so `folder` may hold a user's files as well.

    Those are private, whatever they were made from.
    """

    folder: Path

    def __attrs_post_init__(self) -> None:
        """An earlier release left its cache open."""
        with suppress(OSError):
            is_for_all = self.folder.stat().st_mode & stat.S_ISVTX  # As /tmp is.
            if not is_for_all and {*self.folder.iterdir()} <= {self._entries, self._plugins}:
                self.folder.chmod(0o700)
        for own in (self._entries, self._plugins) if os.name == "posix" else ():
            with suppress(OSError):
                for path in (own, *own.rglob("*")) if own.stat().st_mode & 0o077 else ():
                    if path == own or not path.is_symlink():
                        path.chmod(path.stat().st_mode & 0o700)

    @property
    def _entries(self) -> Path:
        return self.folder / "voteens-entries"

    @property
    def _plugins(self) -> Path:
        return self.folder / "voteens-plugin-data"

    def get(self, key: str) -> State | None:
        """What was put under `key`, or None if there is nothing or it is damaged."""
        try:
            entry = unpack(self._path(key).read_bytes())  # As a path, it would count as a private input.
        except (ArchiveError, OSError):
            return None
        return entry["state"] if entry.get("key") == key else None

    def put(self, key: str, state: State) -> bool:
        """Whether it could be written. If not, as on a full disk, the cache is as it was."""
        content = pack({"key": key, "state": state}, compress=False)
        try:
            self._make(self._entries)
            write_atomically(self._path(key), content)
        except OSError:
            return False
        return True

    def plugin_folder(self, name: str) -> Path:
        """A plugin's own folder. It exists, unless the cache cannot be written to."""
        folder = self._plugins.absolute() / quote(name, safe="").replace(".", "%2E")
        with suppress(OSError):
            self._make(self._plugins, folder)
        return folder

    def answers_file(self, key: str) -> Path:
        """Where one recognizer's answers are kept."""
        with suppress(OSError):
            self._make(self._entries)
        return self._path(key).with_suffix(".sqlite")

    def entry_count(self) -> int:
        return sum(1 for _ in self._entries.glob("*.zip"))

    def size(self) -> int:
        """In bytes."""
        total = 0
        for path in (*self._entries.rglob("*"), *self._plugins.rglob("*")):
            with suppress(FileNotFoundError):  # Another run has just renamed it.
                total += 0 if path.is_dir() else path.lstat().st_size
        return total

    def clear(self) -> None:
        for folder in (self._entries, self._plugins):
            try:
                if folder.exists():
                    shutil.rmtree(folder)
            except OSError as error:
                raise VoteensError(f"{folder}: cannot clear it: {error.strerror or error}.") from None

    def _make(self, *folders: Path) -> None:
        for folder in (self.folder, *folders):
            folder.mkdir(0o700, parents=True, exist_ok=True)

    def _path(self, key: str) -> Path:
        return self._entries / f"{hashlib.sha256(key.encode()).hexdigest()}.zip"
