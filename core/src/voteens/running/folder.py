"""The run folder. A run's files are all on disk before any of an earlier run's is touched."""

import json
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

import attrs

from voteens.base.backups import is_input, keep, keep_if_input
from voteens.base.errors import VoteensError
from voteens.base.files import read_file, write_staged
from voteens.base.permissions import make_folder, open_up
from voteens.corpus.scoring import NO_SCORE
from voteens.interfaces.results import RESULTS_FORMAT, Results, Run
from voteens.plugins.registry import Registry
from voteens.running.prediction_files import prediction_files, read_predictions
from voteens.running.split_files import read_splits, split_files, splits_of_format_1

RESULTS_FILE, EXPERIMENT_FILE = "results.json", "experiment.toml"
# Marks a folder as ours and lists the files that we wrote, so that nothing else in it is ever replaced or removed.
_INVENTORY = ".voteens-run"
_LOCK = ".voteens-lock"
_STAGING_PREFIX = ".voteens-partial-"
_DESKTOP_FILES = {".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep"}


def claim(folder: Path) -> None:
    """Make sure, before the long work, that the folder is ours to write."""
    try:
        is_used = folder.is_file() or (folder.is_dir() and {path.name for path in folder.iterdir()} - _DESKTOP_FILES)
        if is_used and not (folder / _INVENTORY).exists():
            raise VoteensError(f"{folder}: this exists and is not a run folder. Name a new or empty --output folder.")
        written = _inventory(folder) if is_used else set()
        if EXPERIMENT_FILE in written and any(is_input(folder / name) for name in written - {EXPERIMENT_FILE}):
            raise VoteensError(f"{folder}: an input is from this run, whose model would go. Name another --output.")
        make_folder(folder)
        with suppress(FileExistsError):
            (folder / _INVENTORY).touch(0o600, exist_ok=False)
            open_up(folder / _INVENTORY)
        with _locked(folder):  # A file system that has no locks shows now.
            pass
    except OSError as error:
        raise VoteensError(f"{folder}: cannot write there: {error.strerror}. Name another --output folder.") from None


def _inventory(folder: Path) -> set[str]:
    return set((folder / _INVENTORY).read_text(encoding="utf-8", errors="replace").splitlines())


def _locked(folder: Path) -> AbstractContextManager[object]:
    """Runs that finish together write in turn. The system lifts the lock of one that is killed."""
    from filelock import FileLock

    lock: AbstractContextManager[object] = FileLock(folder / _LOCK, mode=(folder / _INVENTORY).stat().st_mode & 0o777)
    return lock


def write_run(run: Run, other_files: Mapping[str, bytes], registry: Registry) -> None:
    folder = run.folder
    try:
        with _locked(folder), tempfile.TemporaryDirectory(prefix=_STAGING_PREFIX, dir=folder) as staging:
            names = []
            for name, content in chain(
                other_files.items(), prediction_files(run, registry), split_files(run), [_results_file(run.results)]
            ):
                make_folder(Path(staging, name).parent)
                make_folder((folder / name).parent)
                write_staged(Path(staging, name), content, folder / name)
                names.append(name)
            _swap(folder, Path(staging), names)
    except OSError as error:
        raise VoteensError(
            f"{folder}: cannot write the results: {error.strerror}. Make room and run the same command again."
        ) from None


def _swap(folder: Path, staging: Path, names: list[str]) -> None:
    """Backups, then renames and removals. `results.json` goes first and comes last, so a folder with one is whole."""
    earlier = _inventory(folder)
    present = {path.relative_to(folder).as_posix() for path in [*folder.glob("*"), *folder.glob("predictions/*/*")]}
    stale = sorted(present & earlier.difference(names))
    for name in stale:
        keep_if_input(folder / name, None)
    for name in names:
        if name in earlier:
            keep_if_input(folder / name, staging / name)
        else:
            keep(folder / name, staging / name, "this run has a file of the same name")
    write_staged(staging / _INVENTORY, "\n".join(sorted(earlier.union(names))).encode(), folder / _INVENTORY)
    (staging / _INVENTORY).replace(folder / _INVENTORY)
    write_staged(staging / _INVENTORY, "\n".join(names).encode(), folder / _INVENTORY)
    with suppress(FileNotFoundError):
        (folder / RESULTS_FILE).replace(staging / "earlier-results.json")
    for name in stale:
        (folder / name).unlink()
    for name in (*names, _INVENTORY):
        (staging / name).replace(folder / name)
    for path in folder.glob("predictions/*"):
        with suppress(OSError):
            path.rmdir()
    for path in folder.glob(f"{_STAGING_PREFIX}*"):
        if path.name != staging.name:
            shutil.rmtree(path, ignore_errors=True)


def _results_file(results: Results) -> tuple[str, bytes]:
    def says_something(field: "attrs.Attribute[Any]", value: Any) -> bool:
        return field.default is attrs.NOTHING or (value not in (None, (), {}) and value is not NO_SCORE)

    content = json.dumps(attrs.asdict(results, filter=says_something), ensure_ascii=False, indent=1)
    return RESULTS_FILE, f"{content}\n".encode(errors="backslashreplace")


def read_run(folder: Path) -> Run:
    from cattrs import BaseValidationError
    from cattrs.preconf.json import make_converter

    try:
        stored = json.loads(read_file(folder / RESULTS_FILE).text())
        if stored["format"] > RESULTS_FORMAT:
            raise VoteensError(
                f"{folder}: its format, {stored['format']}, is newer than this version's. Upgrade voteens."
            )
        results = make_converter().structure(stored, Results)
    except (BaseValidationError, LookupError, RecursionError, TypeError, ValueError):
        raise VoteensError(f"{folder / RESULTS_FILE}: this is damaged, or voteens did not write it.") from None
    splits, candidates = read_splits(folder)
    gold, predictions, abstains = read_predictions(folder, list(results.systems), results.task, splits)
    run = Run(folder, results, gold, predictions, abstains=abstains)
    if results.format == 1:
        splits, candidates = splits_of_format_1(run)
    return attrs.evolve(run, splits=splits, candidates=candidates)
