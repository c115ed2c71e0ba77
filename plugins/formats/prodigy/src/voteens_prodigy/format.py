"""Prodigy's JSONL: tasks with `spans`, and the annotator's `answer`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import Any

import attrs

from voteens import Document, Mention, Source, other_fields

_SHAPE = '{"text": "Mira left.", "spans": [{"start": 0, "end": 4, "label": "PER"}], "answer": "accept"}'
_MOST_HELD_BACK = 200
"""Documents with no entity that wait for one which shows whose labels these are."""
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
        for document, is_checked in _with_whether_checked(documents):
            record: dict[str, Any] = {} if document.id is None else {"id": document.id}
            record["text"] = document.text
            # Given no tokens, Prodigy cuts the text its own way, and may then refuse a span that does not fit.
            places = _token_places(document) if document.suggested is not None else []
            if places:
                record["tokens"] = [_token(document.text, at, *place) for at, place in enumerate(places)]
            if not document.abstains:
                record["spans"] = [_span(each, places) for each in document.entities]
                record |= {"answer": "accept"} if is_checked else {}
            yield json.dumps(record | other_fields(document.fields, _OWN_KEYS), ensure_ascii=False) + "\n"


def _with_whether_checked(documents: Iterable[Document]) -> Iterator[tuple[Document, bool]]:
    """Entities that have scores are a model's. A document with no entity is taken to be like those around it."""
    stream, opening = iter(documents), []
    for document in islice(stream, _MOST_HELD_BACK):
        opening.append(document)
        if document.entities:
            break
    is_gold = any(map(_has_gold, opening))
    for document in chain(opening, stream):
        is_gold = _has_gold(document) if document.entities else is_gold
        yield document, is_gold and document.suggested is None


def _has_gold(document: Document) -> bool:
    return any(each.confidence is None for each in document.entities)


def _token_places(document: Document) -> list[tuple[int, int]]:
    """The document's tokens, cut where an entity starts or ends inside one. Empty if the entities fit no tokens."""
    edges = {at for each in document.entities for at in (each.start, each.end)}
    tokens = [place for sentence in document.sentences or () for place in sentence]
    places = [
        x for start, end in tokens for x in pairwise(sorted({start, end, *edges.intersection(range(start, end))}))
    ]
    starts, ends = {start for start, _ in places}, {end for _, end in places}
    return places if all(each.start in starts and each.end in ends for each in document.entities) else []


def _token(text: str, number: int, start: int, end: int) -> dict[str, Any]:
    return {"text": text[start:end], "start": start, "end": end, "id": number, "ws": text[end : end + 1].isspace()}


def _span(mention: Mention, places: Sequence[tuple[int, int]]) -> dict[str, Any]:
    """`token_end` is its last token."""
    span: dict[str, Any] = {"start": mention.start, "end": mention.end}
    if inside := [at for at, (start, end) in enumerate(places) if mention.start <= start and end <= mention.end]:
        span |= {"token_start": inside[0], "token_end": inside[-1]}
    return span | {"label": mention.type} | ({} if mention.confidence is None else {"score": mention.confidence})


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
            if source.options.side == "gold":
                raise source.error(line, f"{fault}. Label it in full first, as with ner.manual.")
            source.repair(line, fault, "it is read as if it had none")
        who = document.annotator if source.options.by_annotator else None
        tasks.setdefault((_task_of(record) or number, who), []).append((document, is_binary))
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
