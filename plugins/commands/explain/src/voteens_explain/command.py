"""`voteens explain`, and the file of `voteens evaluate --errors`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import attrs

from voteens import Console, Document, Explanation, ReadOptions, Target, TypeMap, VoteensError, load, read_documents
from voteens_explain.errors import errors_in
from voteens_explain.records import Record, explain, json_line
from voteens_explain.terminal import lines_of

_FILES = {"help": "Files, folders or globs. Default: standard input.", "metavar": "[FILE]..."}
_ABOUT = {"help": "Only what became of these words. It may be repeated.", "metavar": "WORDS"}
_OUTPUT = {"help": "Write here, not to standard output.", "metavar": "FILE"}


@attrs.frozen
class Explain:
    """Show each candidate in a text, each member's say on it, and why it was kept or lost."""

    model: Path = attrs.field(metadata={"help": "A model.voteens file, or its run folder."})
    files: list[Path] = attrs.field(factory=list, metadata=_FILES)
    json: bool = attrs.field(default=False, kw_only=True, metadata={"help": "Write a JSON object for each text."})
    about: list[str] = attrs.field(factory=list, kw_only=True, metadata=_ABOUT)
    target: Target = attrs.field(factory=Target, kw_only=True, metadata={"help": "The operating point."})
    output: Path | None = attrs.field(default=None, kw_only=True, metadata=_OUTPUT)
    reading: ReadOptions = attrs.field(
        default=ReadOptions(needs_labels=False), kw_only=True, metadata={"help": "How to read FILE."}
    )

    def run(self, console: Console) -> None:
        model = load(self.model)
        if point := model.operating_point(**self.target):
            console.tell(str(point))
        reading = attrs.evolve(self.reading, task=model.task, whole_files=model.reads_whole_files)
        documents = read_documents(self.files or [Path("-")], reading, on_notice=console.warn)
        unanswered, is_found = [], not self.about

        def records() -> Iterator[Record]:
            nonlocal is_found
            for record in explain(model, documents, about=self.about, **self.target):
                if record["entities"] is None or record.get("unanswered_by"):
                    unanswered.append(f"{record['file']}:{record['line']}")
                is_found |= bool(record.get("about"))
                yield record

        lines = (line for each in records() if each["tokens"] and each.get("about", True) for line in lines_of(each))
        if self.json or self.output:
            console.write(map(json_line, records()) if self.json else (f"{line}\n" for line in lines), self.output)
        else:
            for line in lines:
                console.say(line)
        if unanswered:
            raise VoteensError(f"{unanswered[0]}: a member gave no answer ({len(unanswered):,} texts, the first here).")
        if not is_found:
            raise VoteensError("the words of --about stand nowhere in this input.")

    @staticmethod
    def errors(
        batches: Iterable[tuple[Iterable[Document], Iterable[Explanation]]],
        is_scored: Iterable[bool],
        type_map: TypeMap,
        match: str,
        min_confidence: float,
    ) -> Iterator[str]:
        """The lines of `voteens evaluate --errors`. See `errors_in`."""
        return map(json_line, errors_in(batches, is_scored, type_map, match, min_confidence))
