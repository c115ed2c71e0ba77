"""Which key of a JSON document holds the entities that are wanted, in any format. The first rule that applies wins.

1. `--columns` names the text's key and theirs; or the text's, the gold one's and the predicted one's.
2. A key says whose they are, as `gold` or `pred_entities` does. Beside it, a plain `entities` is the other side.
3. An output with a second list of entities under a name that says nothing is refused, as either may be gold.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import attrs

from voteens.formats.column_names import COLUMNS_OPTION, TEXT_KEYS, hinted_side, plain_name, side_of
from voteens.interfaces.source import Source

_PLAIN = ("entities", "ents", "spans", "label", "labels", "annotations", "ner", "mentions")
_OTHER_THINGS = re.compile("tokens|words|sent(ence)?s|relations?|events|comments|options|versions|meta|.*chunks")
_TYPE_KEY = re.compile("type|labels?|tag|category|entity(group|type)?")
_OPENS_JSON = re.compile(r"\s*(```\w*\s*)?[\[{]")


def with_wanted_entities(source: Source) -> Source:
    """The file as it is or, where there was a choice, with each record's wanted list alone, under `entities`."""
    source = _unwrapped(source)
    records = [each for each in source.sample if isinstance(each, dict) and not isinstance(each.get("data"), dict)]
    keys = list(dict.fromkeys(key for record in records for key, value in record.items() if _may_list(key, value)))
    filled = [key for key in keys if any(_has_entities(record.get(key)) for record in records)]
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

    rewritten = _with_records(source, ((line, chosen(record)) for line, record in source.records()))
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


def _has_entities(value: Any) -> bool:
    match value:
        case [dict(first), *_]:
            return any(_TYPE_KEY.fullmatch(plain_name(key)) for key in first)
        case [list(first), *_]:
            return 2 <= len(first) <= 5 and any(isinstance(each, str) for each in first)
    return False


def _unwrapped(source: Source) -> Source:
    """A file that is one object round a list of documents, as `{"documents": [...]}` is."""
    match source.sample:
        case [dict(whole)] if not any(isinstance(whole.get(key), str) for key in TEXT_KEYS):
            lists = [value for value in whole.values() if isinstance(value, list) and any(map(_is_document, value))]
            if len(lists) == 1 and len(records := list(source.records())) == 1:
                return _with_records(source, ((records[0][0], each) for each in lists[0] if each is not None))
    return source


def _is_document(value: Any) -> bool:
    match value:
        case [str(), {"entities": list()}]:
            return True
        case {"text": str()}:
            return any(map(_has_entities, value.values()))
    return False


def _with_records(source: Source, records: Iterable[tuple[int, Any]]) -> Source:
    """Each stays on its line."""

    def pieces() -> Iterator[str]:
        reached = 1
        for line, record in records:
            yield "\n" * (line - reached) + json.dumps(record) + " "
            reached = line

    return attrs.evolve(source, text="".join(pieces()))
