"""`voteens tag`."""

from pathlib import Path
from typing import Annotated

import attrs
import typer

from voteens.base.repairs import Repairs
from voteens.cli import options
from voteens.cli.destination import Destination
from voteens.cli.streams import ConfidenceOption, OutputOption, input_lines
from voteens.cli.terminal import warn
from voteens.formats.reading import read_files, stream_documents
from voteens.formats.untagged import LINE_KINDS, Untagged
from voteens.models.lines import as_documents, split_at_spaces
from voteens.plugins.registry import Registry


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
    to: Annotated[
        str | None, typer.Option("--to", metavar="NAME", help="Any format. Default: spans for documents, else jsonl.")
    ] = None,
    min_confidence: ConfidenceOption = 0.0,
    output: OutputOption = None,
    columns: options.ColumnsOption = None,
    encoding: options.EncodingOption = "utf-8",
) -> None:
    """Find the entities in new text."""
    from voteens.models.engine import BATCH_TOKENS, Engine

    engine = Engine.load(model)
    registry = engine.registry
    reading = attrs.evolve(options.read_options(None, None, columns, encoding, False, engine.task), needs_labels=False)

    def destination(usual: str) -> Destination:
        return Destination.open(to or usual, output, registry, task=engine.task)

    if _is_no_stream(file, source, registry):
        read = read_files(file, attrs.evolve(reading, format=source and source.lower()), registry)
        warn(read.notices)
        if read.has_tokens:
            destination("jsonl").write_sentences(engine.tag(read.tokens().sentences(), min_confidence))
        else:
            destination("spans").write_documents(engine.tag_documents(read.documents(), min_confidence))
        return
    repairs = Repairs()
    with input_lines(file, encoding) as (name, lines, is_typed):
        batch = 1 if is_typed else BATCH_TOKENS
        given = Untagged.open(name, lines, source, reading, registry, is_typed=is_typed)
        splitter = split_at_spaces if given.kind == "tokens" else None
        if given.kind not in LINE_KINDS and hasattr(registry.find("format", given.kind).value, "read_documents"):
            documents = stream_documents(given.lines, name, attrs.evolve(reading, format=given.kind), registry, repairs)
            destination("spans").write_documents(engine.tag_documents(documents, min_confidence, batch))
        elif given.kind not in LINE_KINDS:
            destination("jsonl").write_sentences(engine.tag(given.sentences(), min_confidence, batch))
        elif (target := destination("jsonl")).takes_documents:
            target.write_documents(engine.tag_documents(as_documents(given.lines, splitter), min_confidence, batch))
        else:
            target.write_sentences(engine.tag_lines(given.lines, min_confidence, batch, splitter))
    warn([*given.notices(), *repairs.notices()])


def _is_no_stream(file: Path, source: str | None, registry: Registry) -> bool:
    """A folder or a binary file has to be read whole."""
    plugin = registry.of_kind("format").get((source or file.suffix.removeprefix(".")).lower())
    return file.is_dir() or (plugin is not None and getattr(plugin.value, "is_binary", False))
