"""The many spellings of a tagger's record."""

import re
from collections.abc import Mapping
from typing import Any

import attrs

from voteens import Mention, Source, other_fields
from voteens_tagger_output.entities import first_of, is_piece, listed, mention_of, plain
from voteens_tagger_output.marks import CONTINUING, mark_and_type, named
from voteens_tagger_output.unknown_keys import Numbers, possible_offsets

SHAPE = '{"text": "Mira left.", "entities": [{"start": 0, "end": 4, "label": "PER", "score": 0.9}]}'
_TEXT = ("text", "sentence", "content", "input", "document")
_ID = ("id", "docid", "documentid")
_LIST = (
    *("entities", "namedentities", "ents", "spans", "predictions", "ner", "label", "labels", "annotations"),
    *("mentions", "output", "response", "result", "results", "extractions", "annotation"),
)
# Data frames write 4 as 4.0, and `json.dumps(..., default=str)` a NumPy integer as "4".
_WHOLE = re.compile(r"(-?[0-9]{1,18})(\.0)?")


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
    has_pairs: bool = False
    """No key says which string is an entity's type."""
    unread: Mapping[int, Numbers] = attrs.field(factory=dict)
    """For each bare string, by its place in `mentions`, the numbers that it has under unknown keys."""
    fields: Mapping[str, Any] = attrs.field(factory=dict)


def parts_of(record: Any) -> tuple[Any, Any, Any]:
    """The text, the id and the entities. The last is False if the record has no place for them."""
    match record:
        case [str(text), dict(rest)]:  # spaCy's training examples.
            return text, *parts_of(rest)[1:]
        case dict():
            record = plain(record)
            values = (listed(record[key]) for key in _LIST if key in record)
            given = [value for value in values if isinstance(value, list | None)]
            items = next(filter(None, given), given[0] if given else False)
            return first_of(record, _TEXT), first_of(record, _ID), items
    return None, None, listed(record) if isinstance(record, list | None) else False


def read_record(source: Source, line: int, record: Any) -> Record:
    return attrs.evolve(_labelled(source, line, record), fields=_fields(record))


def _fields(record: Any) -> dict[str, Any]:
    """Without the keys that `parts_of` reads."""
    match record:
        case [str(), dict(rest)]:
            return _fields(rest)
        case dict():
            keys = plain({key: key for key in record})
            read_keys = [
                keys[name] for name in _LIST if name in keys and isinstance(listed(record[keys[name]]), list | None)
            ]
            for names in (_TEXT, _ID):
                read_keys += [keys[name] for name in names if name in keys and record[keys[name]] is not None][:1]
            return other_fields(record, read_keys)
    return {}


def _labelled(source: Source, line: int, record: Any) -> Record:
    text, known_id, items = parts_of(record)
    if items is False and source.options.side == "predicted" and (text is not None or known_id is not None):
        source.repair(line, "a record has no list of entities", "the tagger is taken to abstain on it")
        items = None
    if items is None or not source.options.needs_labels:
        return Record(line, text, known_id, None)
    if items is False:
        raise source.error(line, f"this record has no list of entities. A line is like {SHAPE}")
    mentions = [
        attrs.evolve(each, type=named(source, line, each.type, item)) for item in items if (each := mention_of(item))
    ]
    if len(mentions) < len(items):
        raise source.error(line, f"an entity needs a type, and offsets or its text. A line is like {SHAPE}")
    if not (any(map(is_piece, items)) and all(isinstance(item, dict) for item in items)):
        unread = {at: possible_offsets(items[at], each.text) for at, each in enumerate(mentions) if each.start is None}
        has_pairs = all(isinstance(item, list) for item in items)
        return Record(line, text, known_id, tuple(mentions), has_pairs=has_pairs, unread=unread)
    continuing = set()
    for at, (item, mention) in enumerate(zip(items, mentions, strict=True)):
        if mention.start is None:
            raise source.error(line, "a piece has no offsets. Run the pipeline with a fast tokenizer.")
        if not all(offsets := [_WHOLE.fullmatch(str(each)) for each in (mention.start, mention.end)]):
            raise source.error(line, "an entity's start and end must be whole numbers.")
        start, end = (int(each[1]) for each in offsets if each)
        try:
            score = None if mention.confidence is None else float(mention.confidence)
        except (TypeError, ValueError, OverflowError):
            raise source.error(line, "an entity's score must be a number.") from None
        mark, kind = mark_and_type(source, line, mention.type, item)
        before = items[at - 1].get("index") if at else None
        if mark in CONTINUING and at and (not isinstance(before, int) or item.get("index") == before + 1):
            continuing.add(at)
        mentions[at] = Mention(kind, start, end, mention.text, score)
    return Record(line, text, known_id, tuple(mentions), True, frozenset(continuing))
