"""An experiment's data: read, mapped and split."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import attrs

from voteens.base.errors import Notice, VoteensError, nearest_hint
from voteens.base.seeds import generator
from voteens.corpus.alignment import Aligned, align
from voteens.corpus.corpus import Corpus
from voteens.corpus.preparation import Preparation
from voteens.corpus.spans import OUTSIDE
from voteens.corpus.splits import hold_out
from voteens.corpus.splitter import UNTRAINED, load_splitter
from voteens.experiment.loading import SPLITS, Experiment
from voteens.formats.reading import read_corpus
from voteens.interfaces.language import Language
from voteens.interfaces.source import ReadOptions
from voteens.plugins.registry import Registry

CROSS_VALIDATED = "cross_validated"
"""The one split of `combine`, on which votes are both tuned and scored."""


@attrs.frozen(eq=False)
class Dataset:
    splits: Mapping[str, Corpus]
    """`train`, and `dev` and `test` where there are any; or `cross_validated` alone."""
    as_read: Mapping[str, Corpus] = attrs.field(factory=dict)
    """Each split that has files of its own, before any mapping."""
    language: Language = attrs.field(factory=Language)
    preparation: Preparation = attrs.field(factory=Preparation)
    notices: tuple[Notice, ...] = ()
    outside: Mapping[str, Mapping[str, Aligned]] = attrs.field(factory=dict)
    """The answers of each member that was run elsewhere, by split."""

    @property
    def held_out(self) -> dict[str, Corpus]:
        return {name: corpus for name, corpus in self.splits.items() if name in ("dev", "test")}


def load_dataset(experiment: Experiment, registry: Registry) -> Dataset:
    data = experiment.data
    language = registry.language(data.language)
    preparation = Preparation(
        language.tagsets[data.tagset] if data.tagset else None, data.map, data.drop_serial_numbers
    )
    options = ReadOptions(
        data.format, data.scheme, data.columns, data.encoding, data.strict, data.task, label_names=data.label_names
    )
    cut = load_splitter(UNTRAINED, language.split)
    raw = {split: read_corpus(paths, options, registry, split=cut) for split, paths in experiment.files.items()}
    splits = {split: preparation.apply(corpus.labelled()) for split, corpus in raw.items()}
    notices = [notice for corpus in splits.values() for notice in corpus.notices]
    outputs = _outside_outputs(experiment, raw)
    notices += _unused_map_keys(preparation, [*raw.values(), *(c for each in outputs.values() for c in each.values())])

    total = splits["train"].text.sentence_count
    for split in ("test", "dev"):
        if isinstance(share := getattr(data, split), float) and share:
            train, held_count = splits["train"], max(round(share * total), 1)
            if held_count >= train.text.sentence_count:
                raise VoteensError(f"{train.files[0]}: {total} sentences are too few to hold out a {split} set.")
            # Labels may help to choose a dev set, but have no say in what becomes the test set.
            balanced = train.entities.outermost() if split == "dev" else None
            rest, held = hold_out(train.text, held_count, generator(experiment.seed, split), balanced)
            splits["train"], splits[split] = train.select(rest), train.select(held)
    if (count := splits["train"].text.sentence_count) < experiment.tuning.folds:
        raise VoteensError(f"{splits['train'].files[0]}: {count} training sentences are too few for tuning.folds.")
    for split in ("train", "dev") if "dev" in raw or experiment.tuning.folds == 1 else ("train",):
        if split in splits and not len(splits[split].entities):
            raise VoteensError(_no_entities(split, splits[split], raw.get(split), preparation))
    notices += untrained_types("dev", splits)
    in_order = {name: splits[name] for name in SPLITS if name in splits}
    outside: dict[str, dict[str, Aligned]] = {}
    for member in (member for member in experiment.members if member.is_outside):
        for split, output in outputs[member.name].items():
            output = preparation.apply_to_output(output)
            answer = align(splits[split], output, member.classifier.value.align, data.task)
            outside.setdefault(member.name, {})[split] = answer
            notices += [*output.notices, *answer.notices]
    return Dataset(in_order, raw, language, preparation, tuple(notices), outside)


def _outside_outputs(experiment: Experiment, splits: Mapping[str, Corpus]) -> dict[str, dict[str, Corpus]]:
    def output(classifier: Any, split: str) -> Corpus:
        takes_texts = "texts" in inspect.signature(classifier.output).parameters
        found: Corpus = classifier.output(
            split, experiment.data.task, **({"texts": splits[split].documents()} if takes_texts else {})
        )
        return found

    return {
        member.name: {split: output(member.classifier.value, split) for split in splits if split != "train"}
        for member in experiment.members
        if member.is_outside
    }


def untrained_types(split: str, splits: Mapping[str, Corpus]) -> Iterator[Notice]:
    if split not in splits:
        return
    corpus, known = splits[split], splits["train"].entities.outermost().type_counts()
    entities = corpus.entities.outermost()
    if not len(entities):
        yield Notice(f"the {split} set has no entities, so every score on it is zero.", corpus.files[0])
    for name, count in entities.type_counts().items():
        if name not in known:
            message = f"the type {name} is in the {split} set ({count}) but not in training, so it counts as missed."
            yield Notice(message, corpus.place(entities.with_types([name]).starts[0]))


def _unused_map_keys(preparation: Preparation, corpora: Iterable[Corpus]) -> Iterator[Notice]:
    types = {name for corpus in corpora for name in corpus.entities.types}
    types |= set((preparation.tagset or {}).values()) - {OUTSIDE}
    for name in preparation.own_map:
        if name not in types:
            yield Notice(f"data.map names '{name}', which is no type of this corpus. {nearest_hint(name, types)}")


def _no_entities(split: str, corpus: Corpus, raw: Corpus | None, preparation: Preparation) -> str:
    if raw is None:
        return f"{corpus.files[0]}: the share held out as {split} has no entities. Give a larger data.{split}."
    if lost := [name for name in raw.entities.types if preparation.new_type(name) == OUTSIDE]:
        cause = f"data.tagset or data.map sends its types ({', '.join(lost[:12])}) to O. Change or remove them."
    elif len(raw.entities):
        cause = "All of them fell in the held-out share. Add more data."
    else:
        cause = "Every label is O. Check that the right column is read as the label (data.columns)."
    return f"{corpus.place(0)}: the {split} set has no entities. {cause}"
