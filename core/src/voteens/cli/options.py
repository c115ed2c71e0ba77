"""Options that several commands have."""

from pathlib import Path
from typing import Annotated, cast, get_args

import typer

from voteens.corpus.alignment import Alignment
from voteens.plugins.reading_options import choice

TextOption = Annotated[
    Path | None,
    typer.Option("--text", metavar="FILE", help="What was tagged, for an output without it: lines, or documents."),
]
SchedulerOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to work on.")]
AlignOption = Annotated[
    str,
    typer.Option(
        "--align",
        metavar="characters|tokens|position",
        help="characters accepts any tokens; tokens demands the same ones; position only equal sentence lengths.",
    ),
]


def alignment(name: str) -> Alignment:
    return cast(Alignment, choice("--align", name, get_args(Alignment)))
