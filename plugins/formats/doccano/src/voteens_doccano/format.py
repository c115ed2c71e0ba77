"""doccano's JSONL: `label` triples or, in a project with relations, `entities`."""

import json
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Any, ClassVar

import attrs

from voteens import Document, Mention, Source, other_fields
from voteens_doccano.units import CODE_POINTS, UTF_16, depends_on_unit, from_units, in_units, proven_unit

_SHAPE = '{"text": "Mira left.", "label": [[0, 4, "PER"]]}'
# Older versions wrote `labels` or `annotations`, and `data` for the text.
_KEYS = ("label", "labels", "entities", "annotations")
_UNIT_KEY = "offset_unit"
_EXPORT_KEYS = ("Comments", "annotation_approver")
_OWN_KEYS = (*_EXPORT_KEYS, "relations", _UNIT_KEY)


@attrs.frozen
class Doccano:
    """doccano's JSONL export of a sequence labelling project. It is written in UTF-16 units, as its editor counts."""

    cannot_hold: ClassVar[tuple[str, ...]] = ("scores",)
    unit: ClassVar[str | None] = None

    def recognise(self, source: Source) -> float:
        records = [each for each in source.sample if isinstance(each, dict) and isinstance(_text(each), str)]
        if any(_mention(item, "") for record in records for item in (_items(record) or ())[:1]):
            return 0.92
        is_empty = any(record.get("label", record.get("labels", 1)) in ([], None) for record in records)
        return 0.83 if is_empty else 0

    def read_documents(self, source: Source) -> Iterator[Document]:
        asked, proven = self.unit or source.options.offset_unit, None
        for line, record in source.records():
            document = _document(source, line, record)
            if depends_on_unit(document):
                if not (unit := _stated_unit(record) or asked):
                    unit = proven = proven or _unit_of_the_file(source)
                document = from_units(document) if unit == UTF_16 else document
            yield document

    def write_documents(self, documents: Iterable[Document]) -> Iterator[str]:
        for document in documents:
            units = in_units(document)
            entities = (document if self.unit == CODE_POINTS else units).entities
            record: dict[str, Any] = {} if document.id is None else {"id": document.id}
            record["text"] = document.text
            record["label"] = None if document.abstains else [[each.start, each.end, each.type] for each in entities]
            if units != document:
                record[_UNIT_KEY] = self.unit or UTF_16
            record |= other_fields(document.fields, (*_OWN_KEYS, "label"))
            yield json.dumps(record, ensure_ascii=False) + "\n"


@attrs.frozen
class InCodePoints(Doccano):
    """doccano's form with offsets that count code points, as Python does."""

    unit: ClassVar[str | None] = CODE_POINTS

    def recognise(self, source: Source) -> float:
        return super().recognise(source) / 2  # The other reads these too.


def _stated_unit(record: dict[str, Any]) -> str | None:
    """doccano gives back the keys that it imported, beside labels that its editor may have made since."""
    unit = record.get(_UNIT_KEY)
    return unit if unit == UTF_16 or (unit == CODE_POINTS and record.keys().isdisjoint(_EXPORT_KEYS)) else None


def _unit_of_the_file(source: Source) -> str:
    documents, is_export = [], False
    for line, record in source.records():
        if depends_on_unit(document := _document(source, line, record)) and not _stated_unit(record):
            documents.append(document)
            is_export |= not record.keys().isdisjoint(_EXPORT_KEYS)
    return proven_unit(source, documents, is_export)


def _document(source: Source, line: int, record: Any) -> Document:
    if not isinstance(record, dict) or (text := _text(record)) is None:
        raise source.error(line, f'this record has no "text". A line is like {_SHAPE}')
    listed = _items(record)
    items = listed if source.options.needs_labels else []
    if items is None and record.get("label", "") is not None:
        raise source.error(line, f'this record has no list under "label". A line is like {_SHAPE}')
    entities = tuple(filter(None, (_mention(item, text if isinstance(text, str) else "") for item in items or ())))
    if len(entities) < len(items or ()):
        raise source.error(line, f"an entity needs a start, an end and a type. A line is like {_SHAPE}")
    used = [key for key in _KEYS if record.get(key) in (listed, None)] + ([] if "text" in record else ["data"])
    fields = other_fields(record, (*_OWN_KEYS, *used))
    # doccano's own export has a file for each user, under that user's name.
    user = None if record.keys().isdisjoint(_EXPORT_KEYS) else PurePath(source.name).stem
    return Document(text, entities, record.get("id"), abstains=items is None, line=line, fields=fields, annotator=user)


def _text(record: dict[str, Any]) -> Any:
    return record.get("text", record.get("data"))


def _items(record: dict[str, Any]) -> list[Any] | None:
    lists = [record[key] for key in _KEYS if isinstance(record.get(key), list)]
    # A project of intents and slots has its intents, which are strings, under `label` or `cats`.
    return max(lists, key=lambda items: (bool(items) and not isinstance(items[0], str), len(items)), default=None)


def _mention(item: Any, text: str) -> Mention | None:
    match item:
        case [start, end, str(kind)] | [int(), int(start), int(end), str(kind)]:
            return Mention(kind, _whole(start), _whole(end))
        case [int(start), int(end), str(kind), str(words)]:  # Scripts add the words, after the type or before it.
            is_turned = words != text[start:end] and (kind == text[start:end] or (kind in text and words not in text))
            return Mention(words, start, end, kind) if is_turned else Mention(kind, start, end, words)
        case {"start_offset": start, "end_offset": end, "label": kind}:
            return Mention(kind, _whole(start), _whole(end), item.get("text", ""), item.get("score"))
    return None


def _whole(offset: Any) -> Any:
    """Data frames write 4 as 4.0 or "4"."""
    is_whole = isinstance(offset, float | str) and (digits := str(offset).removesuffix(".0")).isdecimal()
    return int(digits) if is_whole and len(digits) < 19 else offset
