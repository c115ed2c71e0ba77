"""Scoring every system once the selection is made. This is the one place that reads test labels."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from statistics import fmean, stdev
from typing import Literal, Self

import attrs
import numpy as np

from voteens.base.arrays import Bools
from voteens.base.seeds import generator
from voteens.checks import summarise_splits
from voteens.corpus.corpus import Corpus
from voteens.corpus.scoring import Score, counted, oracle_recall, score, score_every_match
from voteens.corpus.significance import Anova, Comparison, analyse_repeats, paired_bootstrap
from voteens.corpus.silence import answered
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
from voteens.voting.covering import laid_over


@attrs.frozen(eq=False)
class Answers:
    """Every system's entities on one text, beside the right ones."""

    text: Text
    gold: Spans
    ballots: Ballots
    voted: Mapping[str, Spans]
    gaps: Mapping[str, Bools | None]
    """The tokens that each system has no answer for. They are left out of its scores."""
    finish: Callable[[Spans], Spans]
    """Runs the language's rules, and adds what recognizers keep."""

    @classmethod
    def of(
        cls,
        selection: Selection,
        text: Text,
        gold: Spans,
        ballots: Ballots,
        voted: Mapping[str, Spans],
        finish: Callable[[Spans], Spans] = lambda entities: entities,
    ) -> Self:
        gaps = {name: selection.silence(selection.heard_by(name), ballots).tokens for name in voted}
        return cls(text, gold, ballots, voted, gaps, finish)

    @cached_property
    def finished(self) -> Mapping[str, Spans]:
        return {name: answered(self.finish(entities), self.gaps[name]) for name, entities in self.voted.items()}

    @cached_property
    def abstains(self) -> dict[str, Bools]:
        """For each system that left any, whether each sentence has no answer."""
        return {name: gaps[self.text.offsets[:-1]] for name, gaps in self.gaps.items() if gaps is not None}

    def score(self, name: str) -> Score:
        return score(answered(self.gold, self.gaps[name]), self.finished[name], self.ballots.match)


def answer(selection: Selection, dataset: Dataset, plan: Plan) -> dict[str, Answers]:
    """On `dev` and `test`, from the votes that were tuned on all of the tuning data."""

    def on(split: str, corpus: Corpus) -> Answers:
        ballots = selection.ballots(split, dataset.masked[split])
        voted = selection.with_rivals(selection.predict(ballots), split)
        rules = partial(apply_rules, dataset.language, plan.rules, corpus.text)
        kept = selection.members.kept(split, corpus.entities.type_counts())

        def finish(found: Spans) -> Spans:
            return laid_over(kept, rules(found), ballots.nesting)

        return Answers.of(selection, corpus.text, corpus.entities, ballots, voted, finish)

    return {split: on(split, corpus) for split, corpus in dataset.held_out.items()}


def on_tuning_data(selection: Selection, voted: Mapping[str, Spans]) -> Answers:
    return Answers.of(selection, selection.data.text, selection.data.gold, selection.data.ballots, voted)


def evaluate(selection: Selection, answers: Mapping[str, Answers], dataset: Dataset, plan: Plan) -> Results:
    selected_by: Literal["tuning", "cross_validated"] = "cross_validated" if selection.is_cross_validated else "tuning"
    deciding = on_tuning_data(selection, selection.deciding)
    judged = answers.get("test", deciding)
    gold, calibration = counted(judged.gold, selection.match), selection.system.calibration
    chosen = answered(judged.voted[selection.selected], judged.gaps[selection.selected])
    calibrated = calibration.apply(chosen) if calibration else None
    unheard = None if judged.ballots.abstained is None else np.logical_and.reduce(judged.ballots.abstained)
    systems = _systems(selection, answers, deciding)
    results = Results(
        selected=selection.selected,
        best_classifier=selection.best_member,
        selected_by=selected_by,
        judged_on="test" if "test" in answers else selected_by,
        verdict=(),
        systems=systems,
        comparisons=tuple(_comparisons(selection, judged)),
        oracle_recall=oracle_recall(answered(gold, unheard), judged.ballots.members),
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
    on_unseen = _on_unseen(selection, judged, dataset) if "test" in answers else ()
    sentences = verdict(results, selection.leader, asked_for=bool(selection.asked_for))
    return attrs.evolve(results, verdict=(*sentences, *on_unseen))


def _on_unseen(selection: Selection, test: Answers, dataset: Dataset) -> tuple[str, ...]:
    """What `evaluate` would give, if that differs because the run has seen some of the test set."""
    if not (is_seen := dataset.seen.among(dataset.splits["test"])).any():
        return ()
    if is_seen.all():
        return ("All of the test set is in the training or dev set, so its scores are no test.",)
    new = test.text.token_positions(np.flatnonzero(~is_seen))
    sides = answered(test.gold, test.gaps[selection.selected]), test.finished[selection.selected]
    gold, found = (each.select(new, len(test.text)) for each in sides)
    return (
        f"{100 * is_seen.mean():.3g}% of the test sentences are also in the training or dev set. "
        f"On the rest, {selection.selected} scores {score(gold, found, selection.match).f1:.2f}.",
    )


def _systems(selection: Selection, answers: Mapping[str, Answers], deciding: Answers) -> dict[str, System]:
    """The members, then the baselines, then the ensembles."""
    judged, in_sample = answers.get("test", deciding), on_tuning_data(selection, selection.in_sample)

    def scored(name: str, settings: Mapping[str, object]) -> System:
        by_split = {
            split: score_every_match(answered(each.gold, each.gaps[name]), each.finished[name], selection.match)
            for split, each in answers.items()
        }
        return System(
            "classifier",
            tuning=in_sample.score(name),
            cross_validated=deciding.score(name) if selection.is_cross_validated else None,
            dev=by_split.get("dev"),
            test=by_split.get("test"),
            settings=dict(settings),
            abstained=int(np.sum(judged.abstains.get(name, 0))),
        )

    systems = {member.name: scored(member.name, member.settings) for member in selection.members.listed}
    for name, tuned in sorted(selection.votes.items(), key=lambda item: item[1].spec.kind != "baseline"):
        systems[name] = _as_vote(scored(name, tuned.spec.settings), tuned, selection, judged)
    return systems


def _as_vote(system: System, tuned: TunedVote, selection: Selection, judged: Answers) -> System:
    rule, members = tuned.vote.rule, selection.members.names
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
        repeats=_repeats(tuned, selection, judged) if len(tuned.repeats) > 1 else None,
    )


def weights_of(rule: VoteRule, members: tuple[str, ...]) -> dict[str, dict[str, float]]:
    rows = zip(rule.members, np.round(np.asarray(rule.weights, dtype=np.float64), 4).tolist(), strict=True)
    return {members[member]: dict(zip(rule.classes, row, strict=True)) for member, row in rows}


def _repeats(tuned: TunedVote, selection: Selection, judged: Answers) -> Repeats:
    scores = []
    for vote in tuned.repeats:
        gaps = selection.silence(vote.rule.members, judged.ballots).tokens
        found = judged.finish(vote.apply(judged.ballots))
        scores.append(score(answered(judged.gold, gaps), answered(found, gaps), selection.match))
    precision, recall, f1 = zip(*((each.precision, each.recall, each.f1) for each in scores), strict=True)
    return Repeats(precision, recall, f1, fmean(f1), stdev(f1))


def _comparisons(selection: Selection, judged: Answers) -> Iterator[Comparison]:
    """The selected system against the best member and the majority vote, on the text that both answered."""
    found, selected = judged.finished, selection.selected
    for rival in (each for each in (selection.best_member, MAJORITY) if each in found and each != selected):
        gaps = judged.gaps[selected], judged.gaps[rival]
        if len(gold := answered(judged.gold, *gaps)) or not len(judged.gold):
            own, other = ((name, answered(found[name], *gaps)) for name in (selected, rival))
            yield paired_bootstrap(
                gold, judged.text, own, other, generator(selection.data.seed, rival), selection.match
            )


def _anova(systems: Mapping[str, System], best_member: str, judged: Answers) -> Anova | None:
    f1s = {name: system.repeats.f1 for name, system in systems.items() if system.repeats}
    if not f1s:
        return None
    # A member is fitted once, so it has the same score in every repeat.
    unchanging = (judged.score(best_member).f1,) * len(next(iter(f1s.values())))
    return analyse_repeats(f1s | {best_member: unchanging})


def agreement(names: tuple[str, ...], ballots: Ballots) -> dict[str, dict[str, float]]:
    """F1 of each member against each other one, on the text that both answered. With none, the pair is left out."""
    candidates = Candidates.of(ballots.members)
    proposed = candidates.proposed_by.astype(np.float32)
    shared = (proposed.T @ proposed).astype(np.float64)
    where_other_answered = proposed.T @ (candidates.proposed_by | ~ballots.abstained_on(candidates.spans))
    sum_of_both = where_other_answered + where_other_answered.T
    f1 = np.where(sum_of_both > 0, 200 * shared / np.maximum(sum_of_both, 1), 100).round(2).tolist()
    answers = np.ones((len(names), 1), dtype=bool) if ballots.abstained is None else ~ballots.abstained
    meet = answers @ answers.T
    return {
        name: {other: f1[row][column] for column, other in enumerate(names) if meet[row, column]}
        for row, name in enumerate(names)
    }
