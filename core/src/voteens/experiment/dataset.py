"""An experiment's data: read, mapped and split."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from voteens.base.arrays import State
from voteens.base.errors import MissingTextError, Notice, VoteensError, nearest_hint
from voteens.base.seeds import generator
from voteens.corpus.alignment import Aligned
from voteens.corpus.copies import sentence_numbers
from voteens.corpus.corpus import Corpus
from voteens.corpus.labels import Task
from voteens.corpus.masking import masked
from voteens.corpus.nesting import is_worth_nesting
from voteens.corpus.scoring import Match, counted
from voteens.corpus.seen import Seen, hashes_of
from voteens.corpus.spans import OUTSIDE
from voteens.corpus.splits import hold_out, take_share
from voteens.corpus.splitter import UNTRAINED, load_splitter
from voteens.corpus.text import Text
from voteens.corpus.type_map import TypeMap
from voteens.experiment.cutting import cut_again, learn_cutting
from voteens.experiment.loading import SPLITS, Experiment
from voteens.formats.alignment import align_outputs
from voteens.formats.reading import read_corpus
from voteens.interfaces.language import Language
from voteens.interfaces.source import ReadOptions
from voteens.plugins.registry import Registry

_READING_KEYS = attrs.fields_dict(ReadOptions)
CROSS_VALIDATED = "cross_validated"
"""The one split of `combine`, on which votes are both tuned and scored."""


@attrs.frozen(eq=False)
class Dataset:
    splits: Mapping[str, Corpus]
    """`train`, and `dev` and `test` where there are any; or `cross_validated` alone."""
    as_read: Mapping[str, Corpus] = attrs.field(factory=dict)
    """Each split that has files of its own, before any mapping."""
    language: Language = attrs.field(factory=Language)
    type_map: TypeMap = attrs.field(factory=TypeMap)
    drops_serial_numbers: bool = False
    notices: tuple[Notice, ...] = ()
    outside: Mapping[str, Mapping[str, Aligned]] = attrs.field(factory=dict)
    """The answers of each member that was run elsewhere, by split."""
    splitter: State = UNTRAINED
    """How the splits that came as raw text were cut, and how the model is to cut."""
    match: Match = attrs.field(default="maximal", kw_only=True)
    """`nested` if inner entities are learned, voted on and scored too."""
    related: tuple[Corpus, ...] = attrs.field(default=(), kw_only=True)

    @property
    def held_out(self) -> dict[str, Corpus]:
        return {name: corpus for name, corpus in self.splits.items() if name in ("dev", "test")}

    @cached_property
    def masked(self) -> dict[str, Text]:
        """Each split as learners and votes see it. If they learn from no address or long number, none is masked."""
        texts = {name: masked(corpus.text) for name, corpus in self.splits.items()}
        learns_none = all(texts[name] is corpus.text for name, corpus in self.splits.items() if name != "test")
        return {name: corpus.text for name, corpus in self.splits.items()} if learns_none else texts

    @property
    def masks(self) -> bool:
        return any(self.masked[name] is not corpus.text for name, corpus in self.splits.items())

    @cached_property
    def seen(self) -> Seen:
        learned = [corpus for name, corpus in self.splits.items() if name != "test"]
        return Seen.of([corpus.text for corpus in (*learned, *self.related)])


def load_dataset(experiment: Experiment, registry: Registry) -> Dataset:
    data = experiment.data
    language = registry.language(data.language)
    type_map = TypeMap(data.map, language.tagsets[data.tagset] if data.tagset else None)

    def unnumbered(corpus: Corpus) -> Corpus:
        return registry.find("step", "serial-numbers").value().drop(corpus) if data.drop_serial_numbers else corpus

    def prepared(corpus: Corpus, kept_types: Iterable[str] = ()) -> Corpus:
        if data.prepared:
            return corpus
        return type_map.keeping(kept_types).apply(unnumbered(corpus))

    options = ReadOptions(**{key: value for key, value in attrs.asdict(data).items() if key in _READING_KEYS})
    cut = load_splitter(UNTRAINED, language.split)
    raw = {split: read_corpus(paths, options, registry, split=cut) for split, paths in experiment.files.items()}
    splits = {split: prepared(corpus.labelled()) for split, corpus in raw.items()}
    notices = [notice for corpus in splits.values() for notice in corpus.notices]
    elsewhere = {member.name: member.classifier.value for member in experiment.members if member.is_outside}
    outputs = {
        split: {name: _output(classifier, split, corpus, data.task) for name, classifier in elsewhere.items()}
        for split, corpus in raw.items()
        if split != "train"
    }
    as_read = [*raw.values(), *(corpus for each in outputs.values() for corpus in each.values())]
    notices += () if data.prepared else _unused_map_keys(type_map, as_read)

    if "dev" in splits:
        splits["train"] = _without_copies_of_dev(splits["train"], splits["dev"], notices)
    total = splits["train"].text.sentence_count
    for split in ("test", "dev"):
        if isinstance(share := getattr(data, split), float) and share:
            train, held_count = splits["train"], max(round(share * total), 1)
            if held_count >= train.text.sentence_count:
                raise VoteensError(f"{train.files[0]}: {total} sentences are too few to hold out a {split} set.")
            # Labels may help to choose a dev set, but have no say in what becomes the test set.
            balanced = train.entities.outermost() if split == "dev" else None
            seed = experiment.seed if split == "dev" or data.test_seed is None else data.test_seed
            rest, held = hold_out(train.text, held_count, generator(seed, split), balanced)
            splits["train"], splits[split] = train.select(rest), train.select(held)
    if data.share < 1:
        kept = take_share(splits["train"].text, data.share, generator(experiment.seed, "share"))
        splits["train"] = splits["train"].select(kept)
    # Learned only now, so that no held-out label has a say in it.
    splitter = learn_cutting(splits["train"], language.split, registry)
    for split, corpus in splits.items():
        if (recut := cut_again(corpus, splitter, language.split, registry)) is not corpus:
            splits[split] = unnumbered(recut)
    if (count := splits["train"].text.sentence_count) < experiment.tuning.folds:
        raise VoteensError(f"{splits['train'].files[0]}: {count} training sentences are too few for tuning.folds.")
    for split in ("train", "dev") if "dev" in raw or experiment.tuning.folds == 1 else ("train",):
        if split in splits and not len(splits[split].entities):
            raise VoteensError(_no_entities(split, splits[split], raw.get(split), type_map))
    match: Match = "nested" if data.nested else "maximal"
    notices += untrained_types("dev", splits, match)
    if not data.nested and is_worth_nesting(splits["train"].entities):
        message = "entities nest here, and only the outermost will be learned. To learn all, set data.nested = true."
        notices.append(Notice(message, splits["train"].files[0]))
    in_order = {name: splits[name] for name in SPLITS if name in splits}
    outside: dict[str, dict[str, Aligned]] = {name: {} for name in elsewhere}
    modes = {name: classifier.align for name, classifier in elsewhere.items()}
    for split, by_name in outputs.items():
        # Another tagger's names that the tagset lacks are kept, for the vote to learn what they stand for.
        renamed = {
            name: prepared(cut_again(output, splitter, language.split, registry), output.entities.types)
            for name, output in by_name.items()
        }
        for name, answer in align_outputs(splits[split], renamed, modes, data.task).items():
            outside[name][split] = answer
            notices += answer.notices
    others = (load_dataset(each, registry).splits["train"] for each in experiment.related)
    related = [_teaching(cut_again(c, splitter, language.split, registry), splits, data.task, notices) for c in others]
    dataset = Dataset(in_order, raw, language, type_map, data.drop_serial_numbers, tuple(notices), outside, splitter)
    return attrs.evolve(dataset, match=match, related=tuple(related))


def _teaching(related: Corpus, splits: Mapping[str, Corpus], task: Task, notices: list[Notice]) -> Corpus:
    """The related corpus masked, with no sentence that any split has, and with no type that the training set lacks."""
    known, text, file = list(splits["train"].entities.type_counts()), masked(related.text), related.files[0]
    numbers = sentence_numbers(Text.join([text, *(masked(each.text) for each in splits.values())]))
    notices += related.notices
    if (is_left_out := np.isin(numbers[: text.sentence_count], numbers[text.sentence_count :])).any():
        notices.append(Notice(f"{is_left_out.sum():,} sentences are also in your own data, and are left out.", file))
    advice = f"To rename a type as one of yours ({', '.join(known[:12])}), give this entry of data.related a map."
    if strange := [name for name in related.entities.type_counts() if name not in known]:
        notices.append(Notice(f"train has no {', '.join(strange[:12])}, so that is not learned. {advice}", file))
        if task == "tokens":  # No token may be left without a label.
            is_left_out[text.sentence_ids[related.entities.with_types(strange).starts]] = True
    related = attrs.evolve(related, text=text, entities=related.entities.with_types(known))
    if not len((related := related.select(np.flatnonzero(~is_left_out))).entities):
        raise VoteensError(f"{file}: apart from copies of your own data, this has none of your types. {advice}")
    return related


def _without_copies_of_dev(train: Corpus, dev: Corpus, notices: list[Notice]) -> Corpus:
    """Votes that were tuned on the members' own training text would trust whichever has the best memory."""
    trained = Seen.of([train.text])
    shared = attrs.evolve(trained, hashes=hashes_of(dev.text)[trained.among(dev)])
    if not (is_shared := shared.among(train, by_document=False)).any():
        return train
    first = train.place(train.text.offsets[is_shared.argmax()])
    if is_shared.all():
        raise VoteensError(
            f"{first}: all of train is also in dev. Give other text as data.dev, or a share such as 0.1."
        )
    notices.append(
        Notice(f"{is_shared.sum():,} sentences are also in dev, and are not trained on, the first here.", first)
    )
    return train.select(np.flatnonzero(~is_shared))


def _output(classifier: Any, split: str, gold: Corpus, task: Task) -> Corpus:
    """An output that does not say what was tagged is asked for again, with the split's texts."""
    try:
        found: Corpus = classifier.output(split, task)
    except MissingTextError as missing:
        try:
            found = classifier.output(split, task, texts=gold.documents())
        except TypeError as error:  # It need not take any, and then its own message is the one that helps.
            raise missing from error
    return found


def untrained_types(split: str, splits: Mapping[str, Corpus], match: Match) -> Iterator[Notice]:
    if split not in splits:
        return
    corpus, known = splits[split], counted(splits["train"].entities, match).type_counts()
    entities = counted(corpus.entities, match)
    if not len(entities):
        yield Notice(f"the {split} set has no entities, so every score on it is zero.", corpus.files[0])
    for name, count in entities.type_counts().items():
        if name not in known:
            message = f"the type {name} is in the {split} set ({count}) but not in training, so it counts as missed."
            yield Notice(message, corpus.place(entities.with_types([name]).starts[0]))


def _unused_map_keys(type_map: TypeMap, corpora: Iterable[Corpus]) -> Iterator[Notice]:
    types = {name for corpus in corpora for name in corpus.entities.types}
    types |= set((type_map.tagset or {}).values()) - {OUTSIDE}
    for name in type_map.renames:
        if name not in types:
            yield Notice(f"data.map names '{name}', which is no type of this corpus. {nearest_hint(name, types)}")


def _no_entities(split: str, corpus: Corpus, raw: Corpus | None, type_map: TypeMap) -> str:
    if raw is None:
        return f"{corpus.files[0]}: the share held out as {split} has no entities. Give a larger data.{split}."
    if lost := [name for name in raw.entities.types if type_map.new_type(name) == OUTSIDE]:
        cause = f"data.tagset or data.map sends its types ({', '.join(lost[:12])}) to O. Change or remove them."
    elif len(raw.entities):
        cause = "All of them fell in the held-out share. Add more data."
    else:
        cause = "Every label is O. Check that the right column is read as the label (data.columns)."
    return f"{corpus.place(0)}: the {split} set has no entities. {cause}"
