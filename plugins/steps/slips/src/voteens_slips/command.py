"""`voteens check`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

import voteens
from voteens import Console, Notice, ReadOptions


@attrs.frozen
class Check:
    """Describe a corpus or an experiment's data, and say what is wrong with it."""

    path: Path = attrs.field(
        metadata={"metavar": "FILE_OR_EXPERIMENT", "help": "A file, folder or glob, or an experiment ending in .toml."}
    )
    language: str | None = attrs.field(
        default=None, kw_only=True, metadata={"metavar": "NAME", "help": "Check for this language's script."}
    )
    set_: list[str] | None = attrs.field(
        default=None, kw_only=True, metadata={"metavar": "KEY=VALUE", "help": "Override a key of the experiment."}
    )
    text: Path | None = attrs.field(
        default=None,
        kw_only=True,
        metadata={"metavar": "FILE", "help": "What was tagged, for an output without it: lines, or documents."},
    )
    reading: ReadOptions = attrs.field(default=ReadOptions(), kw_only=True)

    def run(self, console: Console) -> None:
        inspection = voteens.check(
            self.path, self.reading, language=self.language, text=self.text, assignments=self.set_ or ()
        )
        _say_sizes(console, inspection.summaries, "Entities" if inspection.task == "entities" else "Labels")
        _say_list(
            console,
            "Repairs made in reading. Correct the files where one is not what was meant; --strict refuses them all.",
            inspection.repairs,
        )
        _say_list(console, "Findings.", inspection.findings)
        if not inspection.repairs and not inspection.findings:
            console.say("\nAll is well.")


def _say_sizes(console: Console, summaries: Mapping[str, Any], unit: str) -> None:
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
    console.table(("", *summaries), rows)


def _say_list(console: Console, heading: str, notices: Sequence[Notice]) -> None:
    if notices:
        console.say(f"\n{heading}")
    for notice in notices:
        console.say(f"- {notice}")
