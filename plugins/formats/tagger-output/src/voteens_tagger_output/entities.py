"""The many spellings of one entity, and of a list of them."""

import json
import re
from collections.abc import Sequence
from typing import Any

from voteens import Mention

# Keys as `plain` gives them. Where an object has several of a kind, the earliest here is taken.
_TYPE = (
    *("entitygroup", "type", "label", "entitytype", "entitylabel", "tag", "category", "class", "labels"),
    *("extractionclass", "entity"),
)
_STRING = (
    *("text", "word", "span", "mention", "entitytext", "entityname", "name", "value", "surface", "extractiontext"),
    "entity",
)
_START = ("startchar", "charstart", "startoffset", "beginoffset", "startpos", "start", "begin", "startindex", "offset")
_END = ("endchar", "charend", "endoffset", "endpos", "end", "endindex", "stop")
_SCORE = ("score", "confidence", "confidencescore", "probability", "prob")
_FENCED = re.compile(r"```\w*(.*?)```", re.DOTALL)
PREFIXED = re.compile("[BIESLU]-.")
_OCCURRENCES = ("mentions", "matches", "occurrences", "instances")


def plain(item: dict[str, Any]) -> dict[str, Any]:
    """So that `start_char`, `startChar` and `StartChar` are one key."""
    return {key.replace("_", "").lower(): value for key, value in item.items()}


def first_of(item: dict[str, Any], keys: Sequence[str]) -> Any:
    return next((item[key] for key in keys if item.get(key) is not None), None)


def listed(value: Any) -> Any:
    """A list of entities from whatever holds them, or else the value as it is."""
    items = _unwrapped(value)
    return [each for item in items for each in occurrences(item)] if isinstance(items, list) else items


def _unwrapped(value: Any) -> Any:
    match value:
        case str():  # A language model's reply, as it came.
            try:
                parsed = json.loads(found[1] if (found := _FENCED.search(value)) else value)
            except (ValueError, RecursionError):
                return value
            return _unwrapped(parsed) if isinstance(parsed, list | dict) else value
        case {"entities": list(inner)}:
            return inner
        case dict() if _is_by_field(value):
            return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
        case dict():  # Each type with its strings or its entities.
            pairs = (
                (kind, x) for kind, given in value.items() for x in (given if isinstance(given, list) else [given])
            )
            return [({"type": kind} | x) if isinstance(x, dict) else [x, kind] for kind, x in pairs if x is not None]
    return value


def occurrences(item: Any) -> list[Any]:
    """An item for each place of an entity, with its offsets as keys of its own."""
    match item:
        case {"points": [*points], "label": list(labels)} if points and labels:  # Dataturks's. Ends are inclusive.
            return [_exclusive(point, label) for point in points for label in labels]
        case {"char_interval": {"start_pos": int(), "end_pos": int()} as interval}:  # LangExtract's.
            return [item | interval]
        case dict() if any(key in item for key in _OCCURRENCES) and first_of(plain(item), _START) is None:
            key = next(key for key in _OCCURRENCES if key in item)
            if isinstance(given := item[key], list) and given and all(isinstance(each, dict) for each in given):
                return [_within({name: item[name] for name in item if name != key}, each) for each in given]
    return [item]


def _exclusive(point: Any, label: Any) -> Any:
    match point:
        case {"end": int(end)}:
            return point | {"end": end + 1, "label": label}
    return point


def _within(entity: dict[str, Any], occurrence: dict[str, Any]) -> dict[str, Any]:
    """The type is the entity's, since that of a mention says whether it is a name or a noun."""
    match occurrence:
        case {"text": {"content": str(words)} as place}:  # Google's. It writes -1, or nothing, for no offset.
            start = plain(place).get("beginoffset")
            known = {"start": start, "length": len(words)} if isinstance(start, int) and start >= 0 else {}
            occurrence = {"text": words, "score": occurrence.get("probability")} | known
    return entity | occurrence | {key: entity[key] for key in entity if key.replace("_", "").lower() in _TYPE}


def _is_by_field(value: dict[str, Any]) -> bool:
    """Whether it has a list of starts, one of ends and so on, as a Hugging Face data set stores objects."""
    lengths = {len(each) if isinstance(each, list) else None for each in value.values()}
    return len(lengths) == 1 and None not in lengths and not plain(value).keys().isdisjoint(_START)


def is_from_a_pipeline(item: dict[str, Any]) -> bool:
    return "entity_group" in item or item.keys() >= {"entity", "word", "score", "start"}


def is_piece(item: Any) -> bool:
    """Whether it comes from a tagger of tokens, and so may be only a part of a word or of an entity."""
    if not isinstance(item, dict):
        return False
    if is_from_a_pipeline(item):
        return True
    mention = mention_of(item)
    return mention is not None and mention.start is not None and PREFIXED.match(mention.type) is not None


def mention_of(item: Any) -> Mention | None:
    """A bare string has no start."""
    item = _from_row(item) if isinstance(item, list) else plain(item) if isinstance(item, dict) else {}
    if (key := next((key for key in _TYPE if key in item), None)) is None:
        return None
    match item[key]:
        case str(kind) | [str(kind)]:
            score = first_of(item, _SCORE)
        case [{"value": str(kind)} as label, *_]:  # Flair's.
            score = first_of(label, _SCORE)
        case _:
            return None
    string = next((item[name] for name in _STRING if name != key and isinstance(item.get(name), str)), None)
    start, end = first_of(item, _START), first_of(item, _END)
    match start, end, item.get("length"), first_of(item, ("span", "offsets", "position")):
        case int(), None, int(length), _:
            end = start + length
        case ([int(start), int(end)], None, _, _) | (None, None, _, [int(start), int(end)] | [[int(start), int(end)]]):
            pass
    if (start is None) != (end is None) or (start is None and string is None):
        return None
    return Mention(kind, start, end, string or "", score)


def _from_row(row: list[Any]) -> dict[str, Any]:
    """An entity from a list of values. If it has two strings, the second is the type."""
    strings, numbers, scores = ([each for each in row if type(each) is kind] for kind in (str, int, float))
    if len(strings) not in (1, 2) or len(numbers) not in (0, 2) or len(strings + numbers + scores[:1]) < len(row):
        return {}
    fields = (("type", "text"), strings[::-1]), (("start", "end"), numbers), (("score",), scores)
    return {name: value for names, values in fields for name, value in zip(names, values, strict=False)}
