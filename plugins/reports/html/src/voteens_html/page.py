"""The page: each section's values, poured into the templates."""

import re

import jinja2
from markupsafe import Markup

from voteens import Results, Run
from voteens_html.charts import convergence_charts, front_boxes, front_charts, repeat_boxes
from voteens_html.doubts import doubtful_labels
from voteens_html.error_analysis import analyse_errors
from voteens_html.heat_maps import agreement_map, percentage_map, type_map, weight_maps
from voteens_html.operating_points import trades
from voteens_html.paths import without_folders
from voteens_html.settings import describe_systems, flatten
from voteens_html.standings import Standings

# Controls, lone surrogates and direction overrides, which would vanish, break the encoding or reorder the page.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def render_page(run: Run) -> str:
    page = _unchecked_page(run.results) if run.results.judged_on == "nothing" else _scored_page(run)
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", without_folders(page, run))


def _unchecked_page(results: Results) -> str:
    trust = {
        member: {kind: 100 * share for kind, share in row.items()}
        for member, row in results.systems[results.selected].weights.items()
    }
    maps = {"trust": percentage_map(trust), "agreement": percentage_map(results.agreement, list(results.agreement))}
    return _environment().get_template("unchecked.html").render(results=results, **maps)


def _scored_page(run: Run) -> str:
    results = run.results
    standings = Standings.of(results)
    template = _environment().get_template("report.html")
    return template.render(
        results=results,
        standings=standings,
        descriptions=describe_systems(results.systems),
        type_map=type_map(standings),
        errors=analyse_errors(run),
        doubts=doubtful_labels(run),
        trades=trades(results),
        weight_maps=weight_maps(standings),
        agreement=agreement_map(standings),
        fronts=front_charts(results),
        front_boxes=front_boxes(results),
        convergence=convergence_charts(results),
        repeat_boxes=repeat_boxes(standings),
        settings=flatten(results.experiment),
    )


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("voteens_html"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # Each template is rendered once, so optimising it costs more than it saves.
    )
    environment.filters |= {
        "score": "{:.2f}".format,
        "thousands": "{:,}".format,
        "signed": lambda number: f"{number:+z.2f}".replace("-", "−"),
        "p_value": lambda p: "< 0.001" if p < 0.001 else f"{p:.3f}",
        # Keeps a right-to-left name from dragging its neighbours with it.
        "name": Markup("<bdi>{}</bdi>").format,
    }
    return environment
