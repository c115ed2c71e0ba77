"""Learning every vote, and cross-validating it. Only tuning data comes in here."""

from collections.abc import Mapping, Sequence

import attrs

from voteens.base.seeds import generator
from voteens.corpus.spans import Spans
from voteens.running.listener import Listener
from voteens.running.tuning_data import TuningData
from voteens.voting.vote import Vote, VoteSpec
from voteens.work.executor import Workers


@attrs.frozen(eq=False)
class TunedVote:
    spec: VoteSpec
    repeats: Sequence[Vote]
    """The vote of each repeat, tuned on all of the tuning data."""
    out_of_part: Spans | None
    """Its entities on the tuning data, none of them from a vote that was tuned on their sentence."""
    candidates: Spans | None = None
    """The cross-validated entities together with those that the vote rejected, if it scores rejected ones."""

    @property
    def vote(self) -> Vote:
        return self.repeats[0]


@attrs.frozen(eq=False)
class _Held:
    """A vote's answer on the part that it was not tuned on."""

    entities: Spans
    candidates: Spans | None


@attrs.frozen(eq=False)
class _Order:
    spec: VoteSpec
    repeat: int = 0
    part: int | None = None
    """The part to leave out and vote on."""
    members: tuple[int, ...] | None = None
    """The members that vote, or None for all."""


def tune_votes(
    specs: Sequence[VoteSpec], data: TuningData, repeats: int, workers: Workers | None, listener: Listener
) -> Mapping[str, TunedVote]:
    """With no workers the votes are tuned in this process."""
    orders = []
    for spec in specs:
        orders += [_Order(spec, repeat) for repeat in range(repeats if spec.is_random else 1)]
        orders += [_Order(spec, part=part) for part in data.part_numbers]
    outcomes = _carry_out(orders, data, workers, "Tuning votes", listener)
    tuned = {}
    for spec in specs:
        its_outcomes = [outcome for order, outcome in outcomes if order.spec is spec]
        votes = [each for each in its_outcomes if isinstance(each, Vote)] * (1 if spec.is_random else repeats)
        held = [each for each in its_outcomes if isinstance(each, _Held)]
        weighed = [each.candidates for each in held if each.candidates is not None]
        out_of_part = Spans.join([each.entities for each in held]) if held else None
        tuned[spec.name] = TunedVote(spec, votes, out_of_part, Spans.join(weighed) if weighed else None)
    return tuned


def vote_among(
    groups: Sequence[tuple[int, ...]], spec: VoteSpec, data: TuningData, workers: Workers | None, listener: Listener
) -> list[Spans]:
    """The vote's entities on the tuning data with each group of members alone, cross-validated if the others are."""
    parts: list[int | None] = [*data.part_numbers] or [None]
    orders = [_Order(spec, part=part, members=group) for group in groups for part in parts]
    outcomes = _carry_out(orders, data, workers, "Leaving out each member", listener)

    def entities(group: tuple[int, ...], outcome: Vote | _Held) -> Spans:
        return outcome.entities if isinstance(outcome, _Held) else outcome.apply(data.ballots.of_members(group))

    return [
        Spans.join([entities(group, each) for order, each in outcomes if order.members is group]) for group in groups
    ]


def _carry_out(
    orders: Sequence[_Order], data: TuningData, workers: Workers | None, stage: str, listener: Listener
) -> list[tuple[_Order, Vote | _Held]]:
    outcomes: dict[int, Vote | _Held] = {}
    jobs = [(order.spec.name, order) for order in orders]
    for index, outcome in workers.run(_tune, data, jobs) if workers else enumerate(_tune(data, o) for o in orders):
        outcomes[index] = outcome
        listener.progress(stage, len(outcomes), len(orders))
    return [(order, outcomes[index]) for index, order in enumerate(orders)]


def _tune(data: TuningData, order: _Order) -> Vote | _Held:
    """The vote tuned on everything; or, tuned without one part, its entities on that part."""
    rng = generator(data.seed, order.spec.settings, order.repeat, order.part)
    members = order.members or range(len(data.ballots.members))
    if order.part is None:
        return order.spec.learn(data.ballots.of_members(members), data.gold, rng)
    part = data.part(order.part)
    vote = order.spec.learn(part.rest.of_members(members), part.rest_gold, rng)
    held = part.held.of_members(members)
    candidates = vote.candidates(held).placed_at(part.tokens) if vote.has_candidates and not order.members else None
    return _Held(vote.apply(held).placed_at(part.tokens), candidates)
