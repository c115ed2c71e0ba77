"""`voteens run`, step by step."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import attrs
import tomli_w

from voteens.checks import serious_notices, summarise_splits
from voteens.dataset import Dataset, load_dataset, outside_outputs, untrained_types
from voteens.errors import Notice
from voteens.experiment.loading import Experiment, load_experiment
from voteens.models.contents import MODEL_FILE, ModelContents, SavedFit
from voteens.models.system import SelectedSystem, apply_rules
from voteens.registry import Registry
from voteens.results import Run
from voteens.running.contest import hold_contest
from voteens.running.electorate import Electorate
from voteens.running.evaluation import HeldOut, evaluate
from voteens.running.finishing import finish_run, selected_system
from voteens.running.fitting import TrainingData
from voteens.running.folder import EXPERIMENT_FILE, claim
from voteens.running.listener import Listener
from voteens.running.training import train_members
from voteens.seeds import generator
from voteens.splits import deal_folds
from voteens.voting.baselines import baselines
from voteens.voting.ensemble import Pick
from voteens.voting.vote import Tuner
from voteens.work.cache import Cache
from voteens.work.executor import Executor, open_executor


def run_experiment(
    path: Path,
    folder: Path,
    overrides: Mapping[str, Any],
    jobs: int | None,
    scheduler: str | None,
    cache: Cache,
    listener: Listener,
) -> Run:
    registry = Registry.discover()
    experiment = load_experiment(path, overrides, registry)
    listener.notify(registry.notices())
    dataset = load_dataset(experiment, registry)
    data = experiment.data
    listener.notify(dataset.notices)
    listener.notify(
        serious_notices(dataset.splits, dataset.language, data.task, as_read=dataset.as_read, mapped=data.map)
    )

    with open_executor(jobs, scheduler, experiment.plugins()) as executor:
        electorate = _elect(experiment, dataset, folder, executor, cache, listener)
        tuners: list[Tuner] = [*experiment.ensembles]
        tuners += baselines(experiment.data.task) if len(electorate.members) > 1 else []
        tuning = electorate.tuning_data(dataset, experiment.seed, cross_validate=experiment.tuning.cross_validate)
        tuners = tuners if len(tuning.gold) else []
        contest = hold_contest(electorate.names, tuners, tuning, experiment.tuning.repeats, executor, listener)

    contest = attrs.evolve(contest, asked_for=experiment.tuning.select)
    for ensemble in experiment.ensembles:
        if ensemble.pick != Pick() and ensemble.name != contest.selected and not contest.asked_for:
            message = (
                f'{contest.selected} is selected by F1. To save {ensemble.name}, set tuning.select = "{ensemble.name}".'
            )
            listener.notify([Notice(message)])

    listener.progress("Scoring and writing", 0, 1)
    system = selected_system(contest, [member.source for member in electorate.members])
    settings = {member.name: member.spec.settings() for member in electorate.members}
    results, predictions = evaluate(
        contest,
        settings | {tuner.name: tuner.settings() for tuner in sorted(tuners, key=lambda t: t in experiment.ensembles)},
        {split: HeldOut(corpus, electorate.ballots(split, corpus.text)) for split, corpus in dataset.held_out.items()},
        partial(apply_rules, dataset.language, experiment.data.rules),
        system.calibration,
    )
    listener.notify(untrained_types("test", dataset.splits))
    results = attrs.evolve(
        results,
        language=experiment.data.language,
        right_to_left=dataset.language.right_to_left,
        data=summarise_splits(dataset.splits),
        experiment=experiment.settings(),
    )
    files = {EXPERIMENT_FILE: tomli_w.dumps(results.experiment).encode(errors="replace")}
    if contents := _model_contents(experiment, dataset, electorate, system, listener):
        files[MODEL_FILE] = contents.pack()
    run = finish_run(
        Run(folder, results, dataset.held_out, predictions), files, experiment.plugins(), registry, listener
    )
    listener.progress("Scoring and writing", 1, 1)
    return run


def _elect(
    experiment: Experiment, dataset: Dataset, folder: Path, executor: Executor, cache: Cache, listener: Listener
) -> Electorate:
    outside, notices = outside_outputs(experiment, dataset)
    listener.notify(notices)
    fold_count = experiment.tuning.folds
    if outside and fold_count > 1:
        listener.notify([Notice("outside outputs do not cover the training set, so votes are tuned on dev alone.")])
        fold_count = 1
    claim(folder)

    train = dataset.splits["train"]
    entities = train.entities.outermost()
    data = TrainingData(
        train.text,
        entities.with_types(list(entities.type_counts())),
        deal_folds(train.text.sentence_count, fold_count, generator(experiment.seed, "folds")),
        {split: corpus.text for split, corpus in dataset.held_out.items()},
        dataset.language,
        experiment.seed,
        None if executor.remote else cache.folder.absolute(),
    )
    folds = range(fold_count if fold_count > 1 else 0)
    trained = [spec for spec in experiment.members if not spec.is_outside]
    language_module = experiment.language.module if experiment.language else "voteens"
    fits = train_members(trained, data, folds, language_module, executor, cache, listener)
    return Electorate.gather(experiment, data, folds, fits, outside)


def _model_contents(
    experiment: Experiment, dataset: Dataset, electorate: Electorate, system: SelectedSystem, listener: Listener
) -> ModelContents | None:
    needed = {source.origin for source in system.sources}
    fits = []
    for spec in experiment.members:
        if spec.name in needed and not spec.is_outside:
            result = electorate.fits[spec.name]
            if result.saved is None:
                reason = f"{spec.name} cannot be saved: {result.why_unsaved.rstrip('.')}"
                listener.notify([Notice(f"there is no {MODEL_FILE}, because {reason}. Leave it out to get a model.")])
                return None
            fits.append(SavedFit(spec, result.saved))
    inputs = tuple(spec.name for spec in experiment.members if spec.is_outside)
    data = experiment.data
    return ModelContents(system, tuple(fits), inputs, data.language, data.rules, dataset.preparation)
