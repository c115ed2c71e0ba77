"""What each member costs in time, beside what the selected vote would lose without it. Only tuning data comes in."""

from voteens.corpus.scoring import score
from voteens.corpus.silence import answered
from voteens.corpus.spans import Spans
from voteens.interfaces.results import Cost
from voteens.running.listener import Listener
from voteens.running.selection import Selection
from voteens.running.tuning import vote_among
from voteens.work.executor import Workers


def member_costs(selection: Selection, workers: Workers | None, listener: Listener) -> dict[str, Cost]:
    """By fit or recognizer, as a fit's variants cost nothing more. Only a run with recognizers times its members."""
    members = selection.members.listed
    speeds = {member.origin.name: member.tokens_a_second for member in members}
    if not any(speeds.values()) or len(speeds) < 2:
        return {}
    voters = list(dict.fromkeys(origin.name for origin in selection.system.origins))
    groups = [tuple(at for at, member in enumerate(members) if member.origin.name != name) for name in voters]
    if tuned := selection.votes.get(selection.selected):
        found = vote_among(groups, tuned.spec, selection.data, workers, listener)
    else:
        groups = [(max(group, key=lambda at: selection.scores[members[at].name].f1),) for group in groups]
        found = [selection.deciding[members[at].name] for (at,) in groups]
    losses = {name: _loss(selection, group, each) for name, group, each in zip(voters, groups, found, strict=True)}
    kept = {member.origin.name for member in selection.needed}
    return {name: Cost(speed, losses.get(name, 0.0), name in kept) for name, speed in speeds.items()}


def _loss(selection: Selection, rest: tuple[int, ...], found: Spans) -> float:
    """How far what the `rest` of the members found is below the selected system, on the text that both answered."""
    data, name = selection.data, selection.selected
    gaps = [selection.silence(heard, data.ballots).tokens for heard in (selection.heard_by(name), rest)]
    gold, whole, without = (answered(each, *gaps) for each in (data.gold, selection.deciding[name], found))
    return score(gold, whole, selection.match).f1 - score(gold, without, selection.match).f1
