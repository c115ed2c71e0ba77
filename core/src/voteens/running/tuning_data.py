"""What votes are tuned on: the members' ballots and the gold entities, in parts for cross-validation."""

from collections.abc import Mapping, Sequence
from typing import Self

import attrs
import numpy as np

from voteens.base.arrays import Ints, offsets_of
from voteens.base.seeds import generator
from voteens.corpus.alignment import Aligned
from voteens.corpus.corpus import Corpus
from voteens.corpus.nesting import Nesting
from voteens.corpus.scoring import counted
from voteens.corpus.spans import Spans
from voteens.corpus.splits import deal_folds
from voteens.corpus.text import Text
from voteens.experiment.dataset import Dataset
from voteens.interfaces.ballots import Ballots
from voteens.running.members import Member, Members
from voteens.voting.member_types import MemberTypes, cast_ballots, learn_type_map, renamed

_PARTS = 5
"""How many parts to cross-validate in when there are no folds to follow."""


@attrs.frozen(eq=False)
class Part:
    """Some sentences that are held out, and the rest. The members' type names are learned from the rest alone."""

    held: Ballots
    tokens: Ints
    """Where the held-out tokens are in the tuning data."""
    rest: Ballots
    rest_gold: Spans


@attrs.frozen(eq=False)
class TuningData:
    text: Text
    ballots: Ballots
    gold: Spans
    member_types: Sequence[MemberTypes]
    part_of_sentence: Ints | None
    """Each sentence's part in cross-validation, or None if there is no cross-validation."""
    seed: int
    first_sentences: Mapping[str, int]
    """Where each split starts."""

    @classmethod
    def of(cls, dataset: Dataset, members: Members, seed: int, *, cross_validate: bool) -> Self:
        """Every split but `test` that all members have answers on, end to end."""
        corpora = {name: corpus for name, corpus in dataset.splits.items() if name != "test" and members.cover(name)}
        text = Text.join([corpus.text for corpus in corpora.values()])
        shifts = offsets_of([len(corpus.text) for corpus in corpora.values()])[:-1].tolist()
        gold = Spans.join([counted(corpus.entities, dataset.match) for corpus in corpora.values()], shifts)
        answers = [_joined(member, corpora, shifts) for member in members.listed]
        given = [MemberTypes(member.type_map) for member in members.listed]
        folds = _with_dev(members.fold_of_sentence, text)
        shown = Text.join([dataset.masked[name] for name in corpora]) if dataset.masks else text
        nesting = Nesting.of(gold) if dataset.match == "nested" else None
        ballots = attrs.evolve(
            cast_ballots(answers, given, members.label_set, shown, nesting), folds=folds, names=members.names
        )
        if nesting and not len(gold):
            ballots = attrs.evolve(ballots, nesting=Nesting.of(*ballots.members))
        names = _learned(given, ballots, gold)
        parts = _parts(text, folds, seed) if cross_validate else None
        firsts = offsets_of([corpus.text.sentence_count for corpus in corpora.values()]).tolist()
        return cls(text, renamed(ballots, names), gold, names, parts, seed, dict(zip(corpora, firsts, strict=False)))

    def in_parts(self) -> Self:
        """The same data, to be cross-validated."""
        return attrs.evolve(self, part_of_sentence=_parts(self.text, self.ballots.folds, self.seed))

    @property
    def part_numbers(self) -> list[int]:
        return [] if self.part_of_sentence is None else list(np.unique(self.part_of_sentence).tolist())

    def part(self, number: int) -> Part:
        def cut() -> Part:
            held = np.flatnonzero(self.part_of_sentence == number)
            rest, gold = self.ballots.of_sentences(np.flatnonzero(self.part_of_sentence != number), self.gold)
            names = _learned(self.member_types, rest, gold)
            ballots = renamed(self.ballots.of_sentences(held, self.gold)[0], names)
            return Part(ballots, self.text.token_positions(held), renamed(rest, names), gold)

        return self.text.memo(("part", number), cut)

    def members_out_of_part(self) -> list[Spans]:
        """Each member's entities, under no names that were learned from their own sentence."""
        if not (self.part_numbers and any(each.learned != MemberTypes().learned for each in self.member_types)):
            return list(self.ballots.members)
        by_part = [
            [each.placed_at(part.tokens) for each in part.held.members] for part in map(self.part, self.part_numbers)
        ]
        return [Spans.join(pieces) for pieces in zip(*by_part, strict=True)]


def _joined(member: Member, corpora: Mapping[str, Corpus], shifts: Sequence[int]) -> Aligned:
    answers = [member.answers[name] for name in corpora]
    entities = Spans.join([answer.entities for answer in answers], shifts)
    if all(answer.abstained is None for answer in answers):
        return Aligned(entities)
    pairs = zip(answers, corpora.values(), strict=True)
    flags = [np.zeros(len(corpus.text), bool) if each.abstained is None else each.abstained for each, corpus in pairs]
    return Aligned(entities, flags[0] if len(flags) == 1 else np.concatenate(flags))


def _learned(types: Sequence[MemberTypes], ballots: Ballots, gold: Spans) -> list[MemberTypes]:
    pairs = zip(types, ballots.own, strict=True)
    return [MemberTypes(each.given, learn_type_map(entities, gold, ballots.label_set)) for each, entities in pairs]


def _with_dev(folds: Ints | None, text: Text) -> Ints | None:
    """The folds of the training set, and then the dev set as one more."""
    if folds is None:
        return None
    return np.pad(folds, (0, text.sentence_count - len(folds)), constant_values=folds.max() + 1)


def _parts(text: Text, folds: Ints | None, seed: int) -> Ints | None:
    """The folds, or with none, parts dealt afresh."""
    if folds is not None:
        return folds
    if text.sentence_count < 2:
        return None
    return deal_folds(text, min(_PARTS, text.sentence_count), generator(seed, "parts"))
