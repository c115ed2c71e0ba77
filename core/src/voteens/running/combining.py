"""`voteens combine`: a run with nothing to train."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import attrs

from voteens.base.errors import Notice, VoteensError
from voteens.base.names import BASELINE_NAMES, names_of_files
from voteens.corpus.alignment import Alignment, align
from voteens.corpus.corpus import Corpus
from voteens.corpus.labels import LabelSet, Task
from voteens.corpus.spans import Spans
from voteens.experiment.dataset import CROSS_VALIDATED, Dataset
from voteens.experiment.ensembles import resolve_ensembles
from voteens.experiment.schema import TuningSettings
from voteens.formats.label_lists import LabelLists, read_labels
from voteens.formats.reading import read_corpus
from voteens.interfaces.format import ReadOptions
from voteens.interfaces.results import Run
from voteens.models.contents import ModelContents
from voteens.models.system import MemberOrigin
from voteens.plugins.checking import SettingsChecker
from voteens.plugins.registry import Registry
from voteens.running.folder import claim
from voteens.running.listener import Listener
from voteens.running.members import Member, Members
from voteens.running.pipeline import model_of, publish, select
from voteens.running.plan import Plan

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
    plan = _plan(optimizer, seed, options.task, registry)
    gold = read_corpus(gold_path, attrs.evolve(options, side="gold"), registry)
    listener.notify(gold.notices)
    outputs, faults = [], []
    for name, path in zip(names_of_files(paths, taken=[VOTE_NAME]), paths, strict=True):
        try:
            if path.resolve() == gold_path.resolve():
                raise VoteensError(f"{path}: this is the gold file, so it cannot vote. Leave it out of the outputs.")
            output = read_corpus(path, attrs.evolve(options, side="predicted"), registry)
            outputs.append(_member(name, align(gold, output, alignment).entities, {"file": str(path)}))
            listener.notify(output.notices)
        except VoteensError as error:
            faults.append(str(error))
    if faults:
        raise VoteensError("\n".join(faults))
    dataset, members = Dataset({CROSS_VALIDATED: gold}), _members(gold, outputs, plan.task, listener)
    claim(folder)
    # These votes take less time than workers take to start.
    return publish(select(dataset, members, plan, registry, None, listener), dataset, plan, folder, registry, listener)


def combine_labels(
    gold: LabelLists,
    outputs: Mapping[str, LabelLists],
    task: Task,
    optimizer: str,
    seed: int,
    registry: Registry,
    listener: Listener,
) -> ModelContents:
    if taken := sorted(set(outputs) & {VOTE_NAME, *BASELINE_NAMES}):
        raise VoteensError(f"'{taken[0]}' is the name of a vote. Give that tagger another.")
    plan, truth = _plan(optimizer, seed, task, registry), read_labels("gold", gold, task)
    found = [
        _member(name, align(truth, read_labels(name, labels, task)).entities, {}) for name, labels in outputs.items()
    ]
    dataset, members = Dataset({CROSS_VALIDATED: truth}), _members(truth, found, task, listener)
    contents = model_of(select(dataset, members, plan, registry, None, listener), dataset, plan, listener)
    assert contents is not None, "outside members have nothing to save"
    return contents


def _plan(optimizer: str, seed: int, task: Task, registry: Registry) -> Plan:
    checker = SettingsChecker(registry)
    ensembles = resolve_ensembles([{"name": VOTE_NAME, "encoding": "span", "optimizer": optimizer}], {}, checker)
    if checker.faults:
        raise VoteensError(checker.faults[0][1])
    plugins = tuple(component.plugin for spec in ensembles for component in (spec.voter, *spec.tools))
    return Plan(seed, task, tuple(ensembles), TuningSettings(cross_validate=True), plugins)


def _member(name: str, entities: Spans, params: Mapping[str, str]) -> Member:
    settings = {"plugin": "predictions", "params": params}
    return Member(MemberOrigin(name), settings, {CROSS_VALIDATED: entities.outermost()})


def _members(gold: Corpus, outputs: Sequence[Member], task: Task, listener: Listener) -> Members:
    if len(outputs) < 2:
        raise VoteensError("a vote needs the outputs of at least two taggers.")
    if gold.text.sentence_count < 2 or not len(gold.entities):
        raise VoteensError(
            f"{gold.files[0]}: to learn a vote, the gold data needs entities and at least two sentences."
        )
    types = set(wanted := gold.entities.type_counts())
    for member in outputs:
        if strange := [kind for kind in member.entities[CROSS_VALIDATED].type_counts() if kind not in wanted]:
            listed = ", ".join(strange[:12])
            listener.notify(
                [Notice(f"{member.name} has types that the gold data lacks, which count as wrong: {listed}.")]
            )
            types.update(strange)
    return Members(outputs, LabelSet.for_task(sorted(types), task))
