"""Sentences of tokens, with entities by their tokens."""

from collections.abc import Iterable, Mapping
from itertools import accumulate, chain
from typing import Any

import attrs
import numpy as np

from voteens.corpus.text import Text

UNANSWERED_BY = "unanswered_by"


@attrs.frozen
class Entity:
    """An entity of one sentence. Ends are exclusive."""

    type: str
    token_start: int
    token_end: int
    confidence: float | None = None
    """The chance that the entity is exactly right, if a model found it."""
    text: str | None = None
    """The entity as typed, which is `sentence.text[start:end]`. None unless the sentence came from raw text."""
    start: int | None = None
    end: int | None = None


_ENTITY_FIELDS = tuple(attrs.fields_dict(Entity))


def _given_fields(entity: Entity) -> dict[str, Any]:
    return {name: value for name in _ENTITY_FIELDS if (value := getattr(entity, name)) is not None}


@attrs.frozen
class Sentence:
    """Tokens and their entities. In the `tokens` task each token is an entity whose type is its label."""

    tokens: tuple[str, ...]
    entities: tuple[Entity, ...] = ()
    columns: Mapping[str, tuple[str, ...]] = attrs.field(factory=dict)
    starts_document: bool = False
    text: str | None = None
    """From raw text: the line that the sentence is in or, if that is very long, the sentence alone."""
    text_offset: int = 0
    """Where `text` starts in its line."""
    file: str = attrs.field(default="", eq=False)
    lines: tuple[int, ...] = attrs.field(default=(), eq=False)
    """The line of the file that each token is on."""
    abstains: bool = attrs.field(default=False, kw_only=True)
    """True if the sentence is unlabelled or has no answer. That does not mean that it has no entities."""
    unanswered_by: tuple[str, ...] = attrs.field(default=(), kw_only=True, eq=False)
    """The model's members that gave no answer here. Unless the sentence `abstains`, the other members decided."""
    id: int | str | None = attrs.field(default=None, kw_only=True, eq=False)
    """The id of its record, or of the document that it was cut from."""
    fields: Mapping[str, Any] = attrs.field(factory=dict, kw_only=True, eq=False, repr=False)
    """The other fields of its record, or of the document that it was cut from."""

    def to_dict(self) -> dict[str, Any]:
        """A record of the `jsonl` format."""
        record: dict[str, Any] = {} if self.id is None else {"id": self.id}
        if self.text is not None:
            record["text"] = self.text
        record["tokens"] = list(self.tokens)
        record["entities"] = None if self.abstains else list(map(_given_fields, self.entities))
        if self.text is not None and self.lines:
            record["line"] = self.lines[0]
        if self.text_offset:
            record["text_offset"] = self.text_offset
        if self.columns:
            record["columns"] = {name: list(values) for name, values in self.columns.items()}
        if self.starts_document:
            record["starts_document"] = True
        return with_fields(record, self.fields, self.unanswered_by)


def with_fields(record: dict[str, Any], fields: Mapping[str, Any], unanswered_by: tuple[str, ...]) -> dict[str, Any]:
    """The record, and after its own keys the other fields that do not clash with them."""
    if unanswered_by:
        record = record | {UNANSWERED_BY: list(unanswered_by)}
    return record | {key: value for key, value in fields.items() if key not in record} if fields else record


def unanswered_in(record: Mapping[str, Any]) -> tuple[str, ...]:
    """The members that a record says gave no answer for it."""
    return tuple(map(str, names)) if isinstance(names := record.get(UNANSWERED_BY), list) else ()


def text_of(sentences: Iterable[Sentence]) -> Text:
    """Without the sentences that have no token."""
    listed = [sentence for sentence in sentences if sentence.tokens]
    tokens = [sentence.tokens for sentence in listed]
    columns = {
        name: tuple(chain.from_iterable(s.columns.get(name) or ("",) * len(s.tokens) for s in listed))
        for name in dict.fromkeys(name for sentence in listed for name in sentence.columns)
    }
    offsets = np.fromiter(accumulate(map(len, tokens), initial=0), np.int64)
    documents = accumulate(index > 0 and each.starts_document for index, each in enumerate(listed))
    return Text(tuple(chain.from_iterable(tokens)), offsets, columns, np.fromiter(documents, np.int64))
