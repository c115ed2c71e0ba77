"""The many spellings of a tagger's record."""

from typing import Any

import attrs

from voteens import Mention, Source

SHAPE = '{"text": "Mira left.", "entities": [{"start": 0, "end": 4, "label": "PER", "score": 0.9}]}'
_TEXT = ("text", "sentence", "content", "input", "document")
_LIST = ("entities", "ents", "spans", "predictions", "ner", "label", "labels", "annotations", "mentions", "output")
_TYPE = ("entity_group", "type", "label", "entity_type", "tag", "category", "labels", "entity")
_STRING = ("text", "word", "span", "mention", "name", "value", "entity")
_START = ("start", "start_char", "start_offset", "start_pos", "begin")
_END = ("end", "end_char", "end_offset", "end_pos")
_SCORE = ("score", "confidence", "probability", "prob")


@attrs.frozen
class Record:
    line: int
    text: Any
    id: Any
    mentions: tuple[Mention, ...] | None
    """None if the tagger gave no answer. A bare string has no start."""
    is_in_pieces: bool = False
    continuing: frozenset[int] = frozenset()
    """The pieces whose label is `I-`, and that come straight after the piece before."""


def _first(item: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((item[key] for key in keys if item.get(key) is not None), None)


def parts_of(record: Any) -> tuple[Any, Any, Any]:
    """The text, the id and the entities. The last is False if the record has no place for them."""
    match record:
        case [str(text), dict(rest)]:  # spaCy's training examples.
            return text, *parts_of(rest)[1:]
        case dict():
            given = [record[key] for key in _LIST if key in record and isinstance(record[key], list | dict | None)]
            items = next(filter(None, given), given[0] if given else False)
            if isinstance(items, dict):  # Each type with its strings.
                listed = {kind: each if isinstance(each, list) else [each] for kind, each in items.items()}
                items = [{"type": kind, "text": string} for kind, strings in listed.items() for string in strings]
            return _first(record, _TEXT), record.get("id"), items
    return None, None, record if isinstance(record, list | None) else False


def is_piece(item: Any) -> bool:
    return isinstance(item, dict) and ("entity_group" in item or item.keys() >= {"entity", "word", "score"})


def mention_of(item: Any) -> Mention | None:
    match item:
        case [int(start), int(end), str(kind)]:
            return Mention(kind, start, end)
        case [str(string), str(kind)]:
            item = {"text": string, "type": kind}
    if not isinstance(item, dict) or (key := next((key for key in _TYPE if key in item), None)) is None:
        return None
    kind, string = item[key], _first(item, tuple(name for name in _STRING if name != key))
    start, end = _first(item, _START), _first(item, _END)
    if (start is None) != (end is None) or (start is None and not isinstance(string, str)):
        return None
    kind = kind[0] if isinstance(kind, list) and len(kind) == 1 else kind
    stated = string if isinstance(string, str) else ""
    return Mention(kind, start, end, stated, _first(item, _SCORE)) if isinstance(kind, str) else None


def read_record(source: Source, line: int, record: Any) -> Record:
    text, known_id, items = parts_of(record)
    if items is None or not source.options.needs_labels:
        return Record(line, text, known_id, None)
    if items is False:
        raise source.error(line, f"this record has no list of entities. A line is like {SHAPE}")
    mentions = [each for each in map(mention_of, items) if each]
    if len(mentions) < len(items):
        raise source.error(line, f"an entity needs a type, and offsets or its text. A line is like {SHAPE}")
    if not (items and all(map(is_piece, items))):
        return Record(line, text, known_id, tuple(mentions))
    continuing = set()
    for at, (item, mention) in enumerate(zip(items, mentions, strict=True)):
        if not type(mention.start) is type(mention.end) is int:
            raise source.error(line, "a piece has no offsets. Run the pipeline with a fast tokenizer.")
        try:
            score = None if mention.confidence is None else float(mention.confidence)
        except (TypeError, ValueError, OverflowError):
            raise source.error(line, "an entity's score must be a number.") from None
        prefix = mention.type[:2] if "entity_group" not in item else ""
        before = items[at - 1].get("index") if at else None
        if prefix in ("I-", "E-", "L-") and at and (not isinstance(before, int) or item.get("index") == before + 1):
            continuing.add(at)
        kind = mention.type[2:] if prefix in ("B-", "I-", "E-", "S-", "L-", "U-") else mention.type
        mentions[at] = attrs.evolve(mention, type=kind, confidence=score)
    return Record(line, text, known_id, tuple(mentions), True, frozenset(continuing))
