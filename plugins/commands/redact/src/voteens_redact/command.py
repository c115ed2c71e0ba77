"""`voteens redact`."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

import attrs

from voteens import Console, ReadOptions, Target, VoteensError, load, make_folder
from voteens_redact import places
from voteens_redact.discretion import discreet_messages
from voteens_redact.files import Writer
from voteens_redact.finding import Policy, found_in
from voteens_redact.hiding import Style
from voteens_redact.redacting import Redactor

_FILES = {"help": "Files, folders or globs. Default: standard input.", "metavar": "[FILE]..."}
_STYLE = {"help": "type gives [PER], numbered gives [PER-1], and mask a * for each character."}
_TYPES = {"help": "Hide only these, as in PER,LOC. Default: all.", "metavar": "NAMES"}
_TO = {"help": "The format for records. Default: that of a table or of tokens, else spans.", "metavar": "NAME"}
_OUTPUT = {"help": "Write here, not to standard output. For several files, a new folder.", "metavar": "PATH"}
_JOBS = {"help": "Worker processes. Default: none.", "metavar": "N"}
_SCHEDULER = {"help": "Work on this cluster.", "metavar": "ADDRESS"}


@attrs.frozen
class Redact:
    """Write text again with its entities hidden. With no --recall or --precision, it favours recall."""

    model: Path = attrs.field(metadata={"help": "A model.voteens file, or its run folder."})
    files: list[Path] = attrs.field(factory=list, metadata=_FILES)
    style: Style = attrs.field(default="type", kw_only=True, metadata=_STYLE)
    types: list[str] = attrs.field(factory=list, kw_only=True, metadata=_TYPES)
    target: Target = attrs.field(factory=Target, kw_only=True, metadata={"help": "The operating point."})
    to: str | None = attrs.field(default=None, kw_only=True, metadata=_TO)
    output: Path | None = attrs.field(default=None, kw_only=True, metadata=_OUTPUT)
    jobs: int | None = attrs.field(default=None, kw_only=True, metadata=_JOBS)
    scheduler: str | None = attrs.field(default=None, kw_only=True, metadata=_SCHEDULER)
    reading: ReadOptions = attrs.field(
        default=ReadOptions(needs_labels=False), kw_only=True, metadata={"help": "How to read FILE."}
    )

    def run(self, console: Console) -> None:
        files = self.files or [places.STANDARD_INPUT]
        folder = places.check_folder(self.output, files) if places.are_many(files) else None
        places.check_file(self.output, [each.expanduser() for each in (*files, self.model)])
        model = load(self.model)
        policy = Policy.of(model, (name.strip() for each in self.types for name in each.split(",")), **self.target)
        console.tell(str(policy))
        reading = attrs.evolve(self.reading, whole_files=model.reads_whole_files)
        typed = [reading.text_column or "text", reading.id_column, reading.encoding, reading.format, self.to]
        find = partial(found_in, policy=policy)
        with (
            discreet_messages([*filter(None, typed), ",", ";", "|", "\\t"]),
            console.tagging(model, find, self.output, self.jobs, self.scheduler) as through,
            console.reading(files, reading) as inputs,
            ExitStack() as stack,
        ):
            staging = folder and stack.enter_context(places.staged(folder))
            place_for = partial(_place_in, staging, places.common_folder(files)) if staging else lambda _: self.output
            writer = Writer(console, Redactor(through, self.style), place_for, self.to)
            writer.write(inputs)
        by_type = ", ".join(f"{count:,} {name}" for name, count in writer.counts.most_common())
        console.tell(f"Hid {by_type}." if by_type else "Found nothing to hide.")


def _place_in(folder: Path, source_folder: Path, name: Path) -> Path:
    if (place := folder / places.absolute(name).relative_to(source_folder)).exists():
        raise VoteensError(f"{name}: another file has this name in the output. Redact them one at a time.")
    make_folder(place.parent)
    return place
