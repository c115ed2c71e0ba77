"""`voteens vote`."""

from pathlib import Path
from typing import Annotated

import attrs
import typer

from voteens.base.names import match_files
from voteens.cli import options
from voteens.cli.destination import Destination
from voteens.cli.streams import ConfidenceOption, OutputOption
from voteens.cli.terminal import tell, warn
from voteens.formats.outputs import read_outputs, read_text, split_name


def vote(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model.voteens file, or its run folder.")],
    predictions: Annotated[
        list[str],
        typer.Argument(metavar="[NAME=]OUTPUT...", help="Each tagger's new output, named or ordered as when tuning."),
    ],
    to: Annotated[
        str | None, typer.Option("--to", metavar="NAME", help="Any format. Default: spans for offsets, else conll.")
    ] = None,
    text: options.TextOption = None,
    align: options.AlignOption = "characters",
    min_confidence: ConfidenceOption = 0.0,
    output: OutputOption = None,
    format: options.FormatOption = None,
    scheme: options.SchemeOption = None,
    columns: options.ColumnsOption = None,
    label_names: options.LabelNamesOption = None,
    encoding: options.EncodingOption = "utf-8",
    strict: options.StrictOption = False,
) -> None:
    """Apply a learned vote to new outputs of the same taggers."""
    from voteens.models.engine import Engine

    engine = Engine.load(model)
    registry = engine.registry
    reading = options.read_options(format, scheme, columns, encoding, strict, engine.task, label_names)
    destination = Destination.open(to, output, registry, task=engine.task) if to else None
    files = match_files(engine.contents.inputs, [split_name(each) for each in predictions])
    if renamed := [f"{path} as {name}" for name, path in files.items() if path.stem != name]:
        tell(f"Reading {', '.join(renamed)}.")
    given = read_text(text, reading, registry, engine.splitter) if text else None
    reading = attrs.evolve(reading, texts=given.documents()) if given else reading
    outputs = read_outputs(files, reading, registry, split=engine.splitter)
    voted = engine.vote(outputs, options.alignment(align), min_confidence, given)
    warn(voted.notices)
    usual = "spans" if voted.raw else "conll"
    destination = destination or Destination.open(usual, output, registry, task=engine.task)
    if voted.has_offsets_alone:
        destination.write_documents(voted.documents())
    else:
        destination.write_corpus(voted)
