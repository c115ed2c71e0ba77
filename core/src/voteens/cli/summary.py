"""The tables and the verdict that end a run."""

from collections.abc import Mapping

import attrs

from voteens.base.errors import VoteensError
from voteens.cli.terminal import say, say_table
from voteens.corpus.scoring import Score
from voteens.corpus.spans import OUTSIDE
from voteens.interfaces.results import Results, Run

_TITLES = {"tuning": "tuning", "cross_validated": "CV", "test": "test"}
_LEAST_SHOWN_SHARE = 0.1
_MOST_COLUMNS = 6


def say_summary(run: Run) -> None:
    results = run.results
    if results.judged_on == "nothing":
        _say_voters(results)
    else:
        _say_systems(results)
        _say_types(results)
        _say_repeats(results)
        _say_costs(results)
    _say_mapping(results)
    shares = {name: split.inexpressible for name, split in results.data.items() if split.inexpressible is not None}
    if shares and results.judged_on != "nothing":
        listed = ", ".join(f"{share:.2f}% of {_TITLES.get(name, name)}" for name, share in shares.items())
        say(f"\nEntities that the cutting cannot express: {listed}.")
    say()
    for sentence in results.verdict:
        say(sentence)
    say(f"\nResults are in {run.folder}")
    selected = results.systems[results.selected]
    if selected.abstained and (results.judged_on == "nothing" or not getattr(selected, results.judged_on).gold):
        raise VoteensError(f"the result is incomplete: {selected.abstained:,} sentences have no answer.")


def _say_voters(results: Results) -> None:
    say("The outputs, best first. Precision and recall are estimated, in percent.")
    rows = []
    for name, narrow, *figures in map(attrs.astuple, results.voters):
        rows.append([name, f"narrow: {narrow}" if narrow else "general", *("-" if x is None else x for x in figures)])
    say_table(["output", "taken as", "records", "entities", "precision", "recall", "most often wrong"], rows)
    if len(names := list(pairs := results.agreement)) <= _MOST_COLUMNS:
        say("\nAgreement between the outputs on the text that they share, %")
        say_table(["", *names], ([name, *(pairs[name].get(other, "") for other in names)] for name in names))


def _say_types(results: Results) -> None:
    judged: Score = getattr(results.systems[results.selected], results.judged_on)
    if judged.gold:
        say(f"\n{results.selected} by type ({_TITLES[results.judged_on]})")
        matches = {"all": judged, "all, nested": judged.nested, "all, lexical": judged.lexical}
        if judged.maximal:
            matches = {"all, nested": judged, "outermost": judged.maximal}
        rows = [*judged.types.items(), *((name, score) for name, score in matches.items() if score)]
        header = ["type", "precision", "recall", "F1", "gold"]
        say_table(header, ([name, s.precision, s.recall, s.f1, s.gold] for name, s in rows))


def _say_mapping(results: Results) -> None:
    learned = results.systems[results.selected].mapping
    rows = [
        [member, own, new if new != OUTSIDE else "dropped", _shares(learned.get(member, {}).get(own, {}))]
        for member, names in results.mapping.items()
        for own, new in names.items()
        if new != OUTSIDE or _shares(learned.get(member, {}).get(own, {}))
    ]
    if rows:
        say("\nType names")
        width = 4 if any(row[3] for row in rows) else 3
        say_table(["member", "its type", "read as", f"in {results.selected}"][:width], (row[:width] for row in rows))
    shown = {(member, own) for member, own, _, _ in rows}
    for member, names in results.mapping.items():
        if dropped := [own for own in names if (member, own) not in shown]:
            say(f"Dropped from {member}: {', '.join(dropped)}")


def _shares(shares: Mapping[str, float]) -> str:
    ranked = sorted(shares.items(), key=lambda item: -item[1])
    return ", ".join(f"{name} {share:.0%}" for name, share in ranked if share >= _LEAST_SHOWN_SHARE)


def _say_costs(results: Results) -> None:
    if results.costs:
        say()
        rows: list[list[str | int | float]] = [
            [
                name,
                getattr(results.systems[name], results.judged_on).f1,
                round(cost.tokens_a_second or 0) or "",
                cost.loss,
                "yes" if cost.is_in_model else "no",
            ]
            for name, cost in results.costs.items()
        ]
        own = f"{_TITLES[results.judged_on]} F1"
        say_table(["member", own, "tokens a second", "F1 lost without its vote", "in the model"], rows)


def _say_systems(results: Results) -> None:
    best = results.systems[results.best_classifier]
    # Where votes were cross-validated, that is their score on the tuning data; the in-sample one would flatter them.
    kinds = [kind for kind in (results.selected_by, "test") if (score := getattr(best, kind)) and score.gold]
    measures = {"accuracy": "f1"} if results.task == "tokens" else {"P": "precision", "R": "recall", "F1": "f1"}
    rows = [
        [
            name + (" *" if name == results.selected else ""),
            "best classifier" if system is best else system.kind,
            *(getattr(getattr(system, kind), field) for kind in kinds for field in measures.values()),
        ]
        for name, system in results.systems.items()
        if system is best or system.kind != "classifier"
    ]
    say_table(["system", "kind", *(f"{_TITLES[kind]} {measure}" for kind in kinds for measure in measures)], rows)
    say("* selected" + ("; CV is the tuning data, cross-validated" if results.selected_by == "cross_validated" else ""))


def _say_repeats(results: Results) -> None:
    repeated = {name: system.repeats for name, system in results.systems.items() if system.repeats}
    if not (repeated and results.anova):
        return
    data = "test" if results.judged_on == "test" else "in-sample tuning"
    say(f"\nRepeats ({data} F1). Members are fitted once; the optimizers' seeds and majority's random picks vary.")
    rows = ((name, each.mean, each.deviation, min(each.f1), max(each.f1)) for name, each in repeated.items())
    say_table(["system", "mean", "deviation", "least", "most"], rows)
    if results.anova.p_value is not None:
        say(f"Welch's test that some means differ: p = {results.anova.p_value:.2g}. Pairs are in results.json.")
