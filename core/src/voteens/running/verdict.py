"""What won, by how much and how sure that is, in plain words."""

from collections.abc import Iterator

from voteens.corpus.scoring import Score
from voteens.corpus.significance import Comparison
from voteens.interfaces.results import Results

_DATA = {"test": "on the test set", "cross_validated": "in cross-validation", "tuning": "on the tuning data"}
_MOST_NAMED = 5


def verdict(results: Results, leader: str, *, asked_for: bool) -> tuple[str, ...]:
    """`leader` has the highest score on the tuning data. `asked_for` says that the user chose the selected system."""
    return (*_sentences(results, leader, asked_for), *_abstentions(results))


def _abstentions(results: Results) -> Iterator[str]:
    names = dict.fromkeys([results.selected, results.best_classifier, *results.systems])
    if silent := [f"{name} {count:,}" for name in names if (count := results.systems[name].abstained)]:
        listed = ", ".join(silent[:_MOST_NAMED]) + (" and more" if len(silent) > _MOST_NAMED else "")
        yield (
            f"Sentences with no answer {_DATA[results.judged_on]}: {listed}. "
            "A score is on those that the system answered, and a comparison on those that both answered."
        )


def _sentences(results: Results, leader: str, asked_for: bool) -> Iterator[str]:
    selected, measure = results.selected, "accuracy" if results.task == "tokens" else "F1"
    measure = f"nested {measure}" if results.match == "nested" else measure
    judged: Score = getattr(results.systems[selected], results.judged_on)
    figure = f"{judged.f1:.2f} {measure} {_DATA[results.judged_on]}"
    if results.systems[selected].abstained and not judged.gold:
        yield f"{selected} is selected, and has no score: it gave no answer {_DATA[results.judged_on]}."
        return
    if len(results.systems) == 1:
        yield f"{selected}, the only system, scores {figure}." if judged.gold else f"{selected} has not been scored."
        return
    if asked_for:
        yield f"{selected} is selected, as tuning.select asks, and scores {figure}."
    elif selected != results.best_classifier:
        yield f"The vote {selected} is selected, and scores {figure}."
        if selected != leader:
            lead = f"{leader} did as well or better {_DATA[results.selected_by]}, but not by enough to rule out luck"
            yield f"{lead}, and {selected} is the better choice on most corpora."
    elif any(system.kind != "classifier" for system in results.systems.values()):
        yield f"No vote beat the best classifier {_DATA[results.selected_by]}, so {selected} is selected: {figure}."
    else:
        yield f"The best classifier, {selected}, is selected, and scores {figure}."
    for comparison in results.comparisons:
        yield _compared(comparison, results)
    if results.selected_by == "tuning" and results.systems[selected].kind != "classifier":
        remedy = "which flatters them. For a fair comparison, set tuning.cross_validate = true"
        if results.judged_on == "tuning":
            yield f"These figures come from the data that the votes were tuned on, {remedy}."
        elif not asked_for:
            yield f"The choice rests on the data that the votes were tuned on, {remedy}."
    unit = "tokens' labels" if results.task == "tokens" else "entities"
    yield f"At least one member found {results.oracle_recall:.1f}% of the {unit} (the oracle's recall)."


def _compared(comparison: Comparison, results: Results) -> str:
    is_best = comparison.against == results.best_classifier
    rival = f"the best classifier, {comparison.against}" if is_best else "the majority vote"
    if comparison.low > 0:
        meaning = "this is an in-sample gain" if results.judged_on == "tuning" else "the gain is unlikely to be chance"
    elif comparison.high < 0:
        meaning = "the loss is unlikely to be chance"
    else:
        meaning = "the difference could be chance"
    side = "above" if comparison.difference >= 0 else "below"
    interval = f"95% interval {comparison.low:+.2f} to {comparison.high:+.2f}"
    return f"It is {abs(comparison.difference):.2f} points {side} {rival} ({interval}): {meaning}."
