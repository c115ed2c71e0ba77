"""Options that several commands have."""

from pathlib import Path
from typing import Annotated, cast, get_args

import typer

from voteens.corpus.alignment import Alignment
from voteens.corpus.scoring import Match
from voteens.plugins.reading_options import choice

TextOption = Annotated[
    Path | None,
    typer.Option("--text", metavar="FILE", help="What was tagged, for an output without it: lines, or documents."),
]
SchedulerOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to work on.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
MatchOption = Annotated[
    str,
    typer.Option(
        "--match",
        metavar="|".join(get_args(Match)),
        help="maximal compares outermost entities, and nested all of them; lexical and lexical-inner compare "
        "their tokens. partial ignores types and gives half credit for an overlap; type accepts any overlap of the "
        "right type; boundaries ignores types; covered asks that every letter be inside some entity.",
    ),
]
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


def match(name: str) -> Match:
    return cast(Match, choice("--match", name, get_args(Match)))
