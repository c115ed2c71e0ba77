"""`voteens run`."""

from pathlib import Path
from typing import Annotated

import typer

from voteens import api
from voteens.cli.options import SchedulerOption
from voteens.cli.progress import progress_bars, show_notice
from voteens.cli.summary import say_summary


def run(
    experiment: Annotated[Path, typer.Argument(metavar="EXPERIMENT", help="The experiment file.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="The run folder. Default: runs/NAME.")
    ] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a key, such as data.root=corpora.")
    ] = None,
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Worker processes. Default: one for each core.")] = None,
    scheduler: SchedulerOption = None,
    cache: Annotated[Path | None, typer.Option(metavar="DIR", help="Where fitted members are kept.")] = None,
) -> None:
    """Train the members, tune the votes, and score them."""
    with progress_bars() as show_progress:
        finished = api.run(
            experiment,
            output,
            overrides=assignments,
            jobs=jobs,
            scheduler=scheduler,
            cache=cache,
            on_notice=show_notice,
            on_progress=show_progress,
        )
    say_summary(finished)
