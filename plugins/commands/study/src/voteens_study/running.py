"""Making a study's runs, or finding them made, and filling its folder."""

import json
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import attrs

import voteens
from voteens import Notice, VoteensError, write_output
from voteens_study.outcomes import Outcome
from voteens_study.tables import as_latex, as_markdown, runs_csv, systems_csv, tables_of
from voteens_study.trials import Trial, digest_of, plan_trials

PAGE_FILE = "study.html"
_SUMMARIES = ("runs.csv", "systems.csv", "tables.md", "tables.tex", PAGE_FILE)
_MARKER = ".voteens-study"
_OUTCOME_FILE = "outcome.json"


def study(
    experiment: str | PathLike[str] | Mapping[str, Any],
    output: str | PathLike[str],
    *,
    seeds: int = 3,
    sizes: Sequence[float] = (),
    variants: Mapping[str, Sequence[str]] | None = None,
    overrides: Sequence[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: str | PathLike[str] | None = None,
    on_notice: Callable[[Notice], None] | None = None,
    on_progress: Callable[[str, int, int], None] | None = None,
) -> list[Outcome]:
    """Run an experiment as it is and in each variant, at each size and with each seed, and write the study's folder.

    `overrides`, and the settings of each variant, are written `KEY=VALUE` as for `--set`.
    """
    told: set[str] = set()

    def notify(notice: Notice) -> None:
        """Every run reads the same files, so most warnings would come many times."""
        if on_notice and notice.message not in told:
            told.add(notice.message)
            on_notice(notice)

    progress = on_progress or (lambda _stage, _done, _total: None)
    folder, source = Path(output), dict(experiment) if isinstance(experiment, Mapping) else Path(experiment)
    _refuse_unless_ours(folder)
    trials = plan_trials(source, overrides, variants or {}, sizes, seeds, notify, progress)
    _claim(folder)
    kept = [_kept_outcome(trial, folder) for trial in trials]
    reused = sum(each is not None for each in kept)
    stage = f"Runs ({reused} of {len(trials)} already made)" if reused else "Runs"
    outcomes: list[Outcome] = []
    for trial, outcome in zip(trials, kept, strict=True):
        progress(stage, len(outcomes), len(trials))
        if outcome is None:
            options = {"jobs": jobs, "scheduler": scheduler, "cache": cache}
            outcome = _run(trial, folder, on_notice=notify, on_progress=_steps_of_a_run(progress), **options)
        for message, place in outcome.notices:
            notify(Notice(message, place))
        outcomes.append(outcome)
        write_output(folder / "runs.csv", runs_csv(outcomes))
    progress(stage, len(trials), len(trials))
    _write_summaries(outcomes, folder)
    return outcomes


def _steps_of_a_run(progress: Callable[[str, int, int], None]) -> Callable[[str, int, int], None]:
    """All runs share one bar, where a bar for each of their stages would fill the screen."""
    return lambda _stage, done, total: progress("This stage of the run", 100 * done // max(total, 1), 100)


def _refuse_unless_ours(folder: Path) -> None:
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir()) and not (folder / _MARKER).exists()):
        raise VoteensError(f"{folder}: this exists and is not a study's folder. Name a new or empty --output folder.")


def _claim(folder: Path) -> None:
    """An earlier study's summaries go, so that they cannot be taken for this one's if it is interrupted."""
    try:
        voteens.make_folder(folder)
        write_output(folder / _MARKER, b"")
        for name in _SUMMARIES:
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise VoteensError(f"{folder}: cannot write there: {error.strerror}. Name another --output folder.") from None


def _kept_outcome(trial: Trial, folder: Path) -> Outcome | None:
    from cattrs import BaseValidationError, structure

    try:
        outcome = structure(json.loads((folder / trial.folder / _OUTCOME_FILE).read_bytes()), Outcome)
    except (BaseValidationError, OSError, TypeError, ValueError):
        return None
    return outcome if outcome.fingerprint == trial.fingerprint else None


def _run(trial: Trial, folder: Path, **options: Any) -> Outcome:
    path = folder / trial.folder / _OUTCOME_FILE
    path.unlink(missing_ok=True)
    try:
        run = voteens.run(trial.settings, path.parent, **options)
        if digest_of(run.splits) != trial.data_digest:
            raise VoteensError("the data has changed since the study began.")
    except VoteensError as error:
        raise VoteensError(
            f"the variant '{trial.variant}' at size {trial.size:g} and seed {trial.seed}: {error}\n"
            "The finished runs are kept, and the same command will go on from them."
        ) from None
    outcome = Outcome.of(trial, run)
    if not run.abstains:  # A member that gave no answer may give one next time.
        write_output(path, json.dumps(attrs.asdict(outcome)).encode())
    return outcome


def _write_summaries(outcomes: Sequence[Outcome], folder: Path) -> None:
    from voteens_study.page import render_page

    tables = tables_of(outcomes)
    write_output(folder / "systems.csv", systems_csv(outcomes))
    write_output(folder / "tables.md", as_markdown(tables).encode())
    write_output(folder / "tables.tex", as_latex(tables).encode())
    write_output(folder / PAGE_FILE, render_page(outcomes, tables).encode())
