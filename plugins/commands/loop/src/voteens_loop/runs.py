"""What the commands need of a run: its gold sentences, and the files that they came from."""

import warnings
from collections.abc import Callable
from os import PathLike
from pathlib import Path, PurePath
from typing import Any, TypeAlias

import attrs
import numpy as np

import voteens
from voteens import Corpus, Document, Ints, Notice, ReadOptions, Run, VoteensError

AnyPath: TypeAlias = str | PathLike[str]
Notify: TypeAlias = Callable[[Notice], None]

MODEL_FILE, RESULTS_FILE = "model.voteens", "results.json"
_OWN_FILES = MODEL_FILE, RESULTS_FILE, "combined.jsonl", "combined.conll", "disputes.jsonl"
MODEL_LABELLED = "model-labelled.jsonl"
"""The file in which `distil` keeps a teacher's labels."""


class Unanswered(Notice):
    """Says that the model had no answer for a part of the pool. A command does its work on the rest, and then fails."""


def has_no_answer(tagged: Document) -> bool:
    """Also where a member that is needed failed, and the others decided without it."""
    return tagged.abstains or bool(tagged.unanswered_by)


def warn(notice: Notice) -> None:
    warnings.warn(str(notice), stacklevel=3)


def as_run(run: Run | AnyPath) -> Run:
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


def gold_sentences(corpus: Corpus) -> Ints:
    """The numbers of the sentences that no teacher labelled; or of all, if there is no other."""
    by_teacher = {name for name in set(corpus.files) if PurePath(name).name == MODEL_LABELLED}
    kept = np.flatnonzero([name not in by_teacher for name in corpus.files])
    return kept if len(kept) else np.arange(len(corpus.files))


def gold_splits(run: Run) -> dict[str, Corpus]:
    """The run's splits, without the sentences that a teacher labelled."""
    kept = {name: gold_sentences(corpus) for name, corpus in run.splits.items()}
    return {name: x.select(kept[name]) if len(kept[name]) < len(x.files) else x for name, x in run.splits.items()}


def options_of_corpus(run: Run) -> ReadOptions:
    """As the run read it."""
    data = run.results.experiment.get("data", {})
    keys = data.keys() & attrs.fields_dict(ReadOptions).keys()
    given: dict[str, Any] = {key: tuple(data[key]) if isinstance(data[key], list) else data[key] for key in keys}
    return attrs.evolve(ReadOptions(**given), task=run.results.task, side=None if data else "gold")


def why_corpus_is_unknown(run: Run) -> str | None:
    """None if the run has its training set, and knows the file and line of each sentence."""
    if run.results.format > 1:
        return None
    return "this run is from the first release, which kept neither its training set nor the lines of its corpus"


def chosen_splits(run: Run, split: str | None, notify: Notify) -> list[str]:
    """What `--split` stands for."""
    if not run.splits:
        raise VoteensError(f"{run.folder}: this run had no gold labels. Give `voteens combine` a --gold file.")
    names = list(run.splits)
    if split is None:
        return [name for name in names if name != "test"]
    if split not in names:
        reason = why_corpus_is_unknown(run) if split == "train" else None
        reason = f"{reason}. Run it again" if reason else f"this run has no split '{split}'"
        raise VoteensError(f"{run.folder}: {reason}. It has: {', '.join(names)}.")
    if split == "test":
        notify(Notice("mending the test set by the model's advice flatters the model: its score will rise unearned."))
    return [split]


def data_root(run: Run) -> Path | None:
    root = run.results.experiment.get("data", {}).get("root")
    return Path(root) if root else None


def locate_data_file(run: Run, name: str) -> Path:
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
    corpus_files = [locate_data_file(run, name) for name in names] if run else []
    if run and any((run.folder / name).resolve() == output.resolve() for name in _OWN_FILES):
        raise VoteensError(f"{output}: this is a part of the run. Name another --output.")
    if any(path.exists() and output.samefile(path) for path in (*corpus_files, *inputs)):
        raise VoteensError(f"{output}: this is your data, which is never changed in place. Name another --output.")
