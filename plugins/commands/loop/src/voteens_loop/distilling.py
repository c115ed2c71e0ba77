"""One fast student, trained on the gold sentences and on a teacher's labels for other text."""

import hashlib
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import tomli_w

import voteens
from voteens import Corpus, Document, Notice, ReadOptions, Run, VoteensError
from voteens_loop.exporting import json_lines
from voteens_loop.labelling import Labelled, TrainingFilter, label
from voteens_loop.letters import main_script, sentence_key
from voteens_loop.pool import Unlabelled, pool_name, read_pool
from voteens_loop.runs import (
    MODEL_FILE,
    MODEL_LABELLED,
    RESULTS_FILE,
    AnyPath,
    Notify,
    Unanswered,
    as_run,
    gold_splits,
    locate_data_file,
    warn,
    why_corpus_is_unknown,
)
from voteens_loop.sentences import as_record, places_of
from voteens_loop.student import student_experiment
from voteens_loop.verdict import PLAIN, STUDENT, TEACHER, Distilled, Figures, standings_on, tokens_a_second, verdict

_DATA, _PLAIN = "distilled-from", "plain-recipe"
"""Folders inside the student's."""
_SHARED_KEYS = "language", "task", "nested", "rules", "tagset", "map", "drop_serial_numbers"


def distil(
    run: Run | AnyPath,
    unlabelled: Unlabelled,
    output: AnyPath,
    *,
    from_: str | None = None,
    options: ReadOptions | None = None,
    jobs: int | None = None,
    recognizers: Mapping[str, Any] | None = None,
    on_notice: Notify | None = None,
    on_progress: Callable[[str, int, int], None] | None = None,
) -> Distilled:
    """Write a run folder whose model needs nothing pretrained. With the same `output`, labelling resumes.

    `unlabelled` and the options that read it are as for `suggest`. `recognizers` are as for `voteens.load`.
    """
    run, folder, notify = as_run(run), Path(output), on_notice or warn
    progress = on_progress or (lambda *_: None)
    _check_teacher_and_output(run, unlabelled, folder)
    teacher, splits = voteens.load(run.folder, recognizers=recognizers), gold_splits(run)
    teacher.tag([])  # One that votes over other taggers' files is refused here.
    script = teacher.script or main_script(token for each in splits.values() for token in each.text.tokens)
    source, student = pool_name(unlabelled), student_experiment()
    documents, dropped = read_pool(unlabelled, from_, options, teacher, script, notify), Counter[str]()
    if "train" not in splits:
        splits["train"] = _reread_training_set(run, student, notify)
    if "dev" not in splits:
        splits |= _split_off_dev(splits["train"], run, notify)
    usable = TrainingFilter.of(splits["train"], (corpus for name, corpus in splits.items() if name != "train"), script)
    if not (lines := list(usable.lines(documents, dropped))):
        raise _nothing_left(source, dropped)

    trainer = _Trainer(run, folder / _DATA, jobs, progress)
    try:
        voteens.make_folder(trainer.data)
        journal = f".labels-of-{hashlib.sha256((run.folder / MODEL_FILE).read_bytes()).hexdigest()[:16]}"
        labelled = label(teacher, lines, trainer.data / journal, progress)
        _report_unanswered(labelled, notify)
        if not (sentences := list(usable.sentences(labelled.documents, dropped))):
            raise _nothing_left(source, dropped)
        if dropped:
            notify(Notice(f"sentences are left out: {_listed(dropped)}.", source))
        if not any(each.entities for each in sentences):
            raise VoteensError(f"{source}: the teacher finds no entity in this. Give text like the corpus's.")
        trainer.write(splits, sentences)
        plain = trainer.train(voteens.recipe(), folder / _PLAIN, [], "Plain recipe", lambda _: None)
        runs = {
            TEACHER: run,
            STUDENT: trainer.train(student, folder, [MODEL_LABELLED], "Student", notify),
            PLAIN: plain,
        }
        timed = [[each.text[start:end] for start, end in places_of(each)] for each in sentences]
        speeds = {name: tokens_a_second(voteens.load(runs[name].folder), timed) for name in (STUDENT, PLAIN)}
        # A recognizer may charge for each text, so such a teacher is timed on the work that it had to do anyway.
        has_recognizers = run.results.experiment.get("recognizers") or recognizers
        speeds[TEACHER] = labelled.tokens_a_second if has_recognizers else tokens_a_second(teacher, timed)
        return _compare_models(runs, speeds)
    except OSError as error:
        raise VoteensError(f"{folder}: cannot write there: {error.strerror}. Mend that, and run this again.") from None


def _check_teacher_and_output(run: Run, pool: Unlabelled, folder: Path) -> None:
    if not run.results.experiment:
        raise VoteensError(
            f"{run.folder}: `combine` votes over other taggers' files, so its model cannot label new text. Add the "
            "taggers to an experiment as recognizers (`voteens init --recognizer`), and distil that run."
        )
    if run.folder.resolve().is_relative_to(folder.resolve()):
        raise VoteensError(f"{folder}: the teacher is in this folder. Name another --output.")
    inputs = [locate_data_file(run, name) for name in {name for each in run.splits.values() for name in each.files}]
    for path in (*inputs, *([Path(pool)] if isinstance(pool, str | PathLike) else [])):
        if any(path.resolve().is_relative_to(folder.resolve() / own) for own in (_DATA, _PLAIN, "predictions")):
            raise VoteensError(f"{folder}: {path} is from this run, whose model would go. Name another --output.")
    if folder.exists() and not (folder / _DATA).is_dir() and (folder.is_file() or any(folder.iterdir())):
        raise VoteensError(f"{folder}: this exists, and `distil` did not write it. Name a new or empty --output.")


def _report_unanswered(labelled: Labelled, notify: Notify) -> None:
    if not (missing := labelled.unanswered):
        return
    place, total = f"{missing[0].file}:{missing[0].line}", len(missing) + len(labelled.documents)
    fault = f"the teacher has no answer for {len(missing):,} of {total:,} texts, the first here"
    remedy = "Run the same command again, and it is asked for those alone."
    if len(missing) > len(labelled.documents):
        raise VoteensError(f"{place}: {fault}, so no student is trained. {remedy}")
    notify(Unanswered(f"{fault}, so the student learns from the others. {remedy}", place))


def _listed(dropped: Counter[str]) -> str:
    return "; ".join(f"{count:,} {reason}" for reason, count in dropped.items())


def _nothing_left(pool: str, dropped: Counter[str]) -> VoteensError:
    return VoteensError(f"{pool}: no sentence is left to label: {_listed(dropped)}. Give other text.")


def _reread_training_set(run: Run, experiment: dict[str, Any], notify: Notify) -> Corpus:
    """Only a run prepares data as the teacher's run did, so a small one is made."""
    reason = why_corpus_is_unknown(run) or "this run kept no training set"
    settings = {key: run.results.experiment[key] for key in ("seed", "data")}
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "experiment.toml")).write_text(tomli_w.dumps(experiment | settings), encoding="utf-8")
        try:
            train = voteens.run(path, Path(folder, "run"), jobs=1).splits["train"]
        except VoteensError as error:
            raise VoteensError(
                f"{run.folder}: {reason}, and its data cannot be read again. Run the experiment again, and distil that "
                f"run. {str(error).replace(str(path), 'its experiment')}"
            ) from None
    notify(Notice(f"{reason}, so the training set is read again from {train.files[0]}.", str(run.folder)))
    held_out = {tokens for corpus in run.gold.values() for tokens in corpus.text.sentences()}
    return train.select(np.flatnonzero([tokens not in held_out for tokens in train.text.sentences()]))


def _split_off_dev(train: Corpus, run: Run, notify: Notify) -> dict[str, Corpus]:
    """The last ten of every hundred sentences: spread over the corpus, with few neighbours and no copy in train."""
    count = train.text.sentence_count
    is_dev = np.arange(count) % min(count, 100) >= min(count, 100) * 9 // 10
    keys, firsts = [sentence_key("".join(tokens)) for tokens in train.text.sentences()], dict[str, int]()
    is_dev = is_dev[[firsts.setdefault(key, number) for number, key in enumerate(keys)]]
    if not is_dev.any():
        raise VoteensError(f"{run.folder}: this run has no dev set, and too few sentences to spare. Give it data.dev.")
    reason = f"this run has no dev set, so {is_dev.sum():,} of its training sentences choose and calibrate the student"
    notify(Notice(f"{reason}. The teacher has seen them, which flatters the student on them.", str(run.folder)))
    return {"train": train.select(np.flatnonzero(~is_dev)), "dev": train.select(np.flatnonzero(is_dev))}


@attrs.frozen
class _Trainer:
    teacher: Run
    data: Path
    jobs: int | None
    progress: Callable[[str, int, int], None]

    def write(self, splits: Mapping[str, Corpus], sentences: Iterable[Document]) -> None:
        """All with tokens, or all as raw text, as the gold data came."""
        is_raw = splits["train"].has_offsets_alone
        for name, corpus in splits.items():
            format = "spans" if corpus.has_offsets_alone else "jsonl"
            voteens.write_corpus(corpus, self.data / f"{name}.jsonl", format, task=self.teacher.results.task)
        records = (each.to_dict() if is_raw else _in_tokens(each) for each in sentences)
        _replace(self.data / MODEL_LABELLED, json_lines(each | {"labels_by": "model-labelled"} for each in records))

    def train(self, experiment: dict[str, Any], folder: Path, more: list[str], name: str, notify: Notify) -> Run:
        teachers = self.teacher.results.experiment
        data = {key: teachers["data"][key] for key in _SHARED_KEYS if key in teachers["data"]}
        data["prepared"] = True
        data |= {split: f"{split}.jsonl" for split in ("dev", *self.teacher.gold)} | {"train": ["train.jsonl", *more]}
        path = self.data / f"{name.lower().replace(' ', '-')}.toml"
        _replace(path, [tomli_w.dumps(experiment | {"seed": teachers["seed"], "data": data})])
        # A first run needs an empty folder, so it is made beside the data and then moved.
        is_first = folder == self.data.parent and not (folder / RESULTS_FILE).exists()
        run = voteens.run(
            path,
            self.data / ".run" if is_first else folder,
            jobs=self.jobs,
            on_notice=notify,
            on_progress=lambda stage, done, total: self.progress(f"{name}: {stage}", done, total),
        )
        if is_first:
            for each in sorted(run.folder.iterdir(), key=lambda each: each.name == RESULTS_FILE):
                if each.is_dir():
                    shutil.rmtree(folder / each.name, ignore_errors=True)  # Left by a move that was interrupted.
                each.replace(folder / each.name)
            run.folder.rmdir()
        return attrs.evolve(run, folder=folder)


def _in_tokens(sentence: Document) -> dict[str, Any]:
    record = as_record(sentence)
    extents = {(each["token_start"], each["token_end"], each["type"]): None for each in record["entities"]}
    entities = [{"type": kind, "token_start": start, "token_end": end} for start, end, kind in extents]
    return {key: record[key] for key in ("id", "tokens") if key in record} | {"entities": entities}


def _replace(path: Path, pieces: Iterable[str]) -> None:
    voteens.write_output(path, (piece.encode() for piece in pieces))


def _out_of_fold_f1(run: Run) -> float:
    system = run.results.systems[run.results.selected]
    return (system.cross_validated or system.tuning).f1


def _compare_models(runs: Mapping[str, Run], speeds: Mapping[str, float]) -> Distilled:
    """Scores each model, and keeps the verdict in the student's folder."""
    student, split = runs[STUDENT], "test" if "test" in runs[TEACHER].gold else "dev"
    standings = standings_on(split, runs)
    models = {
        name: Figures(
            standings.scores[name].f1 if name in standings.scores else _out_of_fold_f1(run),
            speeds[name],
            (run.folder / MODEL_FILE).stat().st_size,
        )
        for name, run in runs.items()
    }
    said = tuple(verdict(models, standings, split, "F1" if student.results.task == "entities" else "accuracy"))
    _replace(student.folder / _DATA / "verdict.txt", (f"{line}\n" for line in said))
    return Distilled(student, models, said)
