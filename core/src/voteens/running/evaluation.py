"""Scoring every system once the selection is made. This is the one place that reads test labels."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean, stdev
from typing import Any, Literal

import attrs
import numpy as np

from voteens.corpus import Corpus
from voteens.interfaces.encoding import Ballots
from voteens.models.confidence import Calibration, reliability
from voteens.names import BASELINE_NAMES
from voteens.results import Repeats, Results, System
from voteens.running.contest import Contest
from voteens.running.verdict import verdict
from voteens.scoring import Score, oracle_recall, score, score_every_match
from voteens.seeds import generator
from voteens.significance import analyse_repeats, paired_bootstrap
from voteens.spans import Spans
from voteens.text import Text
from voteens.voting.baselines import MAJORITY
from voteens.voting.candidates import Candidates


@attrs.frozen(eq=False)
class HeldOut:
    corpus: Corpus
    ballots: Ballots


def evaluate(
    contest: Contest,
    settings: Mapping[str, dict[str, Any]],
    held_out: Mapping[str, HeldOut],
    finish: Callable[[Text, Spans], Spans],
    calibration: Calibration | None,
) -> tuple[Results, dict[str, dict[str, Spans]]]:
    """The results, and the predictions by split and system. `finish` runs the language's rules."""
    voted = {split: contest.predict(each.ballots) for split, each in held_out.items()}
    predictions = {
        split: {name: finish(held_out[split].corpus.text, entities) for name, entities in by_system.items()}
        for split, by_system in voted.items()
    }
    test = held_out.get("test")
    selected_by: Literal["tuning", "cross_validated"] = "cross_validated" if contest.out_of_part else "tuning"
    ballots, gold = (test.ballots, test.corpus.entities.outermost()) if test else _tuning(contest)
    judged = predictions["test"] if test else contest.deciding

    def repeated(name: str) -> Repeats | None:
        if len(votes := contest.votes.get(name, ())) < 2:
            return None
        found = (vote.apply(ballots) for vote in votes)
        return _repeats([score(gold, finish(test.corpus.text, each) if test else each) for each in found])

    systems = {}
    for name, own_settings in settings.items():
        scores = {
            split: score_every_match(held_out[split].corpus.entities, predictions[split][name]) for split in voted
        }
        system = System(
            "classifier",
            tuning=score(contest.data.gold, contest.in_sample[name]),
            cross_validated=contest.scores[name] if contest.out_of_part else None,
            dev=scores.get("dev"),
            test=scores.get("test"),
            settings=own_settings,
            repeats=repeated(name),
        )
        systems[name] = _with_vote(system, name, contest) if name in contest.votes else system

    selected, best = contest.selected, contest.best_member
    comparisons = tuple(
        paired_bootstrap(
            gold,
            ballots.offsets,
            (selected, judged[selected]),
            (name, judged[name]),
            generator(contest.data.seed, name),
        )
        for name in (best, MAJORITY)
        if name in judged and name != selected
    )
    f1s = {name: system.repeats.f1 for name, system in systems.items() if system.repeats}
    if f1s:
        f1s[best] = (score(gold, judged[best]).f1,) * len(next(iter(f1s.values())))
    unfinished = voted["test"] if test else contest.deciding
    results = Results(
        selected=selected,
        best_classifier=best,
        selected_by=selected_by,
        judged_on="test" if test else selected_by,
        verdict=(),
        systems=systems,
        comparisons=comparisons,
        oracle_recall=oracle_recall(gold, ballots.members),
        agreement=_agreement(contest.members, ballots),
        calibration=reliability(calibration.apply(unfinished[selected]), gold) if calibration else (),
        anova=analyse_repeats(f1s) if f1s else None,
        task="entities" if ballots.label_set.has_outside else "tokens",
    )
    return attrs.evolve(results, verdict=verdict(results, asked_for=bool(contest.asked_for))), predictions


def _tuning(contest: Contest) -> tuple[Ballots, Spans]:
    return contest.data.ballots, contest.data.gold


def _with_vote(system: System, name: str, contest: Contest) -> System:
    vote = contest.votes[name][0]
    weights = {
        contest.members[member]: dict(zip(vote.rule.classes, row, strict=True))
        for member, row in zip(vote.rule.members, np.round(vote.rule.weights, 4).tolist(), strict=True)
    }
    return attrs.evolve(
        system,
        kind="baseline" if name in BASELINE_NAMES else "ensemble",
        weights=weights,
        objectives=tuple(system.settings.get("objectives", ())),
        front=vote.front,
        history=vote.history,
    )


def _repeats(scores: Sequence[Score]) -> Repeats:
    precision, recall, f1 = zip(*((each.precision, each.recall, each.f1) for each in scores), strict=True)
    return Repeats(precision, recall, f1, fmean(f1), stdev(f1))


def _agreement(names: Sequence[str], ballots: Ballots) -> dict[str, dict[str, float]]:
    proposed = Candidates.of(ballots.members).proposed_by.astype(np.float32)
    shared = (proposed.T @ proposed).astype(np.float64)
    both = np.diag(shared)[:, None] + np.diag(shared)
    f1 = np.where(both > 0, 200 * shared / np.maximum(both, 1), 100).round(2)
    return {name: dict(zip(names, row, strict=True)) for name, row in zip(names, f1.tolist(), strict=True)}
