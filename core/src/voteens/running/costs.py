"""What each member costs in time, beside what the selected vote would lose without it. Only tuning data comes in."""

from voteens.corpus.scoring import score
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
        without = [score(selection.data.gold, entities, selection.match).f1 for entities in found]
    else:
        without = [max(selection.scores[members[at].name].f1 for at in group) for group in groups]
    f1, kept = selection.scores[selection.selected].f1, {member.origin.name for member in selection.needed}
    losses = {name: f1 - each for name, each in zip(voters, without, strict=True)}
    return {name: Cost(speed, losses.get(name, 0.0), name in kept) for name, speed in speeds.items()}
