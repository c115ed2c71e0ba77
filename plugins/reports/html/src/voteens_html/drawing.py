"""Charts as SVG to set inline. Text stays text, so the browser sets it in a font that has the script."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import attrs
import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from voteens_html.series import Box, Point, Series

WIDTH, HEIGHT = 5.0, 3.6
MAX_LABEL_CHARACTERS = 20

_STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 10.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#b9c1cc",
    "axes.labelcolor": "#556070",
    "axes.formatter.useoffset": False,
    "xtick.color": "#556070",
    "ytick.color": "#556070",
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "grid.color": "#e6e9ee",
}
_HOLLOW = {"markerfacecolor": "none", "markersize": 7}
_MARKERS: dict[str, dict[str, Any]] = {
    "●": {"marker": "o", "markersize": 5, "alpha": 0.8},
    "•": {"marker": "o", "markersize": 3},
    "◆": {"marker": "D", "markersize": 6},
    "★": {"marker": "*", "markersize": 16, "markeredgecolor": "white", "zorder": 3},
    "□": {"marker": "s", **_HOLLOW},
    "△": {"marker": "^", **_HOLLOW},
    "▽": {"marker": "v", **_HOLLOW},
    "◇": {"marker": "d", **_HOLLOW},
    "+": {"marker": "+", "markersize": 8},
    "×": {"marker": "x", "markersize": 6},
}


@attrs.frozen
class View:
    """The ranges of recall and precision on show."""

    recall: tuple[float, float]
    precision: tuple[float, float]

    @classmethod
    def around(cls, points: Sequence[Point]) -> Self:
        def padded(values: Sequence[float]) -> tuple[float, float]:
            margin = max(0.08 * (max(values) - min(values)), 0.5)
            return min(values) - margin, max(values) + margin

        return cls(*map(padded, zip(*points, strict=True)))

    @property
    def area(self) -> float:
        return (self.recall[1] - self.recall[0]) * (self.precision[1] - self.precision[0])


def plane(series: Sequence[Series], view: View, name: str) -> str:
    """Precision against recall, over curves of equal F1."""
    with _axes(name) as axes:
        axes.set(xlim=view.recall, ylim=view.precision, xlabel="Recall (%)", ylabel="Precision (%)")
        _equal_f1_curves(axes, view)
        for each in series:
            points = np.reshape(each.points, (-1, 2))
            axes.plot(*points.T, color=each.colour, linestyle=each.line, linewidth=1, **_MARKERS[each.marker])
        return _svg(axes)


def progress(series: Sequence[Series], name: str) -> str:
    """Each objective's best value against the evaluations spent."""
    with _axes(name) as axes:
        for each in series:
            axes.step(*np.transpose(each.points), where="post", color=each.colour, linestyle=each.line)
        lengths = [each.points[-1][0] for each in series]
        if max(lengths) > 10 * min(lengths):
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator())
            axes.xaxis.set_minor_locator(NullLocator())
        else:
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.set(xlabel="Evaluations", ylabel="Best so far (%)")
        axes.grid(axis="y")
        return _svg(axes)


def box_plot(boxes: Sequence[Box], measure: str, name: str) -> str:
    """One horizontal box a row, with whiskers that reach the extremes."""
    labels = [_shortened(box.label) for box in boxes]
    height = max(HEIGHT, 0.6 + 0.3 * len(boxes))
    with _axes(name, height, left=0.25 + 0.095 * max(map(len, labels))) as axes:
        for row, box in enumerate(boxes):
            least, lower, median, upper, most = np.percentile(box.values, [0, 25, 50, 75, 100])
            axes.plot([least, lower, np.nan, upper, most], [row] * 5, color=box.colour, linewidth=1)
            axes.barh(row, upper - lower, 0.45, lower, color=f"{box.colour}30", edgecolor=box.colour, zorder=2)
            axes.plot([median] * 2, [row - 0.21, row + 0.21], color=box.colour, linewidth=2.2)
        axes.use_sticky_edges = False
        axes.set_yticks(range(len(boxes)), labels)
        axes.set(ylim=(len(boxes) - 0.5, -0.5), xlabel=measure)
        axes.grid(axis="x")
        return _svg(axes)


def _equal_f1_curves(axes: Axes, view: View) -> None:
    recall, precision = (np.linspace(max(low, 0.01), high, 40) for low, high in (view.recall, view.precision))
    worst, best = (2 * recall[end] * precision[end] / (recall[end] + precision[end]) for end in (0, -1))
    for f1 in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(worst, best):
        if worst < f1 < min(best, 100):
            # Each curve runs from the left or top edge to the bottom or right one, where it is named.
            start = max(recall[0], f1 * precision[-1] / (2 * precision[-1] - f1))
            end = min(recall[-1], f1 * precision[0] / (2 * precision[0] - f1)) if 2 * precision[0] > f1 else recall[-1]
            along = np.linspace(start, end, 30)
            curve = f1 * along / (2 * along - f1)
            axes.plot(along, curve, color="#d5dae2", linewidth=0.8, zorder=1)
            axes.text(along[-2], curve[-2], f"{f1:g}", color="#7d8794", size=8.5, ha="left", va="bottom")


@contextmanager
def _axes(name: str, height: float = HEIGHT, left: float = 0.7) -> Iterator[Axes]:
    """Margins are set by hand, in inches, because a layout engine doubles the time that a chart takes."""
    # "default" sets aside the user's matplotlibrc. The salt makes ids repeatable, and distinct between charts.
    with matplotlib.style.context(["default", _STYLE, {"svg.hashsalt": name}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        box = left / WIDTH, 0.52 / height, 1 - (left + 0.25) / WIDTH, 1 - 0.62 / height
        axes = Figure(figsize=(WIDTH, height)).add_axes(box)
        axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
        yield axes


def _svg(axes: Axes) -> str:
    """The figure without what a page has no use for: prologue, namespaces, groups' ids and font names."""
    figure, file = axes.figure, io.StringIO()
    assert isinstance(figure, Figure)
    figure.savefig(file, format="svg", transparent=True, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    width, height = figure.get_size_inches() * 72
    body = re.sub(r"(?s)^.*?</defs>", "", file.getvalue(), count=1)
    body = re.sub(r'(?<=<g) id="[^"]*"|font-family: \'DejaVu Sans\'[^;"]*;? ?|(?<=\n) +', "", body)
    return f'<svg viewBox="0 0 {width:g} {height:g}" role="img">{body}'


def _shortened(label: str) -> str:
    return label if len(label) <= MAX_LABEL_CHARACTERS else f"{label[:10]}…{label[-9:]}"
