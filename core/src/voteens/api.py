"""What the commands do, as functions. None of them prints, and a user's mistake raises VoteensError.

Each imports its machinery when called, so that `import voteens` stays quick.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeAlias

from voteens.base.backups import keeping_inputs
from voteens.base.errors import Notice
from voteens.corpus.labels import Task
from voteens.formats.label_lists import LabelLists
from voteens.interfaces.format import ReadOptions
from voteens.interfaces.results import Run
from voteens.models.model import Model
from voteens.plugins.registry import Registry
from voteens.running.listener import Listener

AnyPath: TypeAlias = str | PathLike[str]


def run(
    experiment: AnyPath,
    output: AnyPath | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: AnyPath | None = None,
    on_notice: Callable[[Notice], None] | None = None,
    on_progress: Callable[[str, int, int], None] | None = None,
) -> Run:
    """Run an experiment file and write its folder, by default `runs/NAME`.

    `overrides` maps dotted keys to values, as `--set` does. `on_progress` gets a stage, the steps done and the total.
    """
    from voteens.running.experimenting import run_experiment
    from voteens.work.cache import Cache, default_folder

    folder = Path("runs", Path(experiment).stem) if output is None else Path(output)
    store = Cache(default_folder() if cache is None else Path(cache))
    listener = Listener(on_notice, on_progress)
    with keeping_inputs(on_notice):
        return run_experiment(Path(experiment), folder, overrides or {}, jobs, scheduler, store, listener)


def combine(
    gold: AnyPath,
    predictions: Sequence[AnyPath],
    output: AnyPath,
    *,
    align: Literal["characters", "tokens", "position"] = "characters",
    options: ReadOptions | None = None,
    optimizer: str = "lbfgs",
    seed: int = 0,
    on_notice: Callable[[Notice], None] | None = None,
    on_progress: Callable[[str, int, int], None] | None = None,
) -> Run:
    """Learn a vote over other taggers' output files, score it by cross-validation, and write a run folder."""
    from voteens.running.combining import combine_files

    paths, listener = [Path(path) for path in predictions], Listener(on_notice, on_progress)
    with keeping_inputs(on_notice):
        return combine_files(
            Path(gold), paths, Path(output), align, options or ReadOptions(), optimizer, seed, listener
        )


def learn_vote(
    gold: LabelLists,
    outputs: Mapping[str, LabelLists],
    *,
    task: Task = "entities",
    optimizer: str = "lbfgs",
    seed: int = 0,
) -> Model:
    """As `combine`, over lists of labels by sentence. Apply the result with `Model.vote`."""
    from voteens.models.engine import Engine
    from voteens.running.combining import combine_labels

    registry, listener = Registry.discover(), Listener(lambda notice: warnings.warn(str(notice), stacklevel=6))
    contents = combine_labels(gold, outputs, task, optimizer, seed, registry, listener)
    return Model(Engine(contents, {}, registry))


def load(path: AnyPath) -> Model:
    """Load a `model.voteens` file, or the one in a run folder. No code in it is run."""
    from voteens.models.engine import Engine

    return Model(Engine.load(Path(path)))


def open_run(folder: AnyPath) -> Run:
    """Read back the results and predictions in a run folder."""
    from voteens.running.folder import read_run

    return read_run(Path(folder))
