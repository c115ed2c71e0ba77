"""`voteens convert`."""

from pathlib import Path
from typing import Annotated

import typer

from voteens.cli import options
from voteens.cli.destination import Destination
from voteens.cli.streams import OutputOption
from voteens.cli.terminal import warn
from voteens.formats.outputs import read_text
from voteens.formats.reading import Reader
from voteens.interfaces.source import DEFAULT_OPTIONS, ENTITY_SCHEMES, ReadOptions
from voteens.plugins.reading_options import choice
from voteens.plugins.registry import Registry


def convert(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Files, folders or globs; - is standard input.")
    ],
    to: Annotated[str, typer.Option("--to", metavar="NAME", help="A format, such as jsonl, conll or spans.")] = "jsonl",
    to_scheme: Annotated[
        str, typer.Option("--to-scheme", metavar="|".join(ENTITY_SCHEMES), help="The scheme of the labels written.")
    ] = "bio",
    output: OutputOption = None,
    text: options.TextOption = None,
    reading: ReadOptions = DEFAULT_OPTIONS,
) -> None:
    """Write a corpus in another format or label scheme, as UTF-8."""
    written_scheme = choice("--to-scheme", to_scheme, ENTITY_SCHEMES)
    registry = Registry.discover()
    destination = Destination.open(to, output, registry, task=reading.task, scheme=written_scheme)
    _, reading = read_text(text, reading, registry)
    reader = Reader(reading, registry)
    documents = list(reader.documents(files))
    warn(reader.notices())
    destination.write(documents)
