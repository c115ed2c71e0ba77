"""GLiNER's training data: tokens, and entities by the numbers of their first and last token."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import attrs

from voteens import Entity, Scheme, Sentence, Source, other_fields

_TOKENS, _ENTITIES = "tokenized_text", "ner"
_SHAPE = '{"tokenized_text": ["Mira", "Sen", "left"], "ner": [[0, 1, "PER"]]}'


@attrs.frozen
class Gliner:
    """GLiNER's training data. An entity is its first token, its last token and its type."""

    keeps_nesting: ClassVar[bool] = True
    cannot_hold: ClassVar[tuple[str, ...]] = ("scores",)

    def recognise(self, source: Source) -> float:
        first = source.sample[0] if source.sample else None
        return 0.96 if isinstance(first, dict) and isinstance(first.get(_TOKENS), list) and _ENTITIES in first else 0

    def read(self, source: Source) -> Iterator[Sentence]:
        for line, record in source.records():
            tokens = record.get(_TOKENS) if isinstance(record, dict) else None
            if not isinstance(tokens, list) or not all(isinstance(each, str) and each for each in tokens):
                raise source.error(line, f'"{_TOKENS}" must be a list of words. A record is like {_SHAPE}')
            items = record.get(_ENTITIES, False) if source.options.needs_labels else []
            if not isinstance(items, list | None):
                raise source.error(line, f'this record has no list under "{_ENTITIES}". A record is like {_SHAPE}')
            yield Sentence(
                tuple(tokens),
                tuple(dict.fromkeys(_entity(source, line, item, len(tokens)) for item in items or ())),
                lines=(line,) * len(tokens),
                abstains=items is None,
                id=record.get("id"),
                fields=other_fields(record, (_TOKENS, _ENTITIES)),
            )

    def write(self, sentences: Iterable[Sentence], scheme: Scheme) -> Iterator[str]:
        yield "["
        for number, sentence in enumerate(sentences):
            record: dict[str, Any] = {} if sentence.id is None else {"id": sentence.id}
            entities = [[each.token_start, each.token_end - 1, each.type] for each in sentence.entities]
            record |= {_TOKENS: sentence.tokens, _ENTITIES: None if sentence.abstains else entities}
            record |= other_fields(sentence.fields, (_TOKENS, _ENTITIES))
            yield ("," if number else "") + "\n" + json.dumps(record, ensure_ascii=False)
        yield "\n]\n"


def _entity(source: Source, line: int, item: Any, length: int) -> Entity:
    match item:
        case [int(first), int(last), str(kind)] if 0 <= first <= last < length:
            return Entity(kind, first, last + 1)
    problem = f"an entity needs its first and its last token, from 0 to {length - 1}, and a type"
    raise source.error(line, f"{problem}. A record is like {_SHAPE}")
