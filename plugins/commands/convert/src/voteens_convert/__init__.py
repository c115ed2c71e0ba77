"""`voteens convert`."""

from pathlib import Path
from typing import Literal

import attrs

import voteens
from voteens import Console, ReadOptions

VOTEENS_INTERFACE = 1


EntityScheme = Literal["bio", "iob1", "io", "bioes", "bilou"]


@attrs.frozen
class Convert:
    """Write a corpus in another format or label scheme, as UTF-8."""

    files: list[Path] = attrs.field(
        metadata={"metavar": "FILE...", "help": "Files, folders or globs; - is standard input."}
    )
    to: str = attrs.field(
        default="jsonl", kw_only=True, metadata={"metavar": "NAME", "help": "A format, such as jsonl, conll or spans."}
    )
    to_scheme: EntityScheme = attrs.field(
        default="bio", kw_only=True, metadata={"help": "The scheme of the labels written."}
    )
    output: Path | None = attrs.field(
        default=None, kw_only=True, metadata={"metavar": "FILE", "help": "Write here, not to standard output."}
    )
    text: Path | None = attrs.field(
        default=None,
        kw_only=True,
        metadata={"metavar": "FILE", "help": "What was tagged, for an output without it: lines, or documents."},
    )
    reading: ReadOptions = attrs.field(default=ReadOptions(), kw_only=True)

    def run(self, console: Console) -> None:
        reading = self.reading
        voteens.Registry.discover().find("format", self.to.lower())  # A misspelt name is refused before any reading.
        if self.text:
            texts = voteens.read_documents(
                self.text, ReadOptions(encoding=reading.encoding, needs_labels=False), on_notice=lambda _: None
            )
            reading = attrs.evolve(reading, texts=[attrs.evolve(each, abstains=False) for each in texts])
        documents = list(voteens.read_documents(self.files, reading, on_notice=console.warn))
        console.write_corpus(documents, self.output, self.to, task=reading.task, scheme=self.to_scheme)


@voteens.hookimpl
def voteens_commands() -> dict[str, type]:
    return {"convert": Convert}
