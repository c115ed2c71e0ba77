"""The study's page: one file, with no script and nothing to fetch."""

import io
from collections.abc import Iterator, Sequence
from importlib.resources import files
from statistics import fmean

import attrs
import jinja2
import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from voteens_study.estimates import mean_f1
from voteens_study.outcomes import Outcome, Scored
from voteens_study.tables import Groups, Table, grouped, searches_of

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "voteens",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e6e9ee",
    "axes.formatter.useoffset": False,
}
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_LINES = ("solid", "dashed", "dotted")


@attrs.frozen
class _Chart:
    title: str
    svg: str
    legend: dict[str, tuple[str, str]]
    """The colour and the kind of line of each name."""
    note: str


def render_page(outcomes: Sequence[Outcome], tables: Sequence[Table]) -> str:
    groups = grouped(outcomes)
    with matplotlib.style.context(["default", _STYLE]):
        charts = [_learning_curve(groups), *_search_curves(groups)]
    template = files("voteens_study").joinpath("page.html").read_text(encoding="utf-8")
    return jinja2.Environment(autoescape=True).from_string(template).render(charts=charts, tables=tables)


def _learning_curve(groups: Groups) -> _Chart:
    legend, axes = _legend([variant for variant, _ in groups]), _axes("Training sentences", "Test F1")
    for place, (variant, (colour, line)) in enumerate(legend.items()):
        by_size = [runs for (name, _), runs in groups.items() if name == variant]
        estimates = [mean_f1([run.score for run in runs]) for runs in by_size]
        mean, low, high = np.array([(each.mean, each.low, each.high) for each in estimates]).T
        sentences = np.array([fmean(run.train_sentences for run in runs) for runs in by_size])
        # Variants stand a little apart, or their intervals would hide one another.
        sentences += 0.006 * sentences.max() * (place - (len(legend) - 1) / 2)
        axes.errorbar(sentences, mean, [mean - low, high - mean], color=colour, linestyle=line, marker="o", capsize=3)
    axes.set_xlim(0, 1.05 * axes.get_xlim()[1])
    note = "The selected system's mean F1, with its 95% interval. There is a point for each of --sizes."
    return _Chart("Learning curve", _svg(axes), legend, note)


def _search_curves(groups: Groups) -> Iterator[_Chart]:
    """A chart for each objective, at the largest size."""
    largest = max(size for _, size in groups)
    searches = {
        f"{variant}: {name}": scores
        for (variant, size), runs in groups.items()
        for name, scores in searches_of(runs).items()
        if size == largest and all(each.history for each in scores)
    }
    styles = _legend(list(searches))
    for objective, shown in (("f1", "F1"), ("recall", "recall"), ("precision", "precision")):
        if legend := {name: style for name, style in styles.items() if objective in searches[name][0].objectives}:
            axes = _axes("Evaluations", f"Best tuning {shown}")
            for name, (colour, line) in legend.items():
                counts, best = _mean_history(searches[name], objective)
                axes.step(counts, best, where="post", color=colour, linestyle=line, marker="o", markevery=[-1])
            note = f"The best so far on the tuning data, as a mean over the seeds, at size {largest:g}."
            yield _Chart(f"Searches for {shown}", _svg(axes), legend, note)


def _mean_history(scores: Sequence[Scored], objective: str) -> tuple[list[int], list[float]]:
    column, first = scores[0].objectives.index(objective), max(each.history[0][0] for each in scores)
    counts = sorted({count for each in scores for count, _ in each.history if count >= first})

    def best_after(score: Scored, spent: int) -> float:
        return max(best[column] for count, best in score.history if count <= spent)

    return counts, [fmean(best_after(each, count) for each in scores) for count in counts]


def _legend(names: Sequence[str]) -> dict[str, tuple[str, str]]:
    return {
        name: (_COLOURS[place % len(_COLOURS)], _LINES[place // len(_COLOURS) % len(_LINES)])
        for place, name in enumerate(dict.fromkeys(names))
    }


def _axes(across: str, up: str) -> Axes:
    return Figure(figsize=(5.6, 3.6), layout="constrained").add_subplot(xlabel=across, ylabel=up)


def _svg(axes: Axes) -> str:
    drawn, figure = io.StringIO(), axes.get_figure()
    assert isinstance(figure, Figure)
    figure.savefig(drawn, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return drawn.getvalue()[drawn.getvalue().index("<svg") :]
