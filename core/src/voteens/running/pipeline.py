"""The stages that every run shares. Each takes values and returns values.

1. data: a `Dataset`, from `experiment/dataset.py` or `combining.py`
2. members' outputs: `Members`, from `training.py` or `combining.py`
3. votes and 4. selection: `select`, which is given no test label
5. scores and 6. folder: `publish`
"""

from pathlib import Path

import tomli_w

from voteens.base.arrays import State
from voteens.base.errors import Notice
from voteens.corpus.splitter import UNTRAINED, learn_splitter
from voteens.experiment.dataset import CROSS_VALIDATED, Dataset, untrained_types
from voteens.interfaces.results import Run
from voteens.models.contents import MODEL_FILE, ModelContents
from voteens.plugins.registry import Registry
from voteens.running.evaluation import answer, evaluate
from voteens.running.folder import EXPERIMENT_FILE, write_run
from voteens.running.listener import Listener
from voteens.running.members import Members
from voteens.running.plan import Plan
from voteens.running.reporting import render_reports
from voteens.running.selection import Selection
from voteens.running.tuning import TuningData, tune_votes
from voteens.voting.baselines import baselines
from voteens.work.executor import Executor

_LAST_STAGE = "Scoring and writing"


def select(
    dataset: Dataset, members: Members, plan: Plan, registry: Registry, executor: Executor | None, listener: Listener
) -> Selection:
    data = TuningData.of(dataset, members, plan.seed, cross_validate=plan.tuning.cross_validate)
    specs = [*plan.ensembles, *(baselines(plan.task, registry) if len(members.listed) > 1 else ())]
    votes = tune_votes(specs if len(data.gold) else [], data, plan.tuning.repeats, executor, listener)
    selection = Selection(members, data, votes, plan.tuning.select)
    for name in (spec.name for spec in plan.ensembles if spec.settings.get("pick")):
        if name != selection.selected and not selection.asked_for:
            advice = f'To save {name}, set tuning.select = "{name}".'
            listener.notify([Notice(f"{selection.selected} is selected by F1. {advice}")])
    return selection


def model_of(selection: Selection, dataset: Dataset, plan: Plan, listener: Listener) -> ModelContents | None:
    """None if the selected system needs a member that cannot be saved."""
    system, members = selection.system, selection.members.listed
    needed = [member for member in members if member.origin in system.origins]
    if unsaved := next((member for member in needed if member.why_unsaved), None):
        reason = f"{unsaved.origin.name} cannot be saved: {unsaved.why_unsaved.rstrip('.')}"
        listener.notify([Notice(f"there is no {MODEL_FILE}, because {reason}. Leave it out to get a model.")])
        return None
    fits = {member.origin.name: member.fit for member in needed if member.fit}
    inputs = tuple(member.name for member in members if member.is_outside)
    return ModelContents(
        system, tuple(fits.values()), inputs, plan.language, plan.rules, dataset.preparation, _splitter(dataset)
    )


def _splitter(dataset: Dataset) -> State:
    train = dataset.splits.get("train")
    # Tokens that voteens cut itself teach nothing, and new text must be cut as they were.
    if train is None or (
        train.raw and not all(each.sentences is not None or not each.text.strip() for each in train.raw.documents)
    ):
        return UNTRAINED
    return learn_splitter(train.text, dataset.language.split)


def publish(
    selection: Selection, dataset: Dataset, plan: Plan, folder: Path, registry: Registry, listener: Listener
) -> Run:
    listener.progress(_LAST_STAGE, 0, 1)
    answers = answer(selection, dataset, plan)
    listener.notify(untrained_types("test", dataset.splits))
    predictions = {split: each.finished for split, each in answers.items()}
    if CROSS_VALIDATED in dataset.splits:
        predictions[CROSS_VALIDATED] = selection.deciding
    gold = {split: dataset.splits[split] for split in predictions}
    run = Run(folder, evaluate(selection, answers, dataset, plan), gold, predictions)

    files = {EXPERIMENT_FILE: tomli_w.dumps(plan.experiment).encode(errors="replace")} if plan.experiment else {}
    if contents := model_of(selection, dataset, plan, listener):
        files[MODEL_FILE] = contents.pack()
    run, reports = render_reports(run, plan.plugins, registry, listener)
    write_run(run, reports | files, registry)
    listener.progress(_LAST_STAGE, 1, 1)
    return run
