"""From an experiment's classifiers to its members."""

import time
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from voteens.base.errors import Notice, VoteensError
from voteens.base.seeds import generator
from voteens.corpus.alignment import Aligned
from voteens.corpus.labels import LabelSet
from voteens.corpus.scoring import counted, score
from voteens.corpus.spans import OUTSIDE, Spans
from voteens.corpus.splits import deal_folds
from voteens.corpus.text import Text
from voteens.corpus.type_map import TypeMap
from voteens.experiment.dataset import Dataset
from voteens.experiment.loading import Experiment
from voteens.experiment.members import MemberSpec
from voteens.features.recognized import with_answers
from voteens.models.contents import SavedFit
from voteens.models.fit import MAIN_OUTPUT, Fit
from voteens.models.system import MemberOrigin
from voteens.running.fit_jobs import Fits, fit_all
from voteens.running.fitting import OUT_OF_FOLD, TrainingData
from voteens.running.listener import Listener
from voteens.running.members import Member, Members
from voteens.work.cache import Cache
from voteens.work.executor import Workers

_LEAST_USEFUL_RECALL = 0.005
_MOST_UNANSWERED = 0.05
_TIMED_TOKENS = 2_000
_LEAST_F1_GAIN = 0.5


def train_members(
    experiment: Experiment,
    dataset: Dataset,
    recognizers: Sequence[Member],
    workers: Workers,
    cache: Cache,
    listener: Listener,
) -> Members:
    """All the members: trained, run elsewhere, and then the recognizers."""
    fold_count = experiment.tuning.folds if experiment.members else 1
    if dataset.outside and fold_count > 1:
        listener.notify([Notice("outside outputs do not cover the training set, so votes are tuned on dev alone.")])
        fold_count = 1
    train = dataset.splits["train"]
    entities = counted(train.entities, dataset.match)
    read = [each for each in recognizers if _is_worth_reading(each.answers["train"], entities)]
    texts = {
        split: with_answers(text, {each.name: each.answers[split] for each in read})
        for split, text in dataset.masked.items()
    }
    data = TrainingData(
        texts["train"],
        entities.with_types(list(entities.type_counts())),
        deal_folds(train.text, fold_count, generator(experiment.seed, "folds")),
        {split: texts[split] for split in dataset.held_out},
        dataset.language,
        experiment.seed,
        None if workers.remote else cache.folder.absolute(),
    )
    folds = range(data.fold_of_sentence.max() + 1 if fold_count > 1 else 0)
    trained = [spec for spec in experiment.members if not spec.is_outside]
    language_module = experiment.language.module if experiment.language else "voteens"
    related = [(each.text, counted(each.entities, dataset.match)) for each in dataset.related]
    # A classifier is tried with no related corpus, with each alone, and with all. A small gain from one is often luck.
    pools = dict.fromkeys([(), *((at,) for at in range(len(related))), tuple(range(len(related)))])
    taught = {pool: attrs.evolve(data, related=tuple(related[at] for at in pool)) for pool in pools}
    fits = {pool: fit_all(trained, taught[pool], folds, language_module, workers, cache, listener) for pool in pools}

    members: list[Member] = []
    for spec in experiment.members:
        if spec.is_outside:
            # `data.map` has renamed these already, and what it says is not for a vote to learn again.
            pinned = TypeMap({new: new for new in dataset.type_map.renames.values() if new != OUTSIDE})
            members.append(Member(MemberOrigin(spec.name), spec.settings(), dataset.outside[spec.name], pinned))
            continue
        tried = {pool: list(_variants(spec, fits[pool], folds, data)) for pool in pools}
        best = max(pools, key=lambda pool: _tuning_f1(tried[pool], dataset) - _LEAST_F1_GAIN * len(pool))
        whole, used = fits[best][spec.name, None], {"related": list(best)} if related else {}
        variants = [attrs.evolve(each, settings={**each.settings, **used}) for each in tried[best]]
        if related and not best:
            listener.notify([Notice(f"the related data does not help {spec.name}, which is trained without it.")])
        if recognizers and whole.saved is not None:
            reads, speed = _try_out(Fit.load(spec, whole.saved), train.text, texts["train"])
            names_read = tuple(each.name for each in read) if reads else ()
            variants = [attrs.evolve(each, reads=names_read, tokens_a_second=speed) for each in variants]
        members += variants
    types = set(data.entities.types)
    if (recognizers or dataset.outside) and "dev" in dataset.splits:
        types |= set(counted(dataset.splits["dev"].entities, dataset.match).type_counts())
    label_set = LabelSet(tuple(sorted(types)), experiment.labels)
    return Members([*members, *recognizers], label_set, data.fold_of_sentence if folds else None)


def _tuning_f1(variants: Sequence[Member], dataset: Dataset) -> float:
    """Of all the variants together, which is steadier than that of one."""
    answers = [(split, each) for member in variants for split, each in member.answers.items() if split != "test"]
    scores = [score(dataset.splits[split].entities, each.entities, dataset.match) for split, each in answers]
    return 200 * sum(each.correct for each in scores) / max(sum(each.gold + each.predicted for each in scores), 1)


def _is_worth_reading(answer: Aligned, gold: Spans) -> bool:
    """Whether a recognizer finds enough gold entities, under any name, to be worth running for its features.

    One that often abstains is not, since a fit that reads it has no answer wherever it has none.
    """
    if answer.abstained is not None and answer.abstained.mean() > _MOST_UNANSWERED:
        return False
    untyped = [each.with_types(["any"], dict.fromkeys(each.types, "any")) for each in (gold, answer.entities)]
    return bool(untyped[0].found_in(untyped[1]).sum() > _LEAST_USEFUL_RECALL * len(gold))


def _try_out(fit: Fit, plain: Text, answered: Text) -> tuple[bool, float]:
    """Whether the fit reads the recognizers' answers, which a learner that ignores features does not; and its speed."""
    sample = np.arange(max(int(np.searchsorted(plain.offsets, _TIMED_TOKENS)) - 1, 1))
    try:
        fit.outputs(plain.select(sample))
        reads = False
    except VoteensError:
        fit.outputs(answered.select(sample[:1]))  # So that what it imports is not timed.
        reads = True
    text, started = answered.select(sample), time.perf_counter()
    fit.outputs(text)
    return reads, len(text) / (time.perf_counter() - started)


def _variants(spec: MemberSpec, fits: Fits, folds: Sequence[int], data: TrainingData) -> Iterator[Member]:
    """A member for each output of one classifier's fits."""
    whole, held_out = fits[spec.name, None], [fits[spec.name, fold].outputs[OUT_OF_FOLD] for fold in folds]
    variants, *others = [list(outputs) for outputs in (*whole.outputs.values(), *held_out)] or [[MAIN_OUTPUT]]
    if any(set(other) != set(variants) for other in others):
        raise VoteensError(f"{spec.name} failed: its tagger must return the same variants for every text.")
    places = [data.text.token_positions(np.flatnonzero(data.fold_of_sentence == f)) for f in folds]
    saved = None if whole.saved is None else SavedFit(spec, whole.saved)
    for variant in variants:
        entities = {split: outputs[variant] for split, outputs in whole.outputs.items()}
        if folds:
            pieces = zip(held_out, places, strict=True)
            entities["train"] = Spans.join([outputs[variant].placed_at(tokens) for outputs, tokens in pieces])
        answers = {split: Aligned(each) for split, each in entities.items()}
        yield Member(
            MemberOrigin(spec.name, variant), spec.settings(), answers, saved=saved, why_unsaved=whole.why_unsaved
        )
