"""`voteens combine`."""

from pathlib import Path
from typing import Annotated

import typer

from voteens import api
from voteens.cli import options
from voteens.cli.progress import progress_bars, show_notice
from voteens.cli.summary import say_summary
from voteens.interfaces.source import DEFAULT_OPTIONS, ReadOptions


def combine(
    predictions: Annotated[list[str], typer.Argument(metavar="[NAME=]OUTPUT...", help="Output files, or one export.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The run folder.")],
    gold: Annotated[
        Path | None,
        typer.Option("--gold", metavar="FILE", help="The right labels for the text, or for a part of it."),
    ] = None,
    renames: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="[NAME:]FROM=TO", help="Rename a type, in place of learning it. O drops it."),
    ] = None,
    text: options.TextOption = None,
    nested: Annotated[bool, typer.Option("--nested", help="Keep and score inner entities too.")] = False,
    narrow: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="An output that knows only some entities, such as a rule.")
    ] = None,
    general: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="An output that looks for all entities, such as a person.")
    ] = None,
    align: options.AlignOption = "characters",
    optimizer: Annotated[str, typer.Option(metavar="NAME", help="The optimizer of the span vote.")] = "lbfgs",
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Decides the folds of the cross-validation.")] = 0,
    reading: ReadOptions = DEFAULT_OPTIONS,
) -> None:
    """Learn a vote over other taggers' outputs."""
    with progress_bars() as show_progress:
        finished = api.combine(
            gold,
            predictions,
            output,
            align=options.alignment(align),
            options=reading,
            optimizer=optimizer,
            seed=seed,
            map=renames or (),
            text=text,
            nested=nested,
            narrow=narrow or (),
            general=general or (),
            on_notice=show_notice,
            on_progress=show_progress,
        )
    say_summary(finished)
