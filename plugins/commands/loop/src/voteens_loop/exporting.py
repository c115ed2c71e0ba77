"""Findings and suggestions as JSON lines, or in a format that an annotation tool imports."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

import voteens
from voteens import Console, Corpus, Document, Task

if TYPE_CHECKING:
    from voteens_loop.findings import Finding
    from voteens_loop.suggesting import Suggestion

_PREDICTIONS = "label-studio-predictions"
# JSON allows these in a string, and many readers take them for line ends.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def json_lines(records: Iterable[Any]) -> Iterator[str]:
    return (json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS) + "\n" for record in records)


def check_format(name: str | None) -> None:
    """Refuses, before the long work, one that cannot be written."""
    if name:
        with tempfile.TemporaryDirectory() as folder:
            voteens.write_corpus([], Path(folder, "nothing"), name)


def write_suggestions(chosen: Sequence["Suggestion"], to: str | None, output: Path | None, console: Console) -> None:
    if to is None or (to := to.lower()) in ("jsonl", "spans"):
        console.write(json_lines(each.to_dict() for each in chosen), output)
        return
    # As annotations, labels that nobody has checked would pass for finished work.
    to = _PREDICTIONS if to == "label-studio" else to
    documents = [each.document for each in chosen]
    if to != _PREDICTIONS:
        documents = [
            attrs.evolve(each, entities=tuple(attrs.evolve(m, confidence=None) for m in each.entities))
            for each in documents
        ]
    console.write_corpus(Corpus.from_documents(documents), output, to)


def write_findings(
    findings: Sequence["Finding"], to: str | None, output: Path | None, task: Task, console: Console
) -> None:
    """An annotator gets the labels as they stand, so that a sentence which nobody touches stays as it is."""
    if to is None or (to := to.lower()) == "jsonl":
        console.write(json_lines(each.to_dict() for each in findings), output)
        return
    documents = [_for_annotator(each, shows_fix=to == _PREDICTIONS) for each in findings]
    console.write_corpus(Corpus.from_documents(documents) if documents else [], output, to, task=task)


def _for_annotator(finding: "Finding", *, shows_fix: bool) -> Document:
    """With its place and the advice as fields, and the fix as a suggestion."""
    notes = {"place": f"{finding.file}:{finding.line}", "advice": finding.advice}
    document = finding.suggested_document if shows_fix else finding.document
    return attrs.evolve(document, fields=notes, suggested=finding.suggested_document.entities, tokenized=None)
