"""From an experiment's classifiers to its members."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from voteens.base.errors import Notice, VoteensError
from voteens.base.seeds import generator
from voteens.corpus.labels import LabelSet
from voteens.corpus.spans import Spans
from voteens.corpus.splits import deal_folds
from voteens.experiment.dataset import Dataset
from voteens.experiment.loading import Experiment
from voteens.experiment.members import MemberSpec
from voteens.models.contents import SavedFit
from voteens.models.fit import MAIN_OUTPUT
from voteens.models.system import MemberOrigin
from voteens.running.fit_jobs import fit_all
from voteens.running.fitting import OUT_OF_FOLD, FitResult, TrainingData
from voteens.running.listener import Listener
from voteens.running.members import Member, Members
from voteens.work.cache import Cache
from voteens.work.executor import Executor


def train_members(
    experiment: Experiment,
    dataset: Dataset,
    outside: Mapping[str, Mapping[str, Spans]],
    executor: Executor,
    cache: Cache,
    listener: Listener,
) -> Members:
    """`outside` has the entities of the members that were run elsewhere, by name and split."""
    fold_count = experiment.tuning.folds
    if outside and fold_count > 1:
        listener.notify([Notice("outside outputs do not cover the training set, so votes are tuned on dev alone.")])
        fold_count = 1
    train = dataset.splits["train"]
    entities = train.entities.outermost()
    data = TrainingData(
        train.text,
        entities.with_types(list(entities.type_counts())),
        deal_folds(train.text, fold_count, generator(experiment.seed, "folds")),
        {split: corpus.text for split, corpus in dataset.held_out.items()},
        dataset.language,
        experiment.seed,
        None if executor.remote else cache.folder.absolute(),
    )
    folds = range(fold_count if fold_count > 1 else 0)
    trained = [spec for spec in experiment.members if not spec.is_outside]
    language_module = experiment.language.module if experiment.language else "voteens"
    fits = fit_all(trained, data, folds, language_module, executor, cache, listener)

    members: list[Member] = []
    for spec in experiment.members:
        if spec.is_outside:
            members.append(Member(MemberOrigin(spec.name), spec.settings(), outside[spec.name]))
        else:
            members += _variants(spec, fits[spec.name, None], [fits[spec.name, fold] for fold in folds], data)
    types = set(data.entities.types).union(*(s.type_counts() for each in outside.values() for s in each.values()))
    return Members(members, LabelSet(tuple(sorted(types)), experiment.labels), data.fold_of_sentence if folds else None)


def _variants(spec: MemberSpec, whole: FitResult, by_fold: Sequence[FitResult], data: TrainingData) -> Iterator[Member]:
    """A member for each output of one classifier's fits."""
    held_out = [fit.outputs[OUT_OF_FOLD] for fit in by_fold]
    variants, *others = [list(outputs) for outputs in (*whole.outputs.values(), *held_out)] or [[MAIN_OUTPUT]]
    if any(set(other) != set(variants) for other in others):
        raise VoteensError(f"{spec.name} failed: its tagger must return the same variants for every text.")
    places = [data.text.token_positions(np.flatnonzero(data.fold_of_sentence == f)) for f in range(len(by_fold))]
    saved = None if whole.saved is None else SavedFit(spec, whole.saved)
    for variant in variants:
        entities = {split: outputs[variant] for split, outputs in whole.outputs.items()}
        if by_fold:
            pieces = zip(held_out, places, strict=True)
            entities["train"] = Spans.join([outputs[variant].placed_at(tokens) for outputs, tokens in pieces])
        yield Member(MemberOrigin(spec.name, variant), spec.settings(), entities, saved, whole.why_unsaved)
