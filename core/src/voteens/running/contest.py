"""Tuning every vote and selecting one system. Only tuning data comes in here."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import attrs
import numpy as np

from voteens.arrays import Ints, ranges
from voteens.errors import Notice, VoteensError, nearest_hint
from voteens.interfaces.encoding import Ballots
from voteens.running.listener import Listener
from voteens.scoring import Score, score
from voteens.seeds import generator
from voteens.spans import Spans
from voteens.voting.vote import Tuner, Vote
from voteens.work.executor import Executor, Job

DEFAULT_PARTS = 5
"""How many parts to cross-validate in when there are no folds to follow."""


@attrs.frozen(eq=False)
class TuningData:
    ballots: Ballots
    gold: Spans
    part_of_sentence: Ints | None
    """For cross-validation; None for none."""
    seed: int


@attrs.frozen(eq=False)
class Contest:
    members: tuple[str, ...]
    """In the order of the ballots."""
    data: TuningData
    votes: Mapping[str, Sequence[Vote]]
    """Each baseline's and ensemble's vote in each repeat."""
    out_of_part: Mapping[str, Spans] | None
    """Each system's entities on the tuning data, none of them from a vote that was tuned on their sentence."""
    asked_for: str | None = None
    """The system that the user wants selected, whatever its score."""

    def __attrs_post_init__(self) -> None:
        if self.asked_for and self.asked_for not in (names := [*self.members, *self.votes]):
            raise VoteensError(f"tuning.select: there is no '{self.asked_for}'. {nearest_hint(self.asked_for, names)}")

    def predict(self, ballots: Ballots) -> dict[str, Spans]:
        """Every system's entities, from the first repeat."""
        by_vote = {name: votes[0].apply(ballots) for name, votes in self.votes.items()}
        return dict(zip(self.members, ballots.members, strict=True)) | by_vote

    @cached_property
    def in_sample(self) -> dict[str, Spans]:
        return self.predict(self.data.ballots)

    @property
    def deciding(self) -> Mapping[str, Spans]:
        """The entities that the selection rests on: all held out, or all in-sample, never a mix."""
        return self.out_of_part or self.in_sample

    @cached_property
    def scores(self) -> dict[str, Score]:
        return {name: score(self.data.gold, entities) for name, entities in self.deciding.items()}

    @property
    def best_member(self) -> str:
        return max(self.members, key=lambda name: self.scores[name].f1)

    @property
    def selected(self) -> str:
        """A vote has to beat the best member, not just equal it."""
        return self.asked_for or max((self.best_member, *self.votes), key=lambda name: self.scores[name].f1)


def hold_contest(
    members: Sequence[str],
    tuners: Sequence[Tuner],
    data: TuningData,
    repeats: int,
    executor: Executor | None,
    listener: Listener,
) -> Contest:
    """With no executor the votes are tuned in this process."""
    parts = [] if data.part_of_sentence is None else np.unique(data.part_of_sentence).tolist()
    orders: list[tuple[Tuner, int, int | None]] = []
    for tuner in tuners:
        orders += [(tuner, repeat, None) for repeat in range(repeats if tuner.is_random else 1)]
        orders += [(tuner, 0, part) for part in parts]
    outcomes: dict[int, Vote | Spans] = {}
    jobs = [Job(order[0].name, order) for order in orders]
    for index, outcome in executor.run(_tune, data, jobs) if executor else enumerate(_tune(data, o) for o in orders):
        outcomes[index] = outcome
        listener.progress("Tuning votes", len(outcomes), len(orders))

    votes, out_of_part = {}, dict(zip(members, data.ballots.members, strict=True))
    for tuner in tuners:
        own = [outcomes[index] for index, order in enumerate(orders) if order[0] is tuner]
        votes[tuner.name] = [each for each in own if isinstance(each, Vote)] * (1 if tuner.is_random else repeats)
        if parts:
            out_of_part[tuner.name] = Spans.join([each for each in own if isinstance(each, Spans)])
    listener.notify(Notice(each[0].warning) for each in votes.values() if each[0].warning)
    return Contest(tuple(members), data, votes, out_of_part if parts else None)


def _tune(data: TuningData, order: tuple[Tuner, int, int | None]) -> Vote | Spans:
    """The vote tuned on everything; or, tuned without one part, its entities on that part."""
    tuner, repeat, part = order
    rng = generator(data.seed, tuner.settings(), repeat, part)
    if part is None:
        return tuner.tune(data.ballots, data.gold, rng)
    held = np.flatnonzero(data.part_of_sentence == part)
    vote = tuner.tune(*data.ballots.of_sentences(np.flatnonzero(data.part_of_sentence != part), data.gold), rng)
    entities = vote.apply(data.ballots.of_sentences(held, data.gold)[0])
    return entities.placed_at(ranges(data.ballots.offsets[held], data.ballots.offsets[held + 1]))
