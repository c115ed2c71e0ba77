"""Heat maps. They are tables, so that names in any script are set by the browser and can be searched for."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean

import attrs

from voteens_html.standings import Standings

SHADES = 9
MAX_ROWS = 80
MAX_COLUMNS = 60


@attrs.frozen
class Cell:
    text: str
    shade: int
    """From -SHADES to SHADES."""


@attrs.frozen
class HeatMap:
    columns: Sequence[str]
    rows: Mapping[str, Sequence[Cell | None]]
    low: str
    high: str
    """What the two ends of the scale stand for."""
    is_cut: bool


@attrs.frozen
class Pair:
    first: str
    second: str
    agreement: float


@attrs.frozen
class Agreement:
    heat_map: HeatMap
    mean: float
    closest: Pair
    farthest: Pair


def type_map(standings: Standings) -> HeatMap | None:
    """Each system's F1 on each type."""
    scores = {name: score for name in standings.names if (score := standings.score(name))}
    if len(scores) < 2:
        return None
    f1s = {name: {kind: of_type.f1 for kind, of_type in score.types.items()} for name, score in scores.items()}
    return _heat_map(f1s, standings.types, floor=0, ceiling=100, digits=0)


def weight_maps(standings: Standings) -> dict[str, HeatMap]:
    """A heat map of the weights of each tuned vote, and of the selected vote, which comes first."""
    results = standings.results
    maps = {}
    for name in dict.fromkeys([results.selected, *standings.votes]):
        system = results.systems[name]
        sizes = [abs(weight) for row in system.weights.values() for weight in row.values()]
        if sizes and (system.kind == "ensemble" or name == results.selected):
            classes = list(dict.fromkeys(label for row in system.weights.values() for label in row))
            weights = {member: system.weights[member] for member in standings.members if member in system.weights}
            maps[name] = _heat_map(weights, classes, floor=0, ceiling=max(sizes), digits=2 if max(sizes) < 10 else 0)
    return maps


def agreement_map(standings: Standings) -> Agreement | None:
    agreement = standings.results.agreement
    members = list(agreement)
    pairs = [
        Pair(one, other, agreement[one][other]) for one, other in combinations(members, 2) if other in agreement[one]
    ]
    if not pairs:
        return None
    farthest, closest = (extreme(pairs, key=lambda pair: pair.agreement) for extreme in (min, max))
    shown = members[:MAX_COLUMNS]
    others = {member: {other: f1 for other, f1 in agreement[member].items() if other != member} for member in shown}
    heat_map = _heat_map(others, members, floor=farthest.agreement // 10 * 10, ceiling=100, digits=0)
    return Agreement(heat_map, fmean(pair.agreement for pair in pairs), closest, farthest)


def percentage_map(values: Mapping[str, Mapping[str, float]], columns: Sequence[str] = ()) -> HeatMap:
    columns = columns or list(dict.fromkeys(column for row in values.values() for column in row))
    return _heat_map(values, columns, floor=0, ceiling=100, digits=0)


def _heat_map(
    values: Mapping[str, Mapping[str, float]], columns: Sequence[str], *, floor: float, ceiling: float, digits: int
) -> HeatMap:
    """`floor` is left blank and `ceiling` is darkest. Values below `floor` take a second hue."""

    def written(value: float) -> str:
        return f"{value:z.{digits}f}".replace("-", "−")

    def cell(value: float) -> Cell:
        return Cell(written(value), round(SHADES * (value - floor) / ((ceiling - floor) or 1)))

    shown = columns[:MAX_COLUMNS]
    rows = {
        name: [cell(row[column]) if column in row else None for column in shown]
        for name, row in list(values.items())[:MAX_ROWS]
    }
    return HeatMap(shown, rows, written(floor), written(ceiling), len(values) > MAX_ROWS or len(columns) > MAX_COLUMNS)
