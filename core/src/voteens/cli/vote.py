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
from voteens.interfaces.source import DEFAULT_OPTIONS, ReadOptions
from voteens.interfaces.target import Target


def vote(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model.voteens file, or its run folder.")],
    predictions: Annotated[
        list[str],
        typer.Argument(metavar="[NAME=]OUTPUT...", help="Each tagger's new output, named or ordered as when tuning."),
    ],
    to: Annotated[
        str | None,
        typer.Option("--to", metavar="NAME", help="The output's format. Default: spans, jsonl or conll, by the input."),
    ] = None,
    text: options.TextOption = None,
    align: options.AlignOption = "characters",
    min_confidence: ConfidenceOption = 0.0,
    output: OutputOption = None,
    reading: ReadOptions = DEFAULT_OPTIONS,
    *,
    target: Target,
) -> None:
    """Apply a learned vote to new outputs of the same taggers."""
    from voteens.models.engine import Engine
    from voteens.models.outside_votes import vote_over

    engine = Engine.load(model)
    if point := engine.operating_point(**target):
        tell(str(point))
    registry = engine.registry
    reading = attrs.evolve(reading, task=engine.task)
    destination = Destination.open(to, output, registry, task=engine.task) if to else None
    files = match_files(engine.contents.inputs, [split_name(each) for each in predictions])
    if renamed := [f"{path} as {name}" for name, path in files.items() if path.stem != name]:
        tell(f"Reading {', '.join(renamed)}.")
    given, reading = read_text(text, reading, registry, engine.splitter)
    outputs = read_outputs(files, reading, registry, split=engine.splitter)
    voted, silence = vote_over(engine, outputs, options.alignment(align), min_confidence, point, given)
    warn(voted.notices)
    usual = "spans" if voted.raw else "jsonl" if voted.records or engine.contents.system.nesting else "conll"
    destination = destination or Destination.open(usual, output, registry, task=engine.task)
    answers = silence.all_marked(voted.documents()) if voted.raw else silence.all_marked(voted.sentences())
    destination.write([destination.noted(each, engine.contents.inputs) for each in answers])
