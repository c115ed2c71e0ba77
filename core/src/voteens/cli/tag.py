"""`voteens tag`."""

import sys
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import attrs
import typer

from voteens.cli.destination import Destination
from voteens.cli.streams import ConfidenceOption, OutputOption
from voteens.cli.terminal import warn
from voteens.formats.reading import Reader
from voteens.interfaces.source import ReadOptions

_UNLABELLED = ReadOptions(needs_labels=False)


def tag(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model.voteens file, or its run folder.")],
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Files, folders or globs. Default: standard input.")
    ] = None,
    to: Annotated[
        str | None, typer.Option("--to", metavar="NAME", help="Any format. Default: spans for documents, else jsonl.")
    ] = None,
    min_confidence: ConfidenceOption = 0.0,
    output: OutputOption = None,
    reading: ReadOptions = _UNLABELLED,
) -> None:
    """Find the entities in new text."""
    from voteens.models.engine import Engine

    engine, files = Engine.load(model), files or [Path("-")]
    destination = Destination.open(to or "jsonl", output, engine.registry, task=engine.task)
    reader = Reader(attrs.evolve(reading, task=engine.task), engine.registry)
    is_typed = Path("-") in files and sys.stdin.isatty()
    batches = engine.tag(reader.documents(files), min_confidence, batch_tokens=1 if is_typed else None)
    first = list(islice(batches, 1))
    if first and not (to or first[0].is_by_sentence):
        destination = Destination.open("spans", output, engine.registry, task=engine.task)
    views = (
        each.sentences() if each.is_by_sentence and not destination.takes_documents else each.documents()
        for each in chain(first, batches)
    )
    try:
        destination.write_answers(chain.from_iterable(views))
    finally:
        warn(reader.notices())
