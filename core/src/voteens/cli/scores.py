"""Printing one score, or several side by side."""

import json
from typing import Any

import attrs

from voteens.cli.terminal import say, say_table
from voteens.corpus.coverage import CoveredScore
from voteens.corpus.labels import Task
from voteens.corpus.scoring import PartialScore, Score
from voteens.running.comparing import Standings


def say_score(
    result: Score,
    task: Task,
    as_json: bool,
    interval: tuple[float, float] | None = None,
    abstained: int = 0,
    **more: Any,
) -> None:
    """`interval` is that of the F1, and `abstained` the number of sentences with no answer. `more` is for JSON."""
    if as_json:
        say(json.dumps(_described(result, interval) | ({"abstained": abstained} if abstained else {}) | more))
        return
    rows = [[name, *_figures(each).values()] for name, each in (*result.types.items(), ("overall", result))]
    say_table(["type", *("F1" if name == "f1" else name for name in _figures(result))], rows)
    if task == "tokens":
        say(f"\nAccuracy: {result.recall:.2f}")
    if interval:
        say(f"\nF1 {result.f1:.2f}, with a 95% interval of {interval[0]:.2f} to {interval[1]:.2f}.")
    if isinstance(result, CoveredScore):
        share = 100 * result.clean_documents / result.documents
        say(f"\nDocuments with nothing left: {result.clean_documents:,} of {result.documents:,} ({share:.2f}%).")
    if abstained:
        say(f"\nSentences with no answer: {abstained:,}.")


def say_standings(standings: Standings, as_json: bool) -> None:
    scores, best = standings.scores, next(iter(standings.scores))
    if as_json:
        outputs = {
            name: _described(each, standings.intervals[name]) | {"abstained": standings.abstained[name]}
            for name, each in scores.items()
        }
        comparisons = [attrs.asdict(each) for each in standings.comparisons]
        say(json.dumps({"best": best, "outputs": outputs, "comparisons": comparisons}))
        return
    behind = [each for each in standings.comparisons if each.against == best]
    gaps = {each.system: f"{each.difference:+.2f} ({each.low:+.2f} to {each.high:+.2f})" for each in behind}
    spreads = {name: f"{low:.2f} to {high:.2f}" for name, (low, high) in standings.intervals.items()}
    say_table(
        ["output", "precision", "recall", "F1", "95% interval", "against the best (paired 95% interval)"],
        ([name, s.precision, s.recall, s.f1, spreads[name], gaps.get(name, "")] for name, s in scores.items()),
    )
    say()
    types = sorted({kind for each in scores.values() for kind, its in each.types.items() if its.gold})
    if types:
        say_table(["F1 by type", *scores], ([kind, *(s.types[kind].f1 for s in scores.values())] for kind in types))
        say()
    if partial := [f"{name} {count:,}" for name, count in standings.abstained.items() if count]:
        say(f"Sentences with no answer: {', '.join(partial)}. Each difference is on the text that both answered.")
    if close := [each.system for each in behind if each.high >= 0]:
        cause = "chance, or come from what has no answer" if partial else "chance"
        say(f"{best} has the highest F1, but its difference from {', '.join(close)} could be {cause}.")
    elif len(behind) == len(scores) - 1:
        say(f"{best} has the highest F1, and its lead is unlikely to be chance.")


def _described(result: Score, interval: tuple[float, float] | None) -> dict[str, Any]:
    types = {name: _figures(each) for name, each in result.types.items()}
    documents = {name: getattr(result, name) for name in ("documents", "clean_documents") if hasattr(result, name)}
    return {**_figures(result), **documents, **({"f1_interval": interval} if interval else {}), "types": types}


def _figures(result: Score) -> dict[str, Any]:
    halves = ("partial",) if isinstance(result, PartialScore) else ()
    names = ("precision", "recall", "f1", "correct", *halves, "predicted", "gold")
    return {name: getattr(result, name) for name in names}
