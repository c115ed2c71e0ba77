"""The tables and the verdict that end a run."""

from voteens.cli.terminal import say, say_table
from voteens.corpus.scoring import Score
from voteens.interfaces.results import Results, Run

_TITLES = {"tuning": "tuning", "cross_validated": "CV", "test": "test"}


def say_summary(run: Run) -> None:
    results = run.results
    _say_systems(results)
    judged: Score = getattr(results.systems[results.selected], results.judged_on)
    if judged.gold:
        say(f"\n{results.selected} by type ({_TITLES[results.judged_on]})")
        matches = {"all": judged, "all, nested": judged.nested, "all, lexical": judged.lexical}
        rows = [*judged.types.items(), *((name, score) for name, score in matches.items() if score)]
        header = ["type", "precision", "recall", "F1", "gold"]
        say_table(header, ([name, s.precision, s.recall, s.f1, s.gold] for name, s in rows))
    _say_repeats(results)
    say()
    for sentence in results.verdict:
        say(sentence)
    say(f"\nResults are in {run.folder}")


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
        say(f"ANOVA: F = {results.anova.f_statistic:.1f}, p = {results.anova.p_value:.2g}. Pairs are in results.json.")
