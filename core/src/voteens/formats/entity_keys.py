"""Which key of a JSON document holds the entities that are wanted, in any format. The first rule that applies wins.

1. `--columns` names the text's key and theirs; or the text's, the gold one's and the predicted one's.
2. A key says whose they are, as `gold` or `pred_entities` does. Beside it, a plain `entities` is the other side.
3. An output with a second list of entities under a name that says nothing is refused, as either may be gold.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import attrs

from voteens.base.errors import nearest_hint
from voteens.formats.column_names import COLUMNS_OPTION, TEXT_KEYS, hinted_side, plain_name, side_of
from voteens.interfaces.source import Source, lists_entities

_PLAIN = ("entities", "ents", "spans", "label", "labels", "annotations", "ner", "mentions")
_OTHER_THINGS = re.compile("tokens|words|sent(ence)?s|relations?|events|comments|options|versions|meta|.*chunks")
_OPENS_JSON = re.compile(r"\s*(```\w*\s*)?[\[{]")


def with_wanted_keys(source: Source) -> Source:
    """The file as it is or, where there was a choice, with what is wanted under `id`, `text` and `entities`."""
    source = _with_named_keys(_unwrapped(source))
    records = [each for each in source.sample if isinstance(each, dict) and not isinstance(each.get("data"), dict)]
    keys = list(dict.fromkeys(key for record in records for key, value in record.items() if _may_list(key, value)))
    filled = [key for key in keys if any(lists_entities(record.get(key)) for record in records)]
    given = source.options.columns or ()
    text = next((name for name in given[:1] if any(isinstance(each.get(name), str) for each in records)), None)
    if named := [name for name in given[1:] if name in keys and (text or filled)]:
        wanted, is_pair = named[0 if source.options.side == "gold" else -1], len(named) > 1
    elif not (filled and source.options.needs_labels) or (choice := _choice(source, records, keys, filled)) is None:
        return source
    else:
        wanted, is_pair = choice
    unwanted = {key for key in keys if key in filled or key in _PLAIN or hinted_side(key)}

    def chosen(record: Any) -> Any:
        if not isinstance(record, dict):
            return record
        rest = {key: value for key, value in record.items() if key not in unwanted}
        renamed = {new: record[old] for new, old in (("text", text), ("entities", wanted)) if old in record}
        return rest | renamed

    rewritten = source.with_records(lambda: ((line, chosen(record)) for line, record in source.records()))
    return attrs.evolve(rewritten, paired=source.paired and not is_pair)


def _choice(
    source: Source, records: Sequence[dict[str, Any]], keys: Sequence[str], filled: Sequence[str]
) -> tuple[str, bool] | None:
    """The key, and whether the other side is there too. None if the format can be left to find it."""
    side, line = source.options.side, next(source.records())[0]
    # A tagger may have found nothing, but an empty `ref` or `auto` is only a note.
    sided = [key for key in keys if any(each.get(key) for each in records) or side_of(key, "") == side == "predicted"]
    gold, predicted = ([key for key in sided if hinted_side(key) == each] for each in ("gold", "predicted"))
    rest = [key for key in filled if not hinted_side(key)] or [key for key in keys if key in _PLAIN][:1]
    if not (gold or predicted) and (len(rest) < 2 or side != "predicted"):
        return None
    gold, predicted = gold or rest, predicted or rest
    wanted, unwanted = (gold, predicted) if side == "gold" else (predicted, gold)
    if len(wanted) > 1:
        listed = ", ".join(f"'{key}'" for key in wanted[:5])
        fault = f"several keys may hold the {side or 'predicted'} entities: {listed}"
        raise source.error(line, f"{fault}. Say which to read with {COLUMNS_OPTION}, perhaps as text,{wanted[-1]}.")
    if wanted and unwanted and side is None:
        wanted = unwanted if unwanted[0] in _PLAIN else wanted
        fault = f"two keys hold entities, and {COLUMNS_OPTION} does not say which to read"
        source.repair(line, fault, f"'{wanted[0]}' is read")
    return (wanted or unwanted)[0], bool(wanted and unwanted)


def _may_list(key: str, value: Any) -> bool:
    if _OTHER_THINGS.fullmatch(plain_name(key)):
        return False
    if isinstance(value, str):  # A language model's reply, as it came.
        return hinted_side(key) is not None and _OPENS_JSON.match(value) is not None
    if isinstance(value, dict):  # Each type with its strings.
        return all(isinstance(each, list) for each in value.values())
    return value is None or (isinstance(value, list) and all(isinstance(each, list | dict) for each in value))


def _with_named_keys(source: Source) -> Source:
    """With the keys that `--text-column` and `--id-column` name as `text` and `id`. A null text is an empty one."""
    named = {"text": source.options.text_column, "id": source.options.id_column}
    first = source.sample[0] if any(named.values()) and source.sample else None
    # Keys that lie inside "data" are left to the format that knows that shape.
    if not isinstance(first, dict) or (isinstance(first.get("data"), dict) and first["data"].keys() & named.values()):
        return source

    def records() -> Iterator[tuple[int, Any]]:
        for line, record in source.records():
            given = record if isinstance(record, dict) else {}
            if lacking := [key for key in named.values() if key and key not in given]:
                raise source.error(line, f"this record has no key '{lacking[0]}'. {nearest_hint(lacking[0], given)}")
            rest = {key: value for key, value in given.items() if key not in named.values()}
            renamed = {new: given[old] for new, old in named.items() if old}
            yield line, rest | renamed | ({"text": ""} if renamed.get("text", "") is None else {})

    next(records())  # Detection passes over faults.
    return source.with_records(records)


def _unwrapped(source: Source) -> Source:
    """A file that is one object round a list of documents, as `{"documents": [...]}` is."""
    match source.sample:
        case [dict(whole)] if not any(isinstance(whole.get(key), str) for key in TEXT_KEYS):
            lists = [
                value
                for key, value in whole.items()
                if isinstance(value, list) and any(_is_document(source, key, each) for each in value)
            ]
            if len(lists) == 1 and len(records := list(islice(source.records(), 2))) == 1:
                return source.with_records(lambda: ((records[0][0], each) for each in lists[0] if each is not None))
    return source


def _is_document(source: Source, key: str, value: Any) -> bool:
    match value:
        case [str(), {"entities": list()}]:
            return True
        case dict() if isinstance(value.get(source.options.text_column or "text"), str):
            return any(map(lists_entities, value.values())) or not (lists_entities([value]) or key in _PLAIN)
    return False
