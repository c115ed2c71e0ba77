"""`voteens combine`: a run with nothing to train."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

import attrs

from voteens.base.errors import Notice, VoteensError, nearest_hint
from voteens.base.names import BASELINE_NAMES
from voteens.checks.outputs import same_as_gold_notices
from voteens.corpus.alignment import Alignment, align_outputs
from voteens.corpus.common_text import common_text
from voteens.corpus.corpus import Corpus
from voteens.corpus.entity_edges import cut_again, learn_cutting
from voteens.corpus.labels import LabelSet, Task
from voteens.corpus.nesting import is_worth_nesting
from voteens.corpus.scoring import Match, counted
from voteens.corpus.spans import OUTSIDE
from voteens.corpus.splitter import UNTRAINED, load_splitter
from voteens.corpus.tokenizing import split_plainly
from voteens.corpus.type_map import TypeMap, unused_renames
from voteens.experiment.dataset import CROSS_VALIDATED, Dataset
from voteens.experiment.ensembles import resolve_ensembles
from voteens.experiment.recipe import recommended_combiners
from voteens.experiment.schema import TuningSettings
from voteens.formats.outputs import read_gold, read_outputs, read_text
from voteens.formats.reading import Readable
from voteens.interfaces.results import Run
from voteens.interfaces.source import ReadOptions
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


@attrs.frozen
class CombineJob:
    """How to combine, whether the outputs are files or values."""

    task: Task
    alignment: Alignment
    type_maps: Mapping[str, TypeMap]
    """By output."""
    optimizer: str
    seed: int
    registry: Registry
    listener: Listener
    nested: bool = False

    def run_on_files(
        self,
        gold: Readable | None,
        paths: Mapping[str, Path],
        text: Readable | None,
        options: ReadOptions,
        folder: Path,
    ) -> Run:
        plan = self._plan(list(paths), has_gold=gold is not None)
        for path in paths.values():
            if isinstance(gold, str | PathLike) and path.resolve() == Path(gold).resolve():
                raise VoteensError(f"{path}: this is the gold file, so it cannot vote. Leave it out of the outputs.")
        dataset, members = self._members(gold, paths, text, options)
        claim(folder)
        # These votes take less time than workers take to start.
        selection, system = select(dataset, members, plan, self.registry, None, self.listener)
        return publish(selection, system, {}, dataset, plan, folder, self.registry, self.listener)

    def learn(self, gold: Readable | None, outputs: Mapping[str, Readable]) -> ModelContents:
        if taken := sorted(set(outputs) & {VOTE_NAME, *BASELINE_NAMES}):
            raise VoteensError(f"'{taken[0]}' is the name of a vote. Give that tagger another.")
        plan = self._plan(list(outputs), has_gold=gold is not None)
        dataset, members = self._members(gold, outputs, None, ReadOptions(task=self.task))
        selection, system = select(dataset, members, plan, self.registry, None, self.listener)
        contents = model_of(selection, system, dataset, plan, self.listener)
        assert contents is not None, "outside members have nothing to save"
        return contents

    def _plan(self, names: Sequence[str], *, has_gold: bool) -> Plan:
        if len(names) < 2:
            raise VoteensError("a vote needs the outputs of at least two taggers.")
        if self.nested and self.task == "tokens":
            raise VoteensError("in the tokens task every token has one label, so nothing nests. Leave out --nested.")
        entries = [{"name": VOTE_NAME, "encoding": "span", "optimizer": self.optimizer}] if has_gold else []
        for entry in recommended_combiners(self.registry, has_gold=has_gold):
            while entry["name"].casefold() in map(str.casefold, names):
                entry["name"] += "+"
            entries.append(entry)
        checker = SettingsChecker(self.registry)
        ensembles = tuple(resolve_ensembles(entries, {}, checker))
        if checker.faults:
            raise VoteensError(checker.faults[0][1])
        plugins = tuple(component.plugin for spec in ensembles for component in (spec.voter, *spec.tools))
        tuning = TuningSettings(cross_validate=True) if has_gold else TuningSettings(select=ensembles[0].name)
        return Plan(self.seed, self.task, ensembles, tuning, plugins, has_gold=has_gold)

    def _members(
        self, right: Readable | None, given: Mapping[str, Readable], text: Readable | None, options: ReadOptions
    ) -> tuple[Dataset, Members]:
        gold = None if right is None else read_gold(right, options, self.registry)
        splitter = learn_cutting(gold, split_plainly) if gold and gold.has_offsets_alone else UNTRAINED
        gold = gold and cut_again(gold, splitter, split_plainly)
        given_text, options = read_text(text, options, self.registry)
        outputs = read_outputs(given, options, self.registry, gold, load_splitter(splitter, split_plainly))
        corpus = gold.labelled() if gold else given_text or common_text(list(outputs.values()), self.alignment)
        self.listener.notify([*corpus.notices, *unused_renames(self.type_maps, outputs)])
        members = []
        for name, answer in align_outputs(corpus, outputs, self.alignment, self.task).items():
            file = next(iter(outputs[name].files), name)
            self.listener.notify([*answer.notices, *same_as_gold_notices(corpus.entities, answer.entities, file)])
            settings = {
                "plugin": "predictions",
                "params": {"file": str(path)} if isinstance(path := given[name], Path) else {},
            }
            members.append(Member(MemberOrigin(name), settings, {CROSS_VALIDATED: answer}, self.type_maps[name]))
        match: Match = "nested" if self.nested else "maximal"
        deciding = [corpus.entities] if gold else [each.answers[CROSS_VALIDATED].entities for each in members]
        if not self.nested and any(map(is_worth_nesting, deciding)):
            self.listener.notify([Notice("entities nest here, and only the outermost are kept. --nested keeps all.")])
        types = _gold_types(corpus, members) if gold else _all_types(members, match)
        dataset = Dataset({CROSS_VALIDATED: corpus}, splitter=splitter, match=match)
        return dataset, Members(members, LabelSet.for_task(sorted(types), self.task))


def _gold_types(gold: Corpus, members: Sequence[Member]) -> set[str]:
    if gold.text.sentence_count < 2 or not len(gold.entities):
        raise VoteensError(
            f"{next(iter(gold.files), 'gold')}: to learn a vote, the gold data needs entities and two sentences."
        )
    types = set(gold.entities.type_counts())
    for member in members:
        for old, new in member.type_map.renames.items():
            if new not in (*types, OUTSIDE):
                raise VoteensError(f"--map {old}={new}: the gold data has no type '{new}'. {nearest_hint(new, types)}")
    return types


def _all_types(members: Sequence[Member], match: Match) -> set[str]:
    renamed = (counted(each.type_map.rename(each.answers[CROSS_VALIDATED].entities), match) for each in members)
    if not (types := {name for entities in renamed for name in entities.type_counts()}):
        raise VoteensError("no output has any entity, so there is nothing to combine.")
    return types
