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
    documents = [attrs.evolve(each.document, id=each.document.line) for each in chosen]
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
    labelled, suggested = [each.document for each in findings], [each.suggested_document for each in findings]
    notes = [{"place": f"{each.file}:{each.line}", "advice": each.advice} for each in findings]
    if to in ("doccano", "spans"):
        console.write(json_lines(each | note for each, note in zip(_records(labelled, to), notes, strict=True)), output)
    elif to == "label-studio":
        tasks = [
            task | {"data": task["data"] | note, "predictions": other["predictions"]}
            for task, other, note in zip(_records(labelled, to), _records(suggested, _PREDICTIONS), notes, strict=True)
        ]
        console.write([json.dumps(tasks, ensure_ascii=False, indent=1), "\n"], output)
    else:
        documents = suggested if to == _PREDICTIONS else labelled
        console.write_corpus(Corpus.from_documents(documents) if documents else [], output, to, task=task)


def _records(documents: list[Document], format: str) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        voteens.write_corpus(documents, path := Path(folder, "records"), format)
        content = path.read_bytes()
    return list(json.loads(content) if content.startswith(b"[") else map(json.loads, content.splitlines()))
