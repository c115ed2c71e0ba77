"""Findings and suggestions as JSON lines, or in a format that an annotation tool imports."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

import voteens
from voteens import Console, Corpus, Document, Run, VoteensError
from voteens_loop.corrections import checksum
from voteens_loop.disputes import Dispute
from voteens_loop.runs import locate_data_file, options_of_corpus

if TYPE_CHECKING:
    from voteens_loop.findings import Finding
    from voteens_loop.suggesting import Suggestion

_PREDICTIONS = "label-studio-predictions"
_PROJECT_FIELDS = ("text_key", "result_names")
"""Where the Label Studio format keeps a project's own names for its text and its control."""
# JSON allows these in a string, and many readers take them for line ends.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def json_lines(records: Iterable[Any]) -> Iterator[str]:
    return (json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS) + "\n" for record in records)


def check_format(name: str | None) -> None:
    """Refuses, before the long work, one that cannot be written."""
    if name:
        with tempfile.TemporaryDirectory() as folder:
            voteens.write_corpus([], Path(folder, "nothing"), name)


def write_suggestions(
    chosen: Sequence["Suggestion"], to: str | None, output: Path | None, run: Run | None, console: Console
) -> None:
    if to is None or (to := to.lower()) in ("jsonl", "spans"):
        console.write(json_lines(each.to_dict() for each in chosen), output)
        return
    # As annotations, labels that nobody has checked would pass for finished work.
    to = _PREDICTIONS if to == "label-studio" else to
    project, documents = _project_fields(run, to), []
    for each in (suggestion.document for suggestion in chosen):
        plain = tuple(attrs.evolve(mention, confidence=None) for mention in each.entities)
        entities = each.entities if to == _PREDICTIONS else plain
        documents.append(attrs.evolve(each, entities=entities, suggested=entities, fields={**project, **each.fields}))
    console.write_corpus(Corpus.from_documents(documents), output, to)


def write_findings(
    findings: Sequence["Finding | Dispute"], to: str | None, output: Path | None, run: Run, console: Console
) -> None:
    """An annotator gets the labels as they stand, so that a sentence which nobody touches stays as it is."""
    if to is None or (to := to.lower()) == "jsonl":
        console.write(json_lines(each.to_dict() for each in findings), output)
        return
    project = _project_fields(run, to)
    documents = [_for_annotator(each, rank, to, project) for rank, each in enumerate(findings, 1)]
    console.write_corpus(Corpus.from_documents(documents) if documents else [], output, to, task=run.results.task)


def _for_annotator(finding: "Finding | Dispute", rank: int, to: str, project: dict[str, Any]) -> Document:
    """With its place and the advice as fields, and the fix as a suggestion."""
    if isinstance(finding, Dispute):
        return _for_adjudicator(finding, rank, to)
    document = finding.suggested_document if to == _PREDICTIONS else finding.document
    notes = {"place": f"{finding.file}:{finding.line}", "split": finding.split, "sentence": finding.sentence}
    notes |= {"advice": finding.advice, "checksum": checksum(finding.document)}
    name = f"{rank:05}-{finding.split}-{finding.sentence}" if to == "brat" else None
    return attrs.evolve(document, id=name, fields=project | notes, suggested=finding.suggested_document.entities)


def _for_adjudicator(dispute: Dispute, rank: int, to: str) -> Document:
    """With the vote's entities, and who said what as a field."""
    document = dispute.document
    entities = tuple(attrs.evolve(each, confidence=None) for each in document.entities)
    fields = {key: document.fields[key] for key in _PROJECT_FIELDS if key in document.fields}
    fields |= {"place": f"{document.file}:{document.line}", "record": dispute.record, "advice": dispute.advice}
    name = f"{rank:05}" if to == "brat" else None
    return attrs.evolve(
        document, entities=entities, id=name, fields=fields, suggested=entities, unanswered_by=(), tokenized=None
    )


def _project_fields(run: Run | None, to: str) -> dict[str, Any]:
    """If the corpus came from Label Studio, tasks get its project's names, without which that would not show them."""
    fields: dict[str, Any] = {}
    if run and run.splits and to.startswith("label-studio"):
        path = locate_data_file(run, next(iter(run.splits.values())).files[0])
        with suppress(VoteensError):  # A run can be reviewed when its corpus is no longer there.
            for each in islice(voteens.read_documents(path, options_of_corpus(run), on_notice=lambda _: None), 1):
                fields = {key: each.fields[key] for key in _PROJECT_FIELDS if key in each.fields}
    return fields
