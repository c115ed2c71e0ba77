"""`voteens combine`: a run with nothing to train."""

from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path

import attrs
import numpy as np

from voteens.base.errors import Notice, VoteensError, nearest_hint
from voteens.base.names import BASELINE_NAMES, names_of_files
from voteens.checks.outputs import same_as_gold_notices
from voteens.corpus.alignment import Alignment
from voteens.corpus.corpus import Corpus
from voteens.corpus.labels import LabelSet, Task
from voteens.corpus.nesting import is_worth_nesting
from voteens.corpus.scoring import Match, counted
from voteens.corpus.spans import OUTSIDE
from voteens.corpus.splitter import UNTRAINED
from voteens.corpus.tokenizing import split_plainly
from voteens.corpus.type_map import parse_type_maps, unused_renames
from voteens.experiment.cutting import cut_again, learn_cutting, splitter_of
from voteens.experiment.dataset import CROSS_VALIDATED, Dataset
from voteens.experiment.ensembles import resolve_ensembles
from voteens.experiment.recipe import recommended_combiners
from voteens.experiment.schema import Table, TuningSettings
from voteens.formats.outputs import join_outputs, read_gold, read_outputs, read_text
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
from voteens.running.unchecked import WholeText

VOTE_NAME = "span-vote"
_SPAN_VOTE = {"name": VOTE_NAME, "encoding": "span"}


@attrs.frozen
class CombineJob:
    """How to combine, whether the outputs are files or values."""

    task: Task
    alignment: Alignment
    renames: Mapping[str, str] | Sequence[str]
    optimizer: str
    seed: int
    registry: Registry
    listener: Listener
    nested: bool = False
    kinds: Mapping[str, Sequence[str]] = attrs.field(factory=dict)
    """The outputs that are said to be `narrow` or `general`."""

    def run_on_files(
        self,
        gold: Readable | None,
        paths: Mapping[str, Path],
        text: Readable | None,
        options: ReadOptions,
        folder: Path,
    ) -> Run:
        for path in paths.values():
            if isinstance(gold, str | PathLike) and path.resolve() == Path(gold).resolve():
                raise VoteensError(f"{path}: this is the gold file, so it cannot vote. Leave it out of the outputs.")
        dataset, members, plan, whole = self._prepared(gold, paths, text, options)
        claim(folder)
        selection, system = select(dataset, members, plan, self.registry, None, self.listener, whole=whole)
        return publish(selection, system, {}, dataset, plan, folder, self.registry, self.listener, whole)

    def learn(self, gold: Readable | None, outputs: Mapping[str, Readable]) -> ModelContents:
        if taken := sorted(set(outputs) & {VOTE_NAME, *BASELINE_NAMES}):
            raise VoteensError(f"'{taken[0]}' is the name of a vote. Give that tagger another.")
        dataset, members, plan, whole = self._prepared(gold, outputs, None, ReadOptions(task=self.task))
        selection, system = select(dataset, members, plan, self.registry, None, self.listener, whole=whole)
        contents = model_of(selection, system, dataset, plan, self.listener)
        assert contents is not None, "outside members have nothing to save"
        return contents

    def _plan(self, names: Sequence[str], *, has_gold: bool) -> Plan:
        if len(names) < 2:
            raise VoteensError("a vote needs the outputs of at least two taggers, or an export with two annotators.")
        if self.nested and self.task == "tokens":
            raise VoteensError("in the tokens task every token has one label, so nothing nests. Leave out --nested.")
        entries: list[Table] = [_SPAN_VOTE | {"optimizer": self.optimizer}] if has_gold else []
        for entry in recommended_combiners(self.registry, has_gold=has_gold):
            while entry["name"].casefold() in map(str.casefold, names):
                entry["name"] += "+"
            entries.append(entry)
        if kinds := {key: [each] if isinstance(each, str) else list(each) for key, each in self.kinds.items() if each}:
            if has_gold:
                raise VoteensError("here the gold labels show what silence means. Leave out --narrow and --general.")
            entries[0]["params"] = entries[0].get("params", {}) | kinds
        checker = SettingsChecker(self.registry)
        ensembles = tuple(resolve_ensembles(entries, {}, checker))
        if checker.faults:
            raise VoteensError(checker.faults[0][1])
        plugins = tuple(component.plugin for spec in ensembles for component in (spec.voter, *spec.tools))
        tuning = TuningSettings(cross_validate=has_gold, select=None if has_gold else ensembles[0].name)
        return Plan(self.seed, self.task, ensembles, tuning, plugins, has_gold=has_gold)

    def _prepared(
        self, right: Readable | None, given: Mapping[str, Readable], text: Readable | None, options: ReadOptions
    ) -> tuple[Dataset, Members, Plan, WholeText | None]:
        gold = None if right is None else read_gold(right, options, self.registry)
        splitter = learn_cutting(gold, split_plainly, self.registry) if gold and gold.has_offsets_alone else UNTRAINED
        gold = gold and cut_again(gold, splitter, split_plainly, self.registry).labelled()
        given_text, options = read_text(text, options, self.registry)
        split = splitter_of(splitter, split_plainly, self.registry)
        by_person, pool = (self.registry.offered("combiner", method) for method in ("by_person", "pool"))
        if by_person and len(given) == 1:
            people = by_person(*given.values(), options, split)
            outputs = dict(zip(names_of_files(list(map(Path, people)), [VOTE_NAME]), people.values(), strict=True))
        else:
            outputs = read_outputs(given, options, self.registry, gold, split)
            outputs = by_person(outputs, options, split) if by_person else outputs
        join = partial(join_outputs, mode=self.alignment, task=self.task, split=split, pool=pool)
        maps, whole = parse_type_maps(self.renames, outputs), None
        self.listener.notify([*(gold.notices if gold else ()), *unused_renames(maps, outputs)])
        differs = not gold or any(abs(len(each.text) / len(gold.text) - 1) > 0.02 for each in outputs.values())
        if not gold or (differs and self.alignment == "characters"):
            corpus, answers, is_shared_out = join({**outputs, "": gold} if gold else outputs, given_text)
            known = answers.pop("", None)
            whole = None if known and not np.any(known.abstained) else WholeText(corpus, answers, known, is_shared_out)
        is_crowd = len(given) == 1 or (len(given) > 2 and whole and whole.is_shared_out)
        # Each annotator has too few gold labels to learn a vote from, and settled disputes are no fair sample.
        if gold and whole and (is_crowd or "adjudicated" in gold.documents()[0].fields):
            gold = None
        if gold:
            corpus, answers, _ = join(outputs, gold)
        plan, members = self._plan(list(outputs), has_gold=gold is not None), []
        for name, answer in answers.items():
            file = next(iter(outputs[name].files), name)
            self.listener.notify([*answer.notices, *same_as_gold_notices(corpus.entities, answer.entities, file)])
            params = {"file": str(path)} if isinstance(path := given.get(name), Path) else {}
            settings = {"plugin": "predictions", "params": params}
            members.append(Member(MemberOrigin(name), settings, {CROSS_VALIDATED: answer}, maps[name]))
        match: Match = "nested" if self.nested else "maximal"
        deciding = [corpus.entities] if gold else [each.answers[CROSS_VALIDATED].entities for each in members]
        if not self.nested and any(map(is_worth_nesting, deciding)):
            self.listener.notify([Notice("entities nest here, and only the outermost are kept. --nested keeps all.")])
        types = _gold_types(corpus, members) if gold else _all_types(members, match)
        dataset = Dataset({CROSS_VALIDATED: corpus}, splitter=splitter, match=match)
        return dataset, Members(members, LabelSet.for_task(sorted(types), self.task)), plan, whole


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
