"""Training every member on every fold, or finding it in the cache."""

from collections.abc import Sequence
from functools import cache as once

import attrs

from voteens.base.archive import restore
from voteens.base.arrays import State
from voteens.base.errors import Notice
from voteens.experiment.members import MemberSpec
from voteens.running.fitting import FitOrder, FitResult, TrainingData, fit_and_tag
from voteens.running.listener import Listener
from voteens.work.cache import Cache
from voteens.work.executor import Workers
from voteens.work.fingerprint import code_digest, digest, plugins_digest

Fits = dict[tuple[str, int | None], FitResult]
"""By member name and fold. None stands for the fit on all of the training data."""


@attrs.frozen
class _Keys:
    fit: str
    outputs: str


def fit_all(
    specs: Sequence[MemberSpec],
    data: TrainingData,
    folds: Sequence[int],
    language_module: str,
    workers: Workers,
    cache: Cache,
    listener: Listener,
) -> Fits:
    code = once(code_digest)
    learned = data.text, data.entities, data.related
    common = digest(learned, data.language, data.seed, code("voteens"), code(language_module))
    held_out, dealing = digest(dict(data.held_out)), digest(data.fold_of_sentence)
    plugins = {spec.name: plugins_digest([spec.classifier, *spec.features.values()], code) for spec in specs}
    members = {spec.name: digest(common, spec.settings(), plugins[spec.name]) for spec in specs}
    keys = {
        (name, fold): _Keys(member, digest(member, fold, held_out if fold is None else dealing))
        for fold in (None, *folds)
        for name, member in members.items()
    }

    # Members with equal settings have equal keys, and share one job.
    results: dict[_Keys, FitResult] = {}
    jobs: dict[_Keys, tuple[str, FitOrder]] = {}
    spec_named = {spec.name: spec for spec in specs}
    for (name, fold), key in keys.items():
        if key not in results and key not in jobs:
            saved, entry = cache.get(key.fit) if fold is None else None, cache.get(key.outputs)
            if entry is not None and (fold is not None or saved is not None or entry["why_unsaved"]):
                results[key] = attrs.evolve(restore(entry, FitResult), saved=saved)
            else:
                label = name if fold is None else f"{name} (fold {fold + 1})"
                jobs[key] = label, FitOrder(spec_named[name], fold, saved)

    pending, total = list(jobs), len(results) + len(jobs)
    stage = f"Training ({len(results)} of {total} fits from the cache)" if results else "Training"
    listener.progress(stage, len(results), total)
    for index, result in workers.run(fit_and_tag, data, list(jobs.values())):
        key = pending[index]
        results[key] = result
        if not ((result.saved is None or cache.put(key.fit, result.saved)) and cache.put(key.outputs, _entry(result))):
            listener.notify([Notice("the cache cannot be written, so later runs will train again.", str(cache.folder))])
        listener.progress(stage, len(results), total)
    return {order: results[key] for order, key in keys.items()}


def _entry(result: FitResult) -> State:
    """The saved fit has an entry of its own, which outlasts a change of the text to tag."""
    return attrs.asdict(FitResult(result.outputs, None, "" if result.may_save_later else result.why_unsaved))
