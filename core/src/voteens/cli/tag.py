"""`voteens tag`."""

from pathlib import Path
from typing import Annotated

import typer

from voteens.cli import options
from voteens.cli.streams import ConfidenceOption, OutputOption, input_lines, write_stream
from voteens.cli.terminal import warn
from voteens.formats.untagged import LINE_KINDS, Untagged
from voteens.formats.writing import write_sentences
from voteens.models.lines import split_at_spaces


def tag(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model.voteens file, or its run folder.")],
    file: Annotated[Path, typer.Argument(metavar="[FILE]", help="Default: standard input.")] = Path("-"),
    source: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="text|tokens|FORMAT",
            help="Raw text, a sentence to a line, or a format. Default: what the input looks like.",
        ),
    ] = None,
    to: Annotated[str, typer.Option("--to", metavar="NAME", help="jsonl, conll, ssf, conllu or csv.")] = "jsonl",
    min_confidence: ConfidenceOption = 0.0,
    output: OutputOption = None,
    columns: options.ColumnsOption = None,
    encoding: options.EncodingOption = "utf-8",
) -> None:
    """Find the entities in new text."""
    from voteens.models.engine import BATCH_TOKENS, Engine

    engine = Engine.load(model)
    engine.registry.find("format", to.lower())
    with input_lines(file, encoding) as (name, lines, is_typed):
        batch = 1 if is_typed else BATCH_TOKENS
        reading = options.read_options(None, None, columns, encoding, False, engine.task)
        given = Untagged.open(name, lines, source, reading, engine.registry, is_typed=is_typed)
        if given.kind in LINE_KINDS:
            splitter = split_at_spaces if given.kind == "tokens" else None
            sentences = engine.tag_lines(given.lines, min_confidence, batch, splitter)
        else:
            sentences = engine.tag(given.sentences(), min_confidence, batch)
        write_stream(write_sentences(sentences, to.lower(), engine.registry, task=engine.task), output)
    warn(given.notices())
