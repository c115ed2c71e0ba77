"""`voteens tag`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from voteens.base.errors import VoteensError
from voteens.cli import options
from voteens.cli.streams import ConfidenceOption, OutputOption, input_lines, write_stream
from voteens.formats.untagged import stream_sentences
from voteens.formats.writing import write_sentences
from voteens.models.lines import split_at_spaces

_LABELLED_ROW = re.compile(r"\S+([\t ]\S+){0,3}[\t ](O|[BI]-\w[\w-]*)\s*|-DOCSTART-.*\s*")


def tag(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model.voteens file, or its run folder.")],
    file: Annotated[Path, typer.Argument(metavar="[FILE]", help="Default: standard input.")] = Path("-"),
    source: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="text|tokens|conll", help="Raw text (the default), a sentence to a line, or columns."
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

    kind = options.choice("--from", source or "text", ("text", "tokens", "conll"))
    engine = Engine.load(model)
    engine.registry.find("format", to.lower())
    with input_lines(file, encoding) as (name, lines, is_typed):
        batch = 1 if is_typed else BATCH_TOKENS
        if kind == "conll":
            reading = options.read_options(kind, None, columns, encoding, False, engine.task)
            sentences = engine.tag(stream_sentences(lines, name, reading, engine.registry), min_confidence, batch)
        else:
            lines = lines if source else _refusing_columns(name, lines)
            sentences = engine.tag_lines(lines, min_confidence, batch, split_at_spaces if kind == "tokens" else None)
        write_stream(write_sentences(sentences, to.lower(), engine.registry, task=engine.task), output)


def _refusing_columns(name: str, lines: Iterable[str]) -> Iterator[str]:
    """Read as raw text, a column file would have its labels tagged as words."""
    for number, line in enumerate(lines, start=1):
        if number <= 3 and ("\t" in line or line.count(" ") == 1) and _LABELLED_ROW.fullmatch(line):
            raise VoteensError(f"{name}:{number}: this looks like a column file. Say --from conll, or --from text.")
        yield line
