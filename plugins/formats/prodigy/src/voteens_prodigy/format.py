"""Prodigy's JSONL: tasks with `spans`, and the annotator's `answer`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import attrs

from voteens import Document, Mention, Source, other_fields

_SHAPE = '{"text": "Mira left.", "spans": [{"start": 0, "end": 4, "label": "PER"}], "answer": "accept"}'
_OWN_KEYS = (
    *("spans", "answer", "relations", "versions", "sessions", "view_id", "_view_id", "_input_hash", "_task_hash"),
    *("_session_id", "_annotator_id", "_timestamp", "_is_binary"),
)


@attrs.frozen
class Prodigy:
    """Prodigy's JSONL, as `db-out` writes it and `db-in` reads it."""

    def recognise(self, source: Source) -> float:
        records = [each for each in source.sample if isinstance(each, dict) and "text" in each]
        if any(each.get("answer") in ("accept", "reject", "ignore") or "_input_hash" in each for each in records):
            return 0.94
        lists = [each["spans"] for each in records if isinstance(each.get("spans"), list)]
        return 0.88 if lists and all(_is_span(item) for items in lists for item in items) else 0

    def read_documents(self, source: Source) -> Iterator[Document]:
        return _annotated(source) if source.options.needs_labels else _to_be_tagged(source)

    def write_documents(self, documents: Iterable[Document]) -> Iterator[str]:
        for document in documents:
            record: dict[str, Any] = {} if document.id is None else {"id": document.id}
            record["text"] = document.text
            if not document.abstains:
                record["spans"] = [
                    {"start": each.start, "end": each.end, "label": each.type}
                    | ({} if each.confidence is None else {"score": each.confidence})
                    for each in document.entities
                ]
                record["answer"] = "accept"
            yield json.dumps(record | other_fields(document.fields, _OWN_KEYS), ensure_ascii=False) + "\n"


def _to_be_tagged(source: Source) -> Iterator[Document]:
    seen = set()
    for line, record in source.records():
        document = _document(source, line, record)
        if (task := _task_of(record)) is None or task not in seen:
            seen.add(task)
            yield document


def _annotated(source: Source) -> Iterator[Document]:
    tasks: dict[Any, list[tuple[Document, bool]]] = {}
    for number, (line, record) in enumerate(source.records()):
        document = _document(source, line, record)
        if (answer := record.get("answer")) not in ("accept", None):
            source.repair(line, "a record was rejected or ignored by its annotator", "it is left out", str(answer))
            continue
        if is_binary := record.get("_view_id") == "ner":
            fault = "a record is a yes or no to one suggestion, so its text may have other entities"
            source.repair(line, fault, "it is read as if it had none")
        tasks.setdefault(_task_of(record) or number, []).append((document, is_binary))
    return (_one_of(source, answers) for answers in tasks.values())


def _one_of(source: Source, answers: Sequence[tuple[Document, bool]]) -> Document:
    """Each answer to a task comes with whether it is only a yes to one suggestion."""
    given = [each for each in answers if not each[0].abstains] or answers[:1]
    if whole := [document for document, is_binary in given if not is_binary]:
        if len(given) > 1:
            source.repair(whole[-1].line, "a task has several annotations", "the last is read")
        return whole[-1]
    accepted = {repr((each.type, each.start, each.end)): each for document, _ in given for each in document.entities}
    return attrs.evolve(given[-1][0], entities=tuple(accepted.values()))


def _task_of(record: dict[str, Any]) -> str | None:
    """What the answers to one task share. A record that Prodigy never saw is a task of its own."""
    if record.get("_input_hash") is None and _annotator(record) is None:
        return None
    return repr((record.get("_input_hash"), record.get("id"), record["text"]))


def _annotator(record: dict[str, Any]) -> str | None:
    name = record.get("_annotator_id") or record.get("_session_id")
    return None if name is None else str(name)


def _document(source: Source, line: int, record: Any) -> Document:
    if not isinstance(record, dict) or "text" not in record:
        raise source.error(line, f'this record has no "text". A line is like {_SHAPE}')
    spans = (source.options.needs_labels and record.get("spans")) or []
    if not isinstance(spans, list) or not all(map(_is_span, spans)):
        raise source.error(line, f'a span needs a "start", an "end" and a "label". A line is like {_SHAPE}')
    accepted = [each for each in spans if each.get("answer", "accept") == "accept"]
    for _ in range(len(spans) - len(accepted)):
        source.repair(line, "a span was rejected or ignored by its annotator", "it is left out")
    return Document(
        record["text"],
        tuple(Mention(s["label"], s["start"], s["end"], s.get("text", ""), s.get("score")) for s in accepted),
        record.get("id"),
        abstains=record.get("answer") is None and record.get("spans") is None,
        line=line,
        fields=other_fields(record, _OWN_KEYS),
        annotator=_annotator(record),
    )


def _is_span(item: Any) -> bool:
    return isinstance(item, dict) and item.keys() >= {"start", "end", "label"}
