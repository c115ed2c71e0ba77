"""What can be known of the members with no gold labels: a ranked list, their agreement, and what is suspect."""

from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from voteens import Ballots, Corpus, Floats, Notice, Results, Voter, VoteRule
from voteens_consensus.agreement import overall_agreement, pairwise_agreement, shared_text
from voteens_consensus.disputes import disputes_file, gold_records_file
from voteens_consensus.naming import naming_notices
from voteens_consensus.poll import Mask, Poll
from voteens_consensus.weighing import NEAR_VOTE, weights_of

_MOST_NAMED = 12


def describe(
    poll: Poll, support: Floats, rule: VoteRule, ballots: Ballots, combined: Corpus, results: Results
) -> tuple[Results, dict[str, bytes]]:
    meet, is_kept = shared_text(ballots), poll.candidates.found_in(combined.entities)
    voters = sorted(_voters(poll, rule, ballots, combined), key=_rank)
    overall = overall_agreement(poll, combined)
    name, content, count = disputes_file(poll, support, is_kept, rule, ballots, combined)
    headline, *rest = results.verdict
    said = [headline, *_kinds(voters), *_limits(poll, ballots, meet.sum(axis=1) < 2, overall), *rest]
    if "union" in results.systems and not rule.state["narrow"].all():
        said.append("The baseline, which keeps whatever any output found, is in the file named union.")
    said.append("Trust is estimated from how far the outputs agree, so mistakes that most of them share go unseen.")
    if ballots.labelled is None:
        said.append("To check the vote and to improve it, label a few hundred sentences and give them as --gold.")
    else:
        known = f"{ballots.labelled[ballots.offsets[:-1]].sum():,} of the {len(ballots.offsets) - 1:,} sentences"
        said[0] = f"The gold labels of {known} stand as they are, and guide the vote on the rest, which is unchecked."
    said += [f"{count:,} records are in dispute. `voteens review` lists them, worst first."] if count else []
    results = attrs.evolve(
        results,
        best_classifier=voters[0].name,
        verdict=tuple(said),
        voters=tuple(voters),
        agreement=pairwise_agreement(poll, ballots.names, meet),
        overall_agreement=overall,
        notices=(*naming_notices(ballots, rule.state["narrow"]), *_stray_notices(ballots, meet.sum(axis=1) < 2)),
    )
    return results, {name: content} | gold_records_file(ballots, combined)


def _voters(poll: Poll, rule: VoteRule, ballots: Ballots, combined: Corpus) -> Iterator[Voter]:
    """Each is scored against the vote of the others, so that its own say does not flatter it."""
    groups, narrow = rule.state["groups"], rule.state["narrow"]
    weights = weights_of(poll, rule.weights, groups, narrow)
    in_favour, heard = (poll.of_others(weights * x, groups) for x in (poll.proposed + NEAR_VOTE * poll.nearly, 1))
    # Only a general member's silence can show an entity to be wrong.
    is_judged = poll.of_others(~narrow[poll.member], groups) > 0
    is_right = in_favour > rule.state["threshold"] * heard
    is_kept = poll.candidates.found_in(combined.entities)[poll.candidate]
    # Of rivals that the others would each accept, a member misses only the one that is kept.
    is_right &= is_kept | poll.proposed
    if ballots.labelled is not None:
        is_known = ballots.labelled[poll.candidates.starts][poll.candidate]
        is_right, is_judged = np.where(is_known, is_kept, is_right), is_judged | is_known
    is_wanted = np.where(is_judged, is_right, is_kept & (poll.of_others(poll.proposed, groups) > 0))
    is_wanted = is_kept if narrow.all() else is_wanted
    # A wrong type or wrong ends count once, against the type that the entity has.
    is_spurious = is_judged & poll.proposed & ~is_right & ~_is_displaced(poll, combined)[poll.candidate]
    errors = poll.by_member(is_spurious | (is_wanted & ~poll.proposed & (weights > 0)))
    right, judged, found, wanted = (
        poll.by_member(each).sum(axis=1)
        for each in (
            is_judged & poll.proposed & is_right,
            is_judged & poll.proposed,
            is_wanted & poll.proposed,
            is_wanted,
        )
    )
    offsets = combined.text.offsets[:-1]
    records = combined.text.documents if combined.raw else np.arange(len(offsets))
    for at, name in enumerate(ballots.names):
        seen = records if ballots.abstained is None else records[~ballots.abstained[at, offsets]]
        yield Voter(
            name,
            rule.state["reasons"][at],
            len(np.unique(seen)),
            len(ballots.members[at]),
            _percentage(right[at], judged[at]),
            _percentage(found[at], wanted[at]),
            rule.classes[errors[at].argmax()] if judged[at] and errors[at].any() else None,
        )


def _is_displaced(poll: Poll, combined: Corpus) -> Mask:
    """Whether each candidate clashes with one that was kept."""
    is_kept, firsts, seconds = poll.candidates.found_in(combined.entities), poll.overlaps.firsts, poll.overlaps.seconds
    return np.isin(np.arange(len(is_kept)), np.append(firsts[is_kept[seconds]], seconds[is_kept[firsts]]))


def _percentage(part: float, whole: float) -> float | None:
    return round(float(100 * part / whole), 2) if whole else None


def _rank(voter: Voter) -> tuple[float, float]:
    precision, recall = voter.precision or 0, voter.recall or 0
    return -precision * recall / ((precision + recall) or 1), -recall


def _kinds(voters: Sequence[Voter]) -> Iterator[str]:
    narrow = [each.name for each in voters if each.narrow]
    change = "--narrow NAME and --general NAME say otherwise."
    if len(narrow) == len(voters):
        yield f"Every output is taken to be narrow, so whatever any of them found is kept. {change}"
        yield "No output can show another to be wrong, so precision is unknown, and recall is a share of the result."
    elif narrow:
        yield f"Taken to be narrow, so that their silence is no vote against: {_listed(narrow)}. {change}"


def _limits(poll: Poll, ballots: Ballots, is_alone: Mask, overall: tuple[float, float, float] | None) -> Iterator[str]:
    if ballots.abstained is not None and (partial := np.count_nonzero(ballots.abstained.any(axis=1))) > 1:
        yield f"{partial} outputs have only a part of the text, and abstain on the rest."
    if is_alone.all():
        yield "No two outputs share any text, so each stands as it is, and nothing can be known of their quality."
    elif poll.by_candidate(poll.touches).max(initial=0) < 2:
        yield "No two outputs mark the same words, so none confirms or contradicts another."
    elif overall:
        f1, low, high = overall
        interval = f" (95% interval {low:.1f} to {high:.1f})" if low < high else ""
        yield f"On the text that they share, two outputs agree on {f1:.1f}% of their entities{interval}."
    if len(ballots.members) == 2 and not is_alone.all():
        yield "With two outputs, each is scored against the other. That shows how they differ, not which is right."


def _stray_notices(ballots: Ballots, is_alone: Mask) -> Iterator[Notice]:
    if is_alone.any():
        names = _listed([ballots.names[at] for at in np.flatnonzero(is_alone)])
        yield Notice(f"no other output has any of the text of {names}, so those labels stand unchecked.")


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
