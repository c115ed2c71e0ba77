"""voteens's own format for documents: a JSON object to a line, with a text and entities by character offsets."""

from collections.abc import Iterable, Iterator
from typing import Any

import attrs

from voteens.base.json_records import json_line
from voteens.corpus.documents import Document, Mention
from voteens.corpus.sentences import UNANSWERED_BY, unanswered_in
from voteens.formats.column_names import COLUMNS_OPTION
from voteens.interfaces.source import Source, other_fields

_SHAPE = '{"text": "Mira left.", "entities": [{"type": "PER", "start": 0, "end": 4}]}'


@attrs.frozen
class SpansFormat:
    """A document to a line, as JSON: its text, and its entities by character offsets."""

    def recognise(self, source: Source) -> float:
        if not source.sample or not isinstance(first := source.sample[0], dict) or "text" not in first:
            return 0
        found = [each["entities"] for each in source.sample if isinstance(each, dict) and "entities" in each]
        if found and all(map(_is_own, found)):
            # A tagger's output may have more to say than this format reads.
            return 0.85 if any("start_char" in item for items in found for item in items or ()) else 0.9
        # It has a text, so the message about it should be this format's rather than that of tokens.
        return 0.81 if isinstance(first["text"], str) and "tokens" not in first else 0

    def read_documents(self, source: Source) -> Iterator[Document]:
        for line, record in source.records():
            if not isinstance(record, dict) or "text" not in record:
                raise source.error(line, f'this record has no "text". A line is like {_SHAPE}')
            items = record.get("entities", "") if source.options.needs_labels else None
            if "entities" not in record and source.options.side == "predicted" and _some_have_entities(source):
                source.repair(line, "a record has no list of entities", "the tagger is taken to abstain on it")
                items = None
            if not _is_own(items):
                problem = 'an entity needs a "type", a "start" and an "end"'
                if not isinstance(items, list):
                    problem = 'this record has no list of "entities" (null, if they are not known)'
                    problem += f". If they have another key, name the two with {COLUMNS_OPTION}, as in text,people"
                raise source.error(line, f"{problem}. A line is like {_SHAPE}")
            entities = tuple(
                Mention(
                    item["type"],
                    item["start"],
                    item["end"],
                    item.get("text"),
                    item.get("confidence", item.get("score")),
                )
                for item in items or ()
            )
            yield Document(
                record["text"],
                entities,
                record.get("id"),
                abstains=items is None,
                unanswered_by=unanswered_in(record),
                line=line,
                fields=other_fields(record, [UNANSWERED_BY]),
            )

    def write_documents(self, documents: Iterable[Document]) -> Iterator[str]:
        return (json_line(document.to_dict()) for document in documents)


def _some_have_entities(source: Source) -> bool:
    return any(isinstance(each, dict) and "entities" in each for each in source.sample)


def _is_own(items: Any) -> bool:
    if not isinstance(items, list):
        return items is None
    return all(isinstance(item, dict) and None not in map(item.get, ("type", "start", "end")) for item in items)
