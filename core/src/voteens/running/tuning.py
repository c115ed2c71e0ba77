"""Learning every vote, and cross-validating it. Only tuning data comes in here."""

from collections.abc import Mapping, Sequence
from typing import Self

import attrs
import numpy as np

from voteens.base.arrays import Ints, offsets_of, ranges
from voteens.base.errors import Notice
from voteens.base.seeds import generator
from voteens.corpus.spans import Spans
from voteens.corpus.splits import deal_folds
from voteens.corpus.text import Text
from voteens.experiment.dataset import Dataset
from voteens.interfaces.ballots import Ballots
from voteens.running.listener import Listener
from voteens.running.members import Members
from voteens.voting.vote import Vote, VoteSpec
from voteens.work.executor import Executor, Job

_PARTS = 5
"""How many parts to cross-validate in when there are no folds to follow."""


@attrs.frozen(eq=False)
class TuningData:
    text: Text
    ballots: Ballots
    gold: Spans
    part_of_sentence: Ints | None
    """For cross-validation; None for none."""
    seed: int

    @classmethod
    def of(cls, dataset: Dataset, members: Members, seed: int, *, cross_validate: bool) -> Self:
        """Every split but `test` that all members have entities on, end to end."""
        corpora = {name: corpus for name, corpus in dataset.splits.items() if name != "test" and members.cover(name)}
        text = Text.join([corpus.text for corpus in corpora.values()])
        shifts = offsets_of([len(corpus.text) for corpus in corpora.values()])[:-1].tolist()
        entities = [Spans.join([member.entities[name] for name in corpora], shifts) for member in members.listed]
        gold = Spans.join([corpus.entities.outermost() for corpus in corpora.values()], shifts)
        parts = _parts(text, members.fold_of_sentence, seed) if cross_validate else None
        return cls(text, Ballots.of(entities, text.offsets, members.label_set, text), gold, parts, seed)


def _parts(text: Text, folds: Ints | None, seed: int) -> Ints | None:
    """The folds of the training set and then the dev set, or with no folds, parts dealt afresh."""
    if folds is not None:
        return np.pad(folds, (0, text.sentence_count - len(folds)), constant_values=folds.max() + 1)
    if text.sentence_count < 2:
        return None
    return deal_folds(text, min(_PARTS, text.sentence_count), generator(seed, "parts"))


@attrs.frozen(eq=False)
class TunedVote:
    spec: VoteSpec
    repeats: Sequence[Vote]
    """Each is tuned on all of the tuning data."""
    out_of_part: Spans | None
    """Its entities on the tuning data, none of them from a vote that was tuned on their sentence."""

    @property
    def vote(self) -> Vote:
        return self.repeats[0]


@attrs.frozen(eq=False)
class _Order:
    spec: VoteSpec
    repeat: int = 0
    part: int | None = None
    """The part to leave out and vote on."""


def tune_votes(
    specs: Sequence[VoteSpec], data: TuningData, repeats: int, executor: Executor | None, listener: Listener
) -> Mapping[str, TunedVote]:
    """With no executor the votes are tuned in this process."""
    parts = [] if data.part_of_sentence is None else np.unique(data.part_of_sentence).tolist()
    orders = []
    for spec in specs:
        orders += [_Order(spec, repeat) for repeat in range(repeats if spec.is_random else 1)]
        orders += [_Order(spec, part=part) for part in parts]
    outcomes: dict[int, Vote | Spans] = {}
    jobs = [Job(order.spec.name, order) for order in orders]
    for index, outcome in executor.run(_tune, data, jobs) if executor else enumerate(_tune(data, o) for o in orders):
        outcomes[index] = outcome
        listener.progress("Tuning votes", len(outcomes), len(orders))

    tuned = {}
    for spec in specs:
        own = [outcomes[index] for index, order in enumerate(orders) if order.spec is spec]
        votes = [each for each in own if isinstance(each, Vote)] * (1 if spec.is_random else repeats)
        out_of_part = Spans.join([each for each in own if isinstance(each, Spans)]) if parts else None
        tuned[spec.name] = TunedVote(spec, votes, out_of_part)
        listener.notify(Notice(f"{spec.name}: {warning}") for warning in votes[0].rule.warnings)
    return tuned


def _tune(data: TuningData, order: _Order) -> Vote | Spans:
    """The vote tuned on everything; or, tuned without one part, its entities on that part."""
    rng = generator(data.seed, order.spec.settings, order.repeat, order.part)
    if order.part is None:
        return order.spec.learn(data.ballots, data.gold, rng)
    rest, held = (
        np.flatnonzero(data.part_of_sentence != order.part),
        np.flatnonzero(data.part_of_sentence == order.part),
    )
    vote = order.spec.learn(*data.ballots.of_sentences(rest, data.gold), rng)
    entities = vote.apply(data.ballots.of_sentences(held, data.gold)[0])
    return entities.placed_at(ranges(data.ballots.offsets[held], data.ballots.offsets[held + 1]))
