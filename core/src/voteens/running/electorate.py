"""All the members of a run, trained or from outside, and their entities on each text."""

from collections.abc import Mapping, Sequence
from typing import Self

import attrs
import numpy as np

from voteens.arrays import Ints, offsets_of
from voteens.dataset import Dataset
from voteens.errors import VoteensError
from voteens.experiment.loading import Experiment
from voteens.experiment.members import MemberSpec
from voteens.interfaces.encoding import Ballots
from voteens.labels import LabelSet
from voteens.member import MAIN_OUTPUT, member_name
from voteens.models.system import Source
from voteens.running.contest import DEFAULT_PARTS, TuningData
from voteens.running.fitting import OUT_OF_FOLD, FitResult, TrainingData
from voteens.seeds import generator
from voteens.spans import Spans
from voteens.splits import deal_folds
from voteens.text import Text


@attrs.frozen(eq=False)
class Member:
    spec: MemberSpec
    variant: str
    entities: Mapping[str, Spans]
    """On dev, on test, and out of fold on the training text."""

    @property
    def name(self) -> str:
        return member_name(self.spec.name, self.variant)

    @property
    def source(self) -> Source:
        return Source(self.spec.name, self.variant)


@attrs.frozen(eq=False)
class Electorate:
    members: tuple[Member, ...]
    label_set: LabelSet
    fits: Mapping[str, FitResult]
    fold_of_sentence: Ints | None

    @classmethod
    def gather(
        cls,
        experiment: Experiment,
        data: TrainingData,
        folds: Sequence[int],
        fits: Mapping[tuple[str, int | None], FitResult],
        outside: Mapping[str, Mapping[str, Spans]],
    ) -> Self:
        positions = [data.text.token_positions(np.flatnonzero(data.fold_of_sentence == fold)) for fold in folds]
        members = []
        for spec in experiment.members:
            if spec.is_outside:
                members.append(Member(spec, MAIN_OUTPUT, outside[spec.name]))
                continue
            by_text = fits[spec.name, None].outputs
            by_fold = [fits[spec.name, fold].outputs[OUT_OF_FOLD] for fold in folds]
            variants, *others = [list(outputs) for outputs in (*by_text.values(), *by_fold)] or [[MAIN_OUTPUT]]
            if any(set(other) != set(variants) for other in others):
                raise VoteensError(f"{spec.name} failed: its tagger must return the same variants for every text.")
            for variant in variants:
                entities = {name: outputs[variant] for name, outputs in by_text.items()}
                if folds:
                    pieces = zip((outputs[variant] for outputs in by_fold), positions, strict=True)
                    entities[OUT_OF_FOLD] = Spans.join([piece.placed_at(places) for piece, places in pieces])
                members.append(Member(spec, variant, entities))
        types = set(data.entities.types).union(*(s.type_counts() for each in outside.values() for s in each.values()))
        return cls(
            tuple(members),
            LabelSet(tuple(sorted(types)), experiment.labels),
            {name: result for (name, fold), result in fits.items() if fold is None},
            data.fold_of_sentence if folds else None,
        )

    @property
    def names(self) -> list[str]:
        return [member.name for member in self.members]

    def ballots(self, text_name: str, text: Text) -> Ballots:
        return Ballots.of([member.entities[text_name] for member in self.members], text.offsets, self.label_set)

    def tuning_data(self, dataset: Dataset, seed: int, *, cross_validate: bool) -> TuningData:
        """The folds of the training set, if there are any, and then the dev set."""
        corpora = {} if self.fold_of_sentence is None else {OUT_OF_FOLD: dataset.splits["train"]}
        corpora |= {"dev": dataset.splits["dev"]} if "dev" in dataset.splits else {}
        shifts = offsets_of([len(corpus.text) for corpus in corpora.values()])[:-1].tolist()
        offsets = offsets_of([size for corpus in corpora.values() for size in np.diff(corpus.text.offsets).tolist()])
        members = [Spans.join([member.entities[name] for name in corpora], shifts) for member in self.members]
        gold = Spans.join([corpus.entities.outermost() for corpus in corpora.values()], shifts)

        parts, sentences = None, len(offsets) - 1
        if cross_validate and self.fold_of_sentence is not None:
            dev_part = self.fold_of_sentence.max() + 1
            parts = np.pad(self.fold_of_sentence, (0, sentences - len(self.fold_of_sentence)), constant_values=dev_part)
        elif cross_validate and sentences > 1:
            parts = deal_folds(sentences, min(DEFAULT_PARTS, sentences), generator(seed, "parts"))
        return TuningData(Ballots.of(members, offsets, self.label_set), gold, parts, seed)
