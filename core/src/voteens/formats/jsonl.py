"""JSON lines: tokens with entities, as voteens writes them, or tokens with a label each."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import attrs

from voteens.base.repairs import shown
from voteens.corpus.corpus import Entity, Sentence
from voteens.corpus.labels import Scheme
from voteens.formats.column_names import names_labels
from voteens.formats.layout import COLUMNS_OPTION, TOKEN_NAMES, find_name, label_names, plain_name
from voteens.formats.tags import trimmed_type, with_entities
from voteens.interfaces.format import Source

_SHAPE = '{"tokens": ["Patna"], "entities": [{"type": "LOC", "token_start": 0, "token_end": 1}]}'
# What may stand between sentences, so that one array of them reads as lines of them do.
_BETWEEN = re.compile(r"[\s,\ufeff\x1a]*(?:(?:\[(?=\s*[{\]])|\])[\s,]*)*")
_OPENS_AN_OBJECT = re.compile(r'\s*(\[\s*)?\{\s*"[^\n"]*"\s*:')
_SURROGATE = re.compile("[\ud800-\udfff]")
# Valid inside a JSON string, but some programs end a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


@attrs.frozen
class Jsonl:
    """A JSON object to a line, with tokens and either entities or a label for each token."""

    keeps_nesting: ClassVar[bool] = True

    def recognise(self, source: Source) -> float:
        if _OPENS_AN_OBJECT.match(source.opening):
            return 0.8
        return 0.6 if source.extension in ("jsonl", "ndjson", "json") else 0

    def read(self, source: Source) -> Iterator[Sentence]:
        read = [_sentence(source, line, record) for line, record in _records(source)]
        labelled = with_entities(source, [(sentence, labels) for sentence, labels in read if labels is not None])
        return (sentence if labels is None else next(labelled) for sentence, labels in read)

    def write(self, sentences: Iterable[Sentence], scheme: Scheme) -> Iterator[str]:
        for sentence in sentences:
            record: dict[str, Any] = {} if sentence.text is None else {"text": sentence.text}
            record["tokens"] = sentence.tokens
            record["entities"] = [
                attrs.asdict(entity, filter=lambda _, value: value is not None) for entity in sentence.entities
            ]
            if sentence.text is not None and sentence.lines:
                record["line"] = sentence.lines[0]
            if sentence.text_offset:
                record["text_offset"] = sentence.text_offset
            if sentence.columns:
                record["columns"] = dict(sentence.columns)
            if sentence.starts_document:
                record["starts_document"] = True
            yield json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS) + "\n"


def _records(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    text, decoder = source.text, json.JSONDecoder()
    line, counted, position = 1, 0, 0
    while (gap := _BETWEEN.match(text, position)) and (position := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, position), position
        try:
            record, position = decoder.raw_decode(text, position)
        except RecursionError:
            raise source.error(line, f"the brackets of this JSON are too deep. A line is like {_SHAPE}") from None
        except ValueError as error:
            raise source.error(line, f"this is not valid JSON: {error}. A line is like {_SHAPE}") from None
        if not isinstance(record, dict):
            raise source.error(line, f"this is not a JSON object. A line is like {_SHAPE}")
        yield line, record


def _sentence(source: Source, line: int, record: dict[str, Any]) -> tuple[Sentence, list[str] | None]:
    """The sentence with its entities, or else with its labels beside it."""
    options = source.options
    lists = [key for key, value in record.items() if isinstance(value, list)]
    given = [plain_name(name) for name in options.columns or ()]
    if (token_key := find_name(lists, [*given[:1], *TOKEN_NAMES])) is None:
        raise source.error(line, f"this object has no list of tokens. A line is like {_SHAPE}")
    tokens = _strings(source, line, lists[token_key], record[lists[token_key]])
    if "" in tokens:
        raise source.error(line, f"token {tokens.index('')} (counting from 0) is empty. Remove it.")
    extras = record.get("columns", {})
    if not isinstance(extras, dict):
        raise source.error(line, '"columns" must be an object with a list for each extra column.')
    columns = {name: _strings(source, line, name, values, len(tokens)) for name, values in extras.items()}
    _strings(source, line, "columns", list(columns))
    sentence = Sentence(tokens, (), columns, record.get("starts_document") is True, lines=(line,) * len(tokens))

    if not options.needs_labels:
        for at, key in enumerate(lists):
            if at != token_key and not names_labels(key, options.task) and len(record[key]) == len(tokens):
                columns |= {key: tuple(record[key])} if all(map(_is_text, [key, *record[key]])) else {}
        return sentence, None
    label_key = find_name(lists, given[1:][-1:])
    if label_key is None and "entities" in lists:
        return attrs.evolve(sentence, entities=tuple(_entity(source, line, item) for item in record["entities"])), None
    if label_key is None and (label_key := find_name(lists, label_names(options.task))) is None:
        raise source.error(
            line,
            'this object has no list of "entities", "ner_tags", "tags" or "labels". If its labels have another key, '
            f"name the two keys with {COLUMNS_OPTION}, as in tokens,chunks.",
        )
    labels = [str(label) if type(label) is int else label for label in record[lists[label_key]]]
    for at, key in enumerate(lists):
        values = record[key]
        if at not in (token_key, label_key) and len(values) == len(tokens) and all(map(_is_text, [key, *values])):
            columns[key] = tuple(values)
    return sentence, list(_strings(source, line, lists[label_key], labels, len(tokens)))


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
                return Entity(trimmed_type(source, line, name), start, end)
    raise source.error(
        line, f'an entity needs a "type", and whole numbers for "token_start" and "token_end". A line is like {_SHAPE}'
    )


def _brief(value: Any) -> str:
    return "a list or an object" if isinstance(value, list | dict) else json.dumps(value)[:60]
