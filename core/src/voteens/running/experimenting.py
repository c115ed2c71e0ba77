"""`voteens run`: an experiment file through the pipeline."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from voteens.checks import serious_notices
from voteens.checks.features import feature_notices
from voteens.experiment.dataset import load_dataset, outside_outputs
from voteens.experiment.loading import load_experiment
from voteens.interfaces.results import Run
from voteens.plugins.registry import Registry
from voteens.running.fit_jobs import fingerprints
from voteens.running.folder import claim
from voteens.running.listener import Listener
from voteens.running.pipeline import publish, select
from voteens.running.plan import Plan
from voteens.running.training import train_members
from voteens.work.cache import Cache
from voteens.work.executor import open_executor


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
    dataset, plan = load_dataset(experiment, registry), Plan.of(experiment)
    listener.notify(dataset.notices)
    listener.notify(serious_notices(dataset.splits, dataset.language, plan.task, dataset.as_read, experiment.data.map))
    listener.notify(list(feature_notices(experiment.members, dataset.splits["train"], plan.task)))
    outside, notices = outside_outputs(experiment, dataset)
    listener.notify(notices)
    for spec in experiment.members:
        if not spec.is_outside:
            fingerprints(spec)  # One that fails must not leave a folder behind.
    with open_executor(jobs, scheduler, plan.plugins) as executor:
        claim(folder)
        members = train_members(experiment, dataset, outside, executor, cache, listener)
        selection = select(dataset, members, plan, registry, executor, listener)
    return publish(selection, dataset, plan, folder, registry, listener)
