"""doccano's JSONL: `label` triples or, in a project with relations, `entities`."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import attrs

from voteens import Document, Mention, Source

_SHAPE = '{"text": "Mira left.", "label": [[0, 4, "PER"]]}'
# Older versions wrote `labels` or `annotations`, and `data` for the text.
_KEYS = ("label", "labels", "entities", "annotations")


@attrs.frozen
class Doccano:
    """doccano's JSONL export of a sequence labelling project."""

    cannot_hold: ClassVar[tuple[str, ...]] = ("scores",)

    def recognise(self, source: Source) -> float:
        records = [each for each in source.sample if isinstance(each, dict) and isinstance(_text(each), str)]
        if any(_mention(item) for record in records for item in (_items(record) or ())[:1]):
            return 0.92
        is_empty = any(record.get("label", record.get("labels", 1)) in ([], None) for record in records)
        return 0.83 if is_empty else 0

    def read_documents(self, source: Source) -> Iterator[Document]:
        for line, record in source.records():
            if not isinstance(record, dict) or _text(record) is None:
                raise source.error(line, f'this record has no "text". A line is like {_SHAPE}')
            items = _items(record) if source.options.needs_labels else []
            if items is None and record.get("label", "") is not None:
                raise source.error(line, f'this record has no list under "label". A line is like {_SHAPE}')
            entities = tuple(filter(None, map(_mention, items or ())))
            if len(entities) < len(items or ()):
                raise source.error(line, f"an entity needs a start, an end and a type. A line is like {_SHAPE}")
            yield Document(_text(record), entities, record.get("id"), abstains=items is None, line=line)

    def write_documents(self, documents: Iterable[Document]) -> Iterator[str]:
        for document in documents:
            label = None if document.abstains else [[each.start, each.end, each.type] for each in document.entities]
            known_id = {} if document.id is None else {"id": document.id}
            yield json.dumps(known_id | {"text": document.text, "label": label}, ensure_ascii=False) + "\n"


def _text(record: dict[str, Any]) -> Any:
    return record.get("text", record.get("data"))


def _items(record: dict[str, Any]) -> list[Any] | None:
    lists = [record[key] for key in _KEYS if isinstance(record.get(key), list)]
    # A project of intents and slots has its intents, which are strings, under `label` or `cats`.
    return max(lists, key=lambda items: (bool(items) and not isinstance(items[0], str), len(items)), default=None)


def _mention(item: Any) -> Mention | None:
    match item:
        case [start, end, str(kind)] | [int(), int(start), int(end), str(kind)]:
            return Mention(kind, start, end)
        case {"start_offset": start, "end_offset": end, "label": kind}:
            return Mention(kind, start, end, item.get("text", ""), item.get("score"))
    return None
