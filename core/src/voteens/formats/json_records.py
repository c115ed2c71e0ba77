"""From JSON objects that have tokens to sentences. Their keys are chosen between as a table's columns are."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import attrs

from voteens.base.errors import VoteensError
from voteens.base.limits import MAX_COLUMNS, MAX_SENTENCE_TOKENS
from voteens.base.repairs import shown
from voteens.corpus.sentences import UNANSWERED_BY, Entity, Sentence, unanswered_in
from voteens.corpus.spans import OUTSIDE
from voteens.formats.column_names import (
    COLUMNS_OPTION,
    TOKEN_NAMES,
    find_name,
    label_names,
    names_labels,
    plain_name,
    side_of,
)
from voteens.formats.document_checks import checked_id
from voteens.formats.label_columns import LabelChooser
from voteens.formats.label_parsing import trimmed_type
from voteens.formats.table import too_long
from voteens.formats.tags import Labelled, abstaining, with_entities
from voteens.interfaces.source import Source, other_fields

Record: TypeAlias = dict[str, Any]

SHAPE = '{"tokens": ["Patna"], "entities": [{"type": "LOC", "token_start": 0, "token_end": 1}]}'
_ENTITIES = "entities"
_OWN_KEYS = ("columns", "starts_document", "line", "text_offset")
_SURROGATE = re.compile("[\ud800-\udfff]")


def sentences_of(source: Source, records: Sequence[tuple[int, Record]]) -> Iterator[Sentence]:
    """`records` are those of a whole file, each with its line."""
    bare = [_unlabelled(source, line, record) for line, record in records]
    if not (records and source.options.needs_labels):
        return (sentence for sentence, _ in bare)
    read, other = _label_keys(source, records[0][0], [(len(s.tokens), record) for s, record in bare], records[0][1])
    # Where other records list entities, an empty list says that there are none, and not that the labels are missing.
    lists_entities = any(isinstance(x := each.get(read[0]), list) and _holds_entities(read[0], x) for _, each in bare)
    labelled = [
        (s, ()) if lists_entities and record.get(read[0]) == [] else _labelled(source, line, s, record, read, other)
        for (line, _), (s, record) in zip(records, bare, strict=True)
    ]
    if all(sentence.abstains for sentence, _ in labelled) and not any(key in each for _, each in bare for key in read):
        raise _no_labels(source, records[0][0])
    return with_entities(source, labelled)


def _token_key(source: Source, line: int, record: Record) -> str:
    lists = [key for key, value in record.items() if isinstance(value, list)]
    given = [plain_name(name) for name in (source.options.columns or ())[:1]]
    if (at := find_name(lists, [*given, *TOKEN_NAMES])) is None:
        keys = ", ".join(map(shown, list(record)[:12]))
        fix = f"If one of its keys holds a text, name it with --text-column: {keys}."
        raise source.error(line, f"this object has no list of tokens. A line is like {SHAPE} {fix}")
    return lists[at]


def _unlabelled(source: Source, line: int, record: Record) -> tuple[Sentence, Record]:
    """The sentence, and the rest of the record."""
    options, token_key = source.options, _token_key(source, line, record)
    tokens = _strings(source, line, token_key, record[token_key])
    if "" in tokens:
        raise source.error(line, f"token {tokens.index('')} (counting from 0) is empty. Remove it.")
    if len(tokens) > MAX_SENTENCE_TOKENS:
        raise too_long(source, line)
    extras = record.get("columns", {})
    if not isinstance(extras, dict):
        raise source.error(line, '"columns" must be an object with a list for each extra column.')
    columns = {name: _strings(source, line, name, values, len(tokens)) for name, values in extras.items()}
    _strings(source, line, "columns", list(columns))
    rest = {key: value for key, value in record.items() if key not in (token_key, UNANSWERED_BY) and _is_text(key)}
    if not options.needs_labels:
        columns |= _extras(rest, len(tokens), [key for key in rest if names_labels(key, options.task)])
    by_token = [
        key for key, value in rest.items() if isinstance(value, list) and _is_by_token(source, key, value, tokens)
    ]
    sentence = Sentence(
        tokens,
        (),
        columns,
        record.get("starts_document") is True,
        file=source.name,
        lines=(line,) * len(tokens),
        unanswered_by=unanswered_in(record),
        id=checked_id(source, line, record.get(options.id_column or "id")),
        fields=other_fields(rest, [*_OWN_KEYS, *by_token, options.id_column or "id"]),
    )
    return sentence, rest


def _is_by_token(source: Source, key: str, values: Sequence[Any], tokens: Sequence[str]) -> bool:
    """Whether a list holds labels or an extra column, and so is no field of the record."""
    return len(values) == len(tokens) or names_labels(key, source.options.task)


def _extras(record: Record, length: int, but: Sequence[str | None]) -> dict[str, tuple[str, ...]]:
    return {
        key: tuple(values)
        for key, values in record.items()
        if key not in but and isinstance(values, list) and len(values) == length and all(map(_is_text, values))
    }


def _label_keys(
    source: Source, line: int, records: Sequence[tuple[int, Record]], first: Record
) -> tuple[list[str], str | None]:
    """The keys to read, and that of the other side's labels. Each record comes with its number of tokens."""
    options, task = source.options, source.options.task

    def is_for_labels(key: str) -> bool:
        return key == _ENTITIES or side_of(key, task) is not None

    found = (key for _, record in records for key, value in record.items() if isinstance(value, list))
    keys = list(dict.fromkeys(found))
    # A tagger that failed on every sentence still has its key.
    keys += {key for _, record in records for key, x in record.items() if x is None and is_for_labels(key)} - {*keys}
    if len(keys) > MAX_COLUMNS:
        raise source.error(line, f"the objects have more keys with lists than the limit of {MAX_COLUMNS}.")
    given = [
        keys[at] for name in (options.columns or ())[1:] if (at := find_name(keys, [plain_name(name)])) is not None
    ]
    if len(given) > 1 and any(side_of(key, task) == "predicted" for key in given):
        keys = given
    elif given and options.columns and plain_name(given[-1]) == plain_name(options.columns[-1]) and not source.paired:
        return given[-1:], None
    elif _ENTITIES in keys:
        keys = [key for key in keys if is_for_labels(key)]
    if not any(key == _ENTITIES or names_labels(key, task) for key in keys):
        raise _no_labels(source, line)
    names = [_token_key(source, line, first), *("entity" if key == _ENTITIES else key for key in keys)]
    values = {at: _column(records, key) for at, key in enumerate(keys, 1)}
    unnamed = attrs.evolve(source, options=attrs.evolve(options, columns=None))
    labels = LabelChooser(unnamed, line, names, 0, values, is_pickable=True).choose()
    return [keys[at - 1] for at in labels.read], None if labels.other is None else keys[labels.other - 1]


def _column(records: Sequence[tuple[int, Record]], key: str) -> Sequence[str]:
    """A key's values as a table would have them. Entities stand as O, since only their key says whose they are."""
    cells: list[str] = []
    for length, record in records:
        values = record.get(key)
        if not isinstance(values, list):
            values = []
        elif _holds_entities(key, values):
            values = [OUTSIDE] * length
        cells += [x if type(x) is str else str(x) if type(x) is int else "" for x in values[:length]]
        cells += [""] * (length - len(values))
    return cells


def _holds_entities(key: str, values: list[Any]) -> bool:
    if key == _ENTITIES and not any(isinstance(value, str) for value in values):
        return True
    return isinstance(values[0], dict) if values else _ENTITIES in plain_name(key)


def _labelled(
    source: Source, line: int, sentence: Sentence, record: Record, read: Sequence[str], other: str | None
) -> Labelled:
    may_abstain, length = source.options.side == "predicted", len(sentence.tokens)
    if not isinstance(record.get(read[0]), list) and other is None:
        # Joined files may differ in their keys.
        lists = [key for key, value in record.items() if isinstance(value, list)]
        at = find_name(lists, (_ENTITIES, *label_names(source.options.task)))
        read = read if at is None else [lists[at]]
    if not isinstance(outer := record.get(read[0]), list):
        if read[0] == _ENTITIES and record.get(_ENTITIES, []) is None:
            return attrs.evolve(sentence, abstains=True), ()
        if outer is None and may_abstain:
            return abstaining(source, sentence, is_begun=False)
        raise _no_labels(source, line)
    if _holds_entities(read[0], outer):
        return attrs.evolve(sentence, entities=tuple(_entity(source, line, item) for item in outer)), ()
    sentence = attrs.evolve(sentence, columns={**sentence.columns, **_extras(record, length, [*read, other])})
    if may_abstain and length and (len(outer) < length or (len(outer) == length and outer[-1] is None)):
        return abstaining(source, sentence, is_begun=any(label is not None for label in outer))
    layers = {key: record[key] for key in read if isinstance(record.get(key), list)}
    spelt = {key: [str(x) if type(x) is int else x for x in labels] for key, labels in layers.items()}
    return sentence, [_strings(source, line, key, labels, length) for key, labels in spelt.items()]


def _no_labels(source: Source, line: int) -> VoteensError:
    return source.error(
        line,
        'this object has no list of "entities", "ner_tags", "tags" or "labels". If its labels have another key, '
        f"name the two keys with {COLUMNS_OPTION}, as in tokens,chunks.",
    )


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and not _SURROGATE.search(value)


def _strings(source: Source, line: int, key: str, values: Any, length: int | None = None) -> tuple[str, ...]:
    if not isinstance(values, list):
        raise source.error(line, f"{shown(key)} must be a list of strings.")
    for value in values:
        if not _is_text(value):
            raise source.error(line, f"{shown(key)} must be a list of Unicode strings, and it holds {_brief(value)}.")
    if length is not None and len(values) != length:
        raise source.error(line, f"there are {length} tokens, and {shown(key)} has {len(values)}. Give each token one.")
    return tuple(values)


def _entity(source: Source, line: int, item: Any) -> Entity:
    match item:
        case {"type": str(name), "token_start": start, "token_end": end} if {type(start), type(end)} == {int}:
            if _is_text(name):
                return Entity(trimmed_type(source, line, name), start, end, _confidence(source, line, item))
    raise source.error(
        line, f'an entity needs a "type", and whole numbers for "token_start" and "token_end". A line is like {SHAPE}'
    )


def _confidence(source: Source, line: int, item: dict[str, Any]) -> float | None:
    if (value := item.get("confidence")) is None:
        return None
    if type(value) in (int, float) and 0 <= value <= 1:
        return float(value)
    source.repair(line, "an entity's confidence is not a number from 0 to 1", "it is ignored", _brief(value))
    return None


def _brief(value: Any) -> str:
    return "a list or an object" if isinstance(value, list | dict) else json.dumps(value)[:60]
