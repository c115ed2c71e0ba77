"""`voteens run`: an experiment file through the pipeline."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from voteens.base.errors import Notice
from voteens.checks import serious_notices
from voteens.checks.features import feature_notices
from voteens.checks.outputs import same_as_gold_notices
from voteens.experiment.dataset import load_dataset
from voteens.experiment.loading import load_experiment
from voteens.interfaces.results import Run
from voteens.plugins.bundled import WITHOUT_STEP
from voteens.plugins.registry import Registry
from voteens.running.costs import member_costs
from voteens.running.folder import claim
from voteens.running.listener import Listener
from voteens.running.pipeline import publish, select
from voteens.running.plan import Plan
from voteens.running.recognizing import find_recognizers, recognize, type_notices
from voteens.running.training import train_members
from voteens.work.cache import Cache
from voteens.work.executor import open_workers
from voteens.work.fingerprint import plugins_digest


def run_experiment(
    source: Path | dict[str, Any],
    folder: Path,
    overrides: Mapping[str, Any] | Sequence[str],
    jobs: int | None,
    scheduler: str | None,
    cache: Cache,
    from_python: Mapping[str, Any],
    listener: Listener,
) -> Run:
    registry = Registry.discover()
    experiment = load_experiment(source, overrides, registry, from_python)
    listener.notify(registry.notices())
    dataset, plan = load_dataset(experiment, registry), Plan.of(experiment)
    listener.notify(dataset.notices)
    for name in (name for name in WITHOUT_STEP if not registry.step(name)):
        listener.notify([Notice(f"{WITHOUT_STEP[name]}, because {registry.why_missing('step', name)}")])
    listener.notify(
        serious_notices(dataset.splits, dataset.language, plan.task, registry, dataset.as_read, experiment.data.map)
    )
    listener.notify(list(feature_notices(experiment.members, dataset.splits["train"], plan.task)))
    for spec in experiment.members:  # A fingerprint that fails must not leave a folder behind.
        plugins_digest([spec.classifier, *spec.features.values()])
    for name, answers in dataset.outside.items():
        for split, answer in answers.items():
            listener.notify(same_as_gold_notices(dataset.splits[split].entities, answer.entities, f"{name} on {split}"))
    found = find_recognizers(experiment.recognizers, dataset, from_python)
    with open_workers(jobs, scheduler, {plugin.module: plugin.label for plugin in plan.plugins}) as workers:
        claim(folder)
        recognizers = [recognize(each, dataset, from_python, cache, listener) for each in found]
        members = train_members(experiment, dataset, recognizers, workers, cache, listener)
        selection, system = select(dataset, members, plan, registry, workers, listener, cache)
        listener.notify(type_notices(members, selection.data.member_types))
        costs = member_costs(selection, workers, listener)
    return publish(selection, system, costs, dataset, plan, folder, registry, listener)
