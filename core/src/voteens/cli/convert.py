"""`voteens convert`."""

from pathlib import Path
from typing import Annotated

import attrs
import typer

from voteens.cli import options
from voteens.cli.destination import Destination
from voteens.cli.streams import OutputOption
from voteens.cli.terminal import warn
from voteens.formats.reading import read_files, read_texts
from voteens.plugins.registry import Registry


def convert(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Files, folders or globs; - is standard input.")
    ],
    to: Annotated[str, typer.Option("--to", metavar="NAME", help="A format, such as jsonl, conll or spans.")] = "jsonl",
    to_scheme: Annotated[
        str, typer.Option("--to-scheme", metavar=options.SCHEME_NAMES, help="The scheme of the labels written.")
    ] = "bio",
    output: OutputOption = None,
    text: options.TextOption = None,
    format: options.FormatOption = None,
    scheme: options.SchemeOption = None,
    columns: options.ColumnsOption = None,
    label_names: options.LabelNamesOption = None,
    encoding: options.EncodingOption = "utf-8",
    strict: options.StrictOption = False,
    task: options.TaskOption = "entities",
) -> None:
    """Write a corpus in another format or label scheme, as UTF-8."""
    reading = options.read_options(format, scheme, columns, encoding, strict, task, label_names)
    written_scheme = options.entity_scheme("--to-scheme", to_scheme)
    registry = Registry.discover()
    destination = Destination.open(to, output, registry, task=reading.task, scheme=written_scheme)
    if text:
        reading = attrs.evolve(reading, texts=read_texts(options.path_or_input(text), encoding, registry))
    read = read_files([options.path_or_input(file) for file in files], reading, registry)
    warn(read.notices)
    if read.has_tokens and not destination.takes_documents:
        destination.write_corpus(read.tokens())
    else:
        destination.write_documents(read.documents())
