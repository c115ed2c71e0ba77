"""Scoring every system once the selection is made. This is the one place that reads test labels."""

from collections.abc import Callable, Mapping
from functools import partial
from statistics import fmean, stdev
from typing import Literal

import attrs
import numpy as np

from voteens.base.seeds import generator
from voteens.checks import summarise_splits
from voteens.corpus.corpus import Corpus
from voteens.corpus.scoring import counted, oracle_recall, score, score_every_match
from voteens.corpus.significance import Anova, Comparison, analyse_repeats, paired_bootstrap
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text
from voteens.experiment.dataset import Dataset
from voteens.interfaces.ballots import Ballots, VoteRule
from voteens.interfaces.results import Repeats, Results, System
from voteens.models.confidence import brier_score, reliability
from voteens.models.system import apply_rules
from voteens.running.plan import Plan
from voteens.running.selection import Selection
from voteens.running.tuning import TunedVote
from voteens.running.verdict import verdict
from voteens.voting.baselines import MAJORITY
from voteens.voting.candidates import Candidates


@attrs.frozen(eq=False)
class Answers:
    """Every system's entities on one text, beside the right ones."""

    text: Text
    gold: Spans
    ballots: Ballots
    voted: Mapping[str, Spans]
    finish: Callable[[Spans], Spans] = lambda entities: entities
    """Runs the language's rules."""
    finished: Mapping[str, Spans] = attrs.field(init=False)

    @finished.default
    def _finish_all(self) -> Mapping[str, Spans]:
        return {name: self.finish(entities) for name, entities in self.voted.items()}


def answer(selection: Selection, dataset: Dataset, plan: Plan) -> dict[str, Answers]:
    """On `dev` and `test`, from the votes that were tuned on all of the tuning data."""

    def on(split: str, corpus: Corpus) -> Answers:
        ballots = selection.ballots(split, dataset.masked[split])
        rules = partial(apply_rules, dataset.language, plan.rules, corpus.text)
        return Answers(corpus.text, corpus.entities, ballots, selection.predict(ballots), rules)

    return {split: on(split, corpus) for split, corpus in dataset.held_out.items()}


def evaluate(selection: Selection, answers: Mapping[str, Answers], dataset: Dataset, plan: Plan) -> Results:
    selected_by: Literal["tuning", "cross_validated"] = "cross_validated" if selection.is_cross_validated else "tuning"
    judged = answers.get("test") or Answers(
        selection.data.text, selection.data.gold, selection.data.ballots, selection.deciding
    )
    gold, calibration = counted(judged.gold, selection.match), selection.system.calibration
    calibrated = calibration.apply(judged.voted[selection.selected]) if calibration else None
    systems = _systems(selection, answers, judged)
    results = Results(
        selected=selection.selected,
        best_classifier=selection.best_member,
        selected_by=selected_by,
        judged_on="test" if "test" in answers else selected_by,
        verdict=(),
        systems=systems,
        comparisons=_comparisons(selection, judged),
        oracle_recall=oracle_recall(gold, judged.ballots.members),
        agreement=agreement(selection.members.names, judged.ballots),
        calibration=reliability(calibrated, gold) if calibrated else (),
        brier=brier_score(calibrated, gold) if calibrated else None,
        mapping=selection.mapping,
        anova=_anova(systems, selection.best_member, judged),
        task=plan.task,
        match=selection.match,
        language=plan.language,
        right_to_left=dataset.language.right_to_left,
        data=summarise_splits(dataset.splits),
        experiment=plan.experiment,
    )
    return attrs.evolve(results, verdict=verdict(results, asked_for=bool(selection.asked_for)))


def _systems(selection: Selection, answers: Mapping[str, Answers], judged: Answers) -> dict[str, System]:
    """The members, then the baselines, then the ensembles."""

    def scored(name: str, settings: Mapping[str, object]) -> System:
        by_split = {
            split: score_every_match(each.gold, each.finished[name], selection.match) for split, each in answers.items()
        }
        return System(
            "classifier",
            tuning=score(selection.data.gold, selection.in_sample[name], selection.match),
            cross_validated=selection.scores[name] if selection.is_cross_validated else None,
            dev=by_split.get("dev"),
            test=by_split.get("test"),
            settings=dict(settings),
        )

    systems = {member.name: scored(member.name, member.settings) for member in selection.members.listed}
    for name, tuned in sorted(selection.votes.items(), key=lambda item: item[1].spec.kind != "baseline"):
        systems[name] = _as_vote(scored(name, tuned.spec.settings), tuned, selection.members.names, judged)
    return systems


def _as_vote(system: System, tuned: TunedVote, members: tuple[str, ...], judged: Answers) -> System:
    rule = tuned.vote.rule
    return attrs.evolve(
        system,
        kind=tuned.spec.kind,
        weights=weights_of(rule, members),
        mapping={
            members[member]: {
                old: {new: round(float(x), 4) for new, x in shares.items()} for old, shares in types.items()
            }
            for member, types in rule.mapping.items()
        },
        objectives=tuple(system.settings.get("objectives", ())),
        front=rule.front,
        history=rule.history,
        repeats=_repeats(tuned, judged) if len(tuned.repeats) > 1 else None,
    )


def weights_of(rule: VoteRule, members: tuple[str, ...]) -> dict[str, dict[str, float]]:
    rows = zip(rule.members, np.round(np.asarray(rule.weights, dtype=np.float64), 4).tolist(), strict=True)
    return {members[member]: dict(zip(rule.classes, row, strict=True)) for member, row in rows}


def _repeats(tuned: TunedVote, judged: Answers) -> Repeats:
    scores = [
        score(judged.gold, judged.finish(vote.apply(judged.ballots)), judged.ballots.match) for vote in tuned.repeats
    ]
    precision, recall, f1 = zip(*((each.precision, each.recall, each.f1) for each in scores), strict=True)
    return Repeats(precision, recall, f1, fmean(f1), stdev(f1))


def _comparisons(selection: Selection, judged: Answers) -> tuple[Comparison, ...]:
    """The selected system against the best member and the majority vote."""
    found, selected = judged.finished, selection.selected
    return tuple(
        paired_bootstrap(
            judged.gold,
            judged.text,
            (selected, found[selected]),
            (rival, found[rival]),
            generator(selection.data.seed, rival),
            selection.match,
        )
        for rival in (selection.best_member, MAJORITY)
        if rival in found and rival != selected
    )


def _anova(systems: Mapping[str, System], best_member: str, judged: Answers) -> Anova | None:
    f1s = {name: system.repeats.f1 for name, system in systems.items() if system.repeats}
    if not f1s:
        return None
    # A member is fitted once, so it has the same score in every repeat.
    unchanging = (score(judged.gold, judged.finished[best_member], judged.ballots.match).f1,) * len(
        next(iter(f1s.values()))
    )
    return analyse_repeats(f1s | {best_member: unchanging})


def agreement(names: tuple[str, ...], ballots: Ballots) -> dict[str, dict[str, float]]:
    """F1 of each member against each other one."""
    proposed = Candidates.of(ballots.members).proposed_by.astype(np.float32)
    shared = (proposed.T @ proposed).astype(np.float64)
    sum_of_both = np.diag(shared)[:, None] + np.diag(shared)
    f1 = np.where(sum_of_both > 0, 200 * shared / np.maximum(sum_of_both, 1), 100).round(2)
    return {name: dict(zip(names, row, strict=True)) for name, row in zip(names, f1.tolist(), strict=True)}
