"""`voteens vote`."""

from pathlib import Path
from typing import Annotated

import attrs
import typer

from voteens.base.names import match_files
from voteens.cli import options
from voteens.cli.streams import ConfidenceOption, OutputOption, write_stream
from voteens.cli.terminal import tell, warn
from voteens.formats.outputs import split_name
from voteens.formats.reading import read_corpus
from voteens.formats.writing import write_sentences


def vote(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model.voteens file, or its run folder.")],
    predictions: Annotated[
        list[Path],
        typer.Argument(metavar="PREDICTION...", help="Each tagger's new output, named or ordered as when tuning."),
    ],
    to: Annotated[str, typer.Option("--to", metavar="NAME", help="conll, jsonl, ssf, conllu or csv.")] = "conll",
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
    reading = attrs.evolve(
        options.read_options(format, scheme, columns, encoding, strict, engine.task, label_names), side="predicted"
    )
    files = match_files(engine.contents.inputs, [split_name(each) for each in predictions])
    if renamed := [f"{path} as {name}" for name, path in files.items() if path.stem != name]:
        tell(f"Reading {', '.join(renamed)}.")
    outputs = {name: read_corpus(path, reading, engine.registry) for name, path in files.items()}
    sentences, notices = engine.vote(outputs, options.alignment(align), min_confidence)
    warn(notices)
    write_stream(write_sentences(sentences, to.lower(), engine.registry, task=engine.task), output)
