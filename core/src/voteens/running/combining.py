"""Learning a vote over other taggers' outputs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import attrs

from voteens.alignment import Alignment, align
from voteens.checks import summarise_splits
from voteens.corpus import Corpus
from voteens.errors import Notice, VoteensError
from voteens.experiment.ensembles import resolve_ensembles
from voteens.experiment.structuring import Structurer
from voteens.interfaces.encoding import Ballots
from voteens.labels import LabelSet, Task
from voteens.models.contents import MODEL_FILE, ModelContents
from voteens.models.system import Source
from voteens.names import names_of_files
from voteens.reading import ReadOptions, read_corpus
from voteens.registry import Registry
from voteens.results import Run
from voteens.running.contest import DEFAULT_PARTS, Contest, TuningData, hold_contest
from voteens.running.evaluation import evaluate
from voteens.running.finishing import finish_run, selected_system
from voteens.running.folder import claim
from voteens.running.listener import Listener
from voteens.seeds import generator
from voteens.spans import Spans
from voteens.splits import deal_folds
from voteens.voting.baselines import baselines
from voteens.voting.ensemble import Ensemble
from voteens.voting.vote import Tuner

VOTE_NAME = "span-vote"


def combine_files(
    gold_path: Path,
    paths: Sequence[Path],
    folder: Path,
    alignment: Alignment,
    options: ReadOptions,
    optimizer: str,
    seed: int,
    listener: Listener,
) -> Run:
    registry = Registry.discover()
    ensemble = span_ensemble(optimizer, registry)
    gold = read_corpus(gold_path, attrs.evolve(options, side="gold"), registry)
    listener.notify(gold.notices)
    outputs, faults = {}, []
    for name, path in zip(names_of_files(paths, taken=[VOTE_NAME]), paths, strict=True):
        try:
            if path.resolve() == gold_path.resolve():
                raise VoteensError(f"{path}: this is the gold file, so it cannot vote. Leave it out of the outputs.")
            output = read_corpus(path, attrs.evolve(options, side="predicted"), registry)
            outputs[name] = align(gold, output, alignment)
            listener.notify(output.notices)
        except VoteensError as error:
            faults.append(str(error))
    if faults:
        raise VoteensError("\n".join(faults))
    data = tuning_data(gold, outputs, options.task, seed, listener)
    claim(folder)

    contest, contents = learn(list(outputs), data, ensemble, options.task, listener)
    settings = {
        name: {"plugin": "predictions", "params": {"file": str(p)}} for name, p in zip(outputs, paths, strict=True)
    }
    settings |= {tuner.name: tuner.settings() for tuner in _tuners(ensemble, options.task)[::-1]}
    results, _ = evaluate(contest, settings, {}, lambda _, entities: entities, contents.system.calibration)
    results = attrs.evolve(results, data=summarise_splits({"cross_validated": gold}))
    run = Run(folder, results, {"cross_validated": gold}, {"cross_validated": contest.deciding})
    return finish_run(run, {MODEL_FILE: contents.pack()}, [ensemble.optimizer.plugin], registry, listener)


def span_ensemble(optimizer: str, registry: Registry) -> Ensemble:
    structurer = Structurer(registry)
    ensembles = resolve_ensembles([{"name": VOTE_NAME, "encoding": "span", "optimizer": optimizer}], {}, structurer)
    if structurer.faults:
        raise VoteensError(structurer.faults[0][1])
    return ensembles[0]


def tuning_data(gold: Corpus, outputs: Mapping[str, Spans], task: Task, seed: int, listener: Listener) -> TuningData:
    if len(outputs) < 2:
        raise VoteensError("a vote needs the outputs of at least two taggers.")
    if gold.text.sentence_count < 2 or not len(gold.entities):
        raise VoteensError(
            f"{gold.files[0]}: to learn a vote, the gold data needs entities and at least two sentences."
        )
    members = [entities.outermost() for entities in outputs.values()]
    wanted = gold.entities.type_counts()
    for name, entities in zip(outputs, members, strict=True):
        if strange := [kind for kind in entities.type_counts() if kind not in wanted]:
            message = f"{name} has types that the gold data lacks, which count as wrong: {', '.join(strange[:12])}."
            listener.notify([Notice(message)])
    types = sorted(set(wanted).union(*(entities.type_counts() for entities in members)))
    ballots = Ballots.of(members, gold.text.offsets, LabelSet.for_task(types, task))
    sentences = gold.text.sentence_count
    parts = deal_folds(sentences, min(DEFAULT_PARTS, sentences), generator(seed, "parts"))
    return TuningData(ballots, gold.entities.outermost(), parts, seed)


def learn(
    names: Sequence[str], data: TuningData, ensemble: Ensemble, task: Task, listener: Listener
) -> tuple[Contest, ModelContents]:
    # These votes take less time than workers take to start.
    contest = hold_contest(names, _tuners(ensemble, task), data, 1, None, listener)
    return contest, ModelContents(selected_system(contest, [Source(name) for name in names]), inputs=tuple(names))


def _tuners(ensemble: Ensemble, task: Task) -> list[Tuner]:
    return [ensemble, *baselines(task)]
