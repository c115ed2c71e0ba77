"""What the commands need of a run: its gold sentences, and the files that they came from."""

import warnings
from collections.abc import Callable
from os import PathLike
from pathlib import Path, PurePath
from typing import TypeAlias

import attrs
import numpy as np

import voteens
from voteens import Corpus, Notice, Run, VoteensError

AnyPath: TypeAlias = str | PathLike[str]
Notify: TypeAlias = Callable[[Notice], None]

MODEL_FILE, RESULTS_FILE = "model.voteens", "results.json"
MODEL_LABELLED = "model-labelled.jsonl"
"""The file in which `distil` keeps a teacher's labels."""


def warn(notice: Notice) -> None:
    warnings.warn(str(notice), stacklevel=3)


def opened(run: Run | AnyPath) -> Run:
    if isinstance(run, Run):
        return run
    folder = Path(run).parent if Path(run).name == MODEL_FILE else Path(run)
    if not (folder / RESULTS_FILE).is_file():
        raise VoteensError(f"{run}: this is not a run folder. Name one that `voteens run` or `voteens combine` wrote.")
    return voteens.open_run(folder)


def run_beside(model: Path) -> Run | None:
    """The run that made a model, if the model is still in its folder."""
    folder = model.parent if model.name == MODEL_FILE else model
    return voteens.open_run(folder) if (folder / RESULTS_FILE).is_file() else None


def gold_splits(run: Run) -> dict[str, Corpus]:
    """Without a teacher's labels. A run of the first release has only the splits that it scored."""
    if not run.splits:
        return {name: _as_scored(run, name) for name in run.gold}
    splits = dict(run.splits)
    if "train" in splits:
        labelled_by_model = {name for name in set(splits["train"].files) if PurePath(name).name == MODEL_LABELLED}
        kept = np.flatnonzero([name not in labelled_by_model for name in splits["train"].files])
        if 0 < len(kept) < len(splits["train"].files):
            splits["train"] = splits["train"].select(kept)
    return splits


def _as_scored(run: Run, split: str) -> Corpus:
    """With the lines of the run's own copy, which has a blank one after each sentence."""
    corpus, file = run.gold[split], run.folder / "predictions" / split / f"{run.results.selected}.conll"
    lines = np.arange(len(corpus.text)) + corpus.text.sentence_ids + 1
    return attrs.evolve(corpus, files=(str(file),) * corpus.text.sentence_count, lines=lines)


def chosen_splits(run: Run, split: str | None, notify: Notify) -> list[str]:
    """What `--split` stands for."""
    if not run.gold and not run.splits:
        raise VoteensError(f"{run.folder}: this run had no gold labels. Give `voteens combine` a --gold file.")
    names = list(run.splits or [*(["train"] if run.results.experiment else []), *run.gold])
    if split is None:
        return [name for name in names if name != "test"]
    if split not in names:
        raise VoteensError(f"{run.folder}: this run has no split '{split}'. It has: {', '.join(names)}.")
    if split == "test":
        notify(Notice("mending the test set by the model's advice flatters the model: its score will rise unearned."))
    return [split]


def data_root(run: Run) -> Path | None:
    root = run.results.experiment.get("data", {}).get("root")
    return Path(root) if root else None


def found_again(run: Run, name: str) -> Path:
    """A data file, which the run knows by its path from the folder in which it was started."""
    parts, root = Path(name).parts, data_root(run)
    if root is None or Path(name).is_absolute():
        return Path(name)
    # The name opens with as much of the root as lay below that folder.
    shared = (size for size in range(len(parts) - 1, -1, -1) if not size or root.parts[-size:] == parts[:size])
    return next((path for size in shared if (path := root.joinpath(*parts[size:])).exists()), Path(name))


def refuse_corpus_as_output(run: Run | None, output: Path | None, *inputs: Path) -> None:
    if output is None or not output.is_file():
        return
    names = {name for corpus in run.splits.values() for name in corpus.files} if run else set()
    own = [found_again(run, name) for name in names] if run else []
    if any(path.exists() and output.samefile(path) for path in (*own, *inputs)):
        raise VoteensError(f"{output}: this is your data, which is never changed in place. Name another --output.")
