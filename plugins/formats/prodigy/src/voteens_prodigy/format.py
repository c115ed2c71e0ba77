"""Prodigy's JSONL: tasks with `spans`, and the annotator's `answer`."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import attrs

from voteens import Document, Mention, Source

_SHAPE = '{"text": "Mira left.", "spans": [{"start": 0, "end": 4, "label": "PER"}], "answer": "accept"}'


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
        needs_labels = source.options.needs_labels
        for line, record in source.records():
            if not isinstance(record, dict) or "text" not in record:
                raise source.error(line, f'this record has no "text". A line is like {_SHAPE}')
            spans, answer = (needs_labels and record.get("spans")) or [], record.get("answer")
            if not isinstance(spans, list) or not all(map(_is_span, spans)):
                raise source.error(line, f'a span needs a "start", an "end" and a "label". A line is like {_SHAPE}')
            if needs_labels and answer not in ("accept", None):
                source.repair(line, "a record was rejected or ignored by its annotator", "it is left out", str(answer))
                continue
            if needs_labels and record.get("_view_id") == "ner":
                fault = "a record is a yes or no to one suggestion, so its text may have other entities"
                source.repair(line, fault, "it is read as if it had none")
            accepted = [each for each in spans if each.get("answer", "accept") == "accept"]
            for _ in range(len(spans) - len(accepted)):
                source.repair(line, "a span was rejected or ignored by its annotator", "it is left out")
            yield Document(
                record["text"],
                tuple(Mention(s["label"], s["start"], s["end"], s.get("text", ""), s.get("score")) for s in accepted),
                record.get("id"),
                abstains=answer is None and record.get("spans") is None,
                line=line,
            )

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
            yield json.dumps(record, ensure_ascii=False) + "\n"


def _is_span(item: Any) -> bool:
    return isinstance(item, dict) and item.keys() >= {"start", "end", "label"}
