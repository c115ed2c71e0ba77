"""`voteens check`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import attrs
import typer

from voteens.base.errors import Notice, VoteensError
from voteens.cli import options
from voteens.cli.terminal import say, say_table
from voteens.formats.outputs import read_text
from voteens.interfaces.results import SplitSummary
from voteens.interfaces.source import DEFAULT_OPTIONS, ReadOptions
from voteens.plugins.registry import Registry


def check(
    path: Annotated[
        Path,
        typer.Argument(metavar="FILE_OR_EXPERIMENT", help="A file, folder or glob, or an experiment ending in .toml."),
    ],
    language: Annotated[
        str | None, typer.Option("--language", metavar="NAME", help="Check for this language's script.")
    ] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a key of the experiment.")
    ] = None,
    text: options.TextOption = None,
    reading: ReadOptions = DEFAULT_OPTIONS,
) -> None:
    """Describe a corpus or an experiment's data, and say what is wrong with it."""
    from voteens.checks.inspection import inspect_corpus, inspect_experiment
    from voteens.experiment.file import parse_override

    registry = Registry.discover()
    if path.suffix.lower() == ".toml":
        if text:
            raise VoteensError("--text is for an output with no text. An experiment's outputs take that of its data.")
        given = attrs.asdict(reading, filter=lambda field, value: value != getattr(ReadOptions(), field.name))
        given |= {"language": language} if language else {}
        overrides = {f"data.{key}": value for key, value in given.items()}
        inspection = inspect_experiment(path, overrides | dict(map(parse_override, assignments or ())), registry)
    elif assignments:
        raise VoteensError(f"--set is for an experiment, and {path} does not end in .toml.")
    else:
        _, reading = read_text(text, reading, registry)
        inspection = inspect_corpus(path, reading, language, registry)

    _say_sizes(inspection.summaries, "Entities" if inspection.task == "entities" else "Labels")
    _say_list(
        "Repairs made in reading. Correct the files where one is not what was meant; --strict refuses them all.",
        inspection.repairs,
    )
    _say_list("Findings.", inspection.findings)
    if not inspection.repairs and not inspection.findings:
        say("\nAll is well.")


def _say_sizes(summaries: Mapping[str, SplitSummary], unit: str) -> None:
    splits = summaries.values()
    rows: list[Sequence[str | int | float]] = [
        ("Sentences", *(split.sentences for split in splits)),
        ("  repeated", *(split.repeated for split in splits)),
        ("Tokens", *(split.tokens for split in splits)),
    ]
    for title, counts in {
        unit: [each.types for each in splits],
        "Inner entities, besides": [s.inner for s in splits],
    }.items():
        if title == unit or any(counts):
            rows.append((title, *(sum(each.values()) for each in counts)))
            rows += [(f"  {name}", *(each.get(name, 0) for each in counts)) for name in sorted(set().union(*counts))]
    for title, shares in (
        ("Unseen in train, %", [split.unseen_entities for split in splits]),
        ("The cutting cannot express, %", [split.inexpressible for split in splits]),
    ):
        if any(share is not None for share in shares):
            rows.append((title, *("" if share is None else share for share in shares)))
    say_table(("", *summaries), rows)


def _say_list(heading: str, notices: Sequence[Notice]) -> None:
    if notices:
        say(f"\n{heading}")
    for notice in notices:
        say(f"- {notice}")
