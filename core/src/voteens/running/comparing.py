"""Scoring outputs against one gold corpus, and comparing them."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import combinations, starmap
from typing import Self

import attrs
import numpy as np

from voteens.base.arrays import Bools
from voteens.base.errors import Notice, VoteensError
from voteens.base.seeds import generator
from voteens.checks.outputs import same_as_gold_notices
from voteens.corpus.alignment import Alignment
from voteens.corpus.corpus import Corpus
from voteens.corpus.coverage import LetterPlaces, covered_score
from voteens.corpus.labels import Task
from voteens.corpus.scoring import Match, Score, score
from voteens.corpus.significance import Bootstrap, Comparison
from voteens.corpus.silence import answered
from voteens.corpus.spans import Spans
from voteens.corpus.type_map import TypeMap, unused_renames
from voteens.formats.alignment import align_outputs

_TYPES_SHOWN = 12


@attrs.frozen
class Standings:
    """Several outputs' scores on one text, by name. The highest F1 is first."""

    scores: dict[str, Score]
    intervals: dict[str, tuple[float, float]]
    """The 95% interval of each F1."""
    comparisons: tuple[Comparison, ...]
    """For every pair, the F1 of `system` less that of `against`, which ranks above it, with a paired 95% interval.

    It is taken on the text that both answered, and is left out if that has no entity.
    """
    abstained: dict[str, int]
    """How many sentences each left unanswered, wholly or in part. The gold entities there count as missed."""


@attrs.frozen(eq=False)
class AlignedOutputs:
    """Outputs laid over the sentences that have gold labels."""

    labelled: Corpus
    outputs: Mapping[str, Spans]
    gaps: Mapping[str, Bools]
    """For each output that abstains somewhere, the tokens that it has no answer for."""
    notices: tuple[Notice, ...]

    @classmethod
    def of(
        cls, gold: Corpus, outputs: Mapping[str, Corpus], mode: Alignment, maps: Mapping[str, TypeMap], task: Task
    ) -> Self:
        """Each output is first renamed by its map."""
        answers = align_outputs(gold, {name: maps[name].apply(each) for name, each in outputs.items()}, mode, task)
        everything = np.arange(gold.text.sentence_count)
        kept = everything if gold.abstains is None else everything[~gold.abstains]
        if not len(kept):
            raise VoteensError(f"{gold.files[0]}: no sentence has gold labels, so there is nothing to score against.")
        labelled = gold if gold.abstains is None else gold.select(kept)
        notices = [*gold.notices, *unused_renames(maps, outputs), *_gold_notices(gold, labelled)]
        positions = gold.text.token_positions(kept)
        found, gaps = {}, {}
        for name, output in answers.items():
            found[name] = output.entities.select(positions, len(gold.text))
            notices += output.notices
            if output.abstained is not None and (silent := output.abstained[positions]).any():
                gaps[name] = silent
                if missed := silent[labelled.entities.outermost().starts].sum():
                    notices.append(Notice(f"the gold entities where it abstains ({missed:,}) count as missed.", name))
            notices += _type_notices(labelled.entities, found[name], name)
            notices += same_as_gold_notices(labelled.entities, found[name], name)
        return cls(labelled, found, gaps, tuple(dict.fromkeys(notices)))

    @cached_property
    def _letters(self) -> LetterPlaces:
        return LetterPlaces.of([self.labelled])

    @property
    def abstained(self) -> dict[str, int]:
        return {name: len(np.unique(self.labelled.text.sentence_ids[self.gaps.get(name, [])])) for name in self.outputs}

    def score(self, name: str, match: Match = "maximal") -> Score:
        if match == "covered":
            return covered_score(self.labelled, self.outputs[name], self._letters)
        return score(self.labelled.entities, self.outputs[name], match)

    def standings(self, match: Match = "maximal") -> Standings:
        """The resamples depend on the text alone, so an interval is the same whatever else is compared."""
        scores = {name: self.score(name, match) for name in self.outputs}
        names = sorted(scores, key=lambda name: -scores[name].f1)
        by = self._letters if match == "covered" else match
        bootstrap = Bootstrap.of(
            self.labelled.entities, self.labelled.text, map(self.outputs.__getitem__, names), generator(0), by
        )

        def compared(higher: int, lower: int) -> Comparison | None:
            pair = [names[lower], names[higher]]
            if not (gaps := [self.gaps[name] for name in pair if name in self.gaps]):
                return bootstrap.comparison(lower, higher, names)
            gold, *found = (
                answered(each, *gaps) for each in (self.labelled.entities, *map(self.outputs.__getitem__, pair))
            )
            return (
                Bootstrap.of(gold, self.labelled.text, found, generator(0), by).comparison(0, 1, pair)
                if len(gold)
                else None
            )

        return Standings(
            {name: scores[name] for name in names},
            {name: bootstrap.interval(place) for place, name in enumerate(names)},
            tuple(filter(None, starmap(compared, combinations(range(len(names)), 2)))),
            {name: self.abstained[name] for name in names},
        )


def _gold_notices(gold: Corpus, labelled: Corpus) -> Iterator[Notice]:
    if gold.abstains is not None:
        yield Notice(
            f"{gold.abstains.sum():,} of the {gold.text.sentence_count:,} sentences have no gold labels, and are "
            "left out of the scores.",
            gold.place(gold.text.offsets[gold.abstains.argmax()]),
        )
    if not len(labelled.entities):
        yield Notice("the gold labels mark no entity, so every score is 0.", gold.files[0])


def _type_notices(gold: Spans, output: Spans, name: str) -> Iterator[Notice]:
    wanted, found = gold.type_counts(), output.type_counts()
    strange = sorted(found.keys() - wanted.keys(), key=lambda kind: (-found[kind], kind))
    if not (wanted and strange):
        return
    listed = ", ".join(strange[:_TYPES_SHOWN]) + (" and more" if len(strange) > _TYPES_SHOWN else "")
    if len(strange) == len(found):
        finding = f"no predicted type is a type of the gold labels ({listed}). Are they named otherwise?"
    else:
        finding = f"these types are not in the gold labels, so they count against it: {listed}."
    yield Notice(f"{finding} --map FROM=TO renames a type, and --map FROM=O drops it.", name)
