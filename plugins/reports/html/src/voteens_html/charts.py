"""What each chart shows. matplotlib is slow to import, so `drawing` is imported only once there is a chart to draw."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle

import attrs

from voteens import Results, System
from voteens_html.series import Box, Series
from voteens_html.standings import Standings

COLOURS = (
    *("#1f5fae", "#c2570c", "#16806a", "#9a3fa0", "#b42348", "#7a6a00", "#22a7d6"),
    *("#e0a100", "#5fae3a", "#e267ae", "#5b3a1e", "#7c7ff0", "#0b2b52", "#f08a70"),
)
MEMBER_COLOUR = "#98a2b0"
BASELINE_COLOUR = "#39424e"
MAX_LINES = 7


@attrs.frozen
class Chart:
    svg: str
    key: Sequence[Series] = ()
    """The series to name under it. The key is HTML, which wraps on a narrow screen."""


def front_charts(results: Results) -> list[Chart]:
    """Every system in the plane of recall and precision, and a close-up if the leaders crowd into a corner of it."""
    fronts = _fronts(results)
    if not fronts:
        return []
    from voteens_html import drawing

    def placed(label: str, systems: Sequence[System], colour: str, marker: str) -> Series:
        return Series(label, [(system.tuning.recall, system.tuning.precision) for system in systems], colour, marker)

    systems, colours, best = results.systems, _colours(results), results.best_classifier
    members = [system for system in systems.values() if system.kind == "classifier"]
    baselines = [name for name, system in systems.items() if system.kind == "baseline"]
    series = [placed("members", members, MEMBER_COLOUR, "●")]
    series += [placed(name, [systems[name]], BASELINE_COLOUR, mark) for name, mark in zip(baselines, cycle("□△▽+×◇"))]
    series += [placed(name, [systems[name]], colour, "◆") for name, colour in colours.items() if name not in fronts]
    leaders = [system for name, system in systems.items() if system.kind != "classifier" or name == best]
    leading_points = [(system.tuning.recall, system.tuning.precision) for system in leaders]
    lowest_f1 = min(system.tuning.f1 for system in leaders)
    for name, system in fronts.items():
        points = sorted((point.recall, point.precision) for point in system.front)
        chosen = [(point.recall, point.precision) for point in system.front if point.chosen]
        series.append(Series(f"{name}: front", points, colours[name], "•", line="solid"))
        series.append(Series(f"{name}: chosen", chosen, colours[name], "★"))
        leading_points += [(point.recall, point.precision) for point in system.front if point.f1 >= lowest_f1]
    whole = drawing.View.around([point for each in series for point in each.points])
    close = drawing.View.around(leading_points)
    views = [whole, close] if close.area < whole.area / 3 else [whole]
    return [Chart(drawing.plane(series, view, f"front-{index}"), series) for index, view in enumerate(views)]


def front_boxes(results: Results) -> Chart | None:
    """How recall, precision and F1 spread over the solutions of each front."""
    colours = _colours(results)
    boxes = [
        Box("" if index else title, [getattr(point, title.lower()) for point in system.front], colours[name])
        for title in ("Recall", "Precision", "F1")
        for index, (name, system) in enumerate(_fronts(results).items())
    ]
    if not boxes:
        return None
    from voteens_html import drawing

    key = [Series(name, [], colours[name], "■") for name in _fronts(results)]
    return Chart(drawing.box_plot(boxes, "On the tuning data (%)", "front-boxes"), key)


def convergence_charts(results: Results) -> list[Chart]:
    """One chart, or one for each objective if that would be a tangle."""
    colours = _colours(results)
    by_objective: dict[str, list[Series]] = defaultdict(list)
    for name, system in results.systems.items():
        for index, objective in enumerate(system.objectives if len(system.history) > 1 else ()):
            label = f"{name}: {objective.replace('f1', 'accuracy' if results.task == 'tokens' else 'F1')}"
            points = [(step.evaluations, step.best[index]) for step in system.history]
            by_objective[objective].append(Series(label, points, colours[name], line="dashed" if index else "solid"))
    together = [series for group in by_objective.values() for series in group]
    if not together:
        return []
    from voteens_html import drawing

    groups = [together] if len(together) <= MAX_LINES else by_objective.values()
    return [Chart(drawing.progress(group, f"convergence-{index}"), group) for index, group in enumerate(groups)]


def repeat_boxes(standings: Standings) -> Chart | None:
    """The votes' spread over the repeats, beside the best classifier, which is trained once."""
    results = standings.results
    colours = _colours(results)
    boxes = [
        Box(name, repeats.f1, colours.get(name, BASELINE_COLOUR))
        for name in standings.repeated
        if (repeats := results.systems[name].repeats)
    ]
    best = standings.repeat_basis.score(results.systems[results.best_classifier])
    if not (boxes and best):
        return None
    from voteens_html import drawing

    boxes.append(Box(results.best_classifier, [best.f1], BASELINE_COLOUR))
    return Chart(drawing.box_plot(boxes, f"{standings.repeat_basis.title} {standings.measure} (%)", "repeats"))


def _fronts(results: Results) -> dict[str, System]:
    # Where every token has one label, recall equals precision and there is no trade to show.
    if results.task == "tokens":
        return {}
    return {name: system for name, system in results.systems.items() if len(system.objectives) > 1 and system.front}


def _colours(results: Results) -> dict[str, str]:
    """An ensemble has one colour in every chart."""
    ensembles = [name for name, system in results.systems.items() if system.kind == "ensemble"]
    return dict(zip(ensembles, cycle(COLOURS)))
