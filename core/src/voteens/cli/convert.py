"""`voteens convert`."""

from pathlib import Path
from typing import Annotated

import typer

from voteens.cli import options
from voteens.cli.streams import OutputOption, write_stream
from voteens.cli.terminal import warn
from voteens.formats.reading import read_corpus
from voteens.formats.writing import losses, write_sentences
from voteens.plugins.registry import Registry


def convert(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Files, folders or globs; - is standard input.")
    ],
    to: Annotated[str, typer.Option("--to", metavar="NAME", help="jsonl, conll, ssf, conllu or csv.")] = "jsonl",
    to_scheme: Annotated[
        str, typer.Option("--to-scheme", metavar=options.SCHEME_NAMES, help="The scheme of the labels written.")
    ] = "bio",
    output: OutputOption = None,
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
    target = registry.find("format", to.lower()).name
    corpus = read_corpus([options.path_or_input(file) for file in files], reading, registry)
    # Whole, so that a token which the format cannot hold leaves no half of a corpus behind.
    text = "".join(write_sentences(corpus.sentences(), target, registry, task=reading.task, scheme=written_scheme))
    warn([*corpus.notices, *losses(corpus, target, registry, task=reading.task, scheme=written_scheme)])
    write_stream([text], output)
