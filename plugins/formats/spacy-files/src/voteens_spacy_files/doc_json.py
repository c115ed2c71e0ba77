"""`Doc.to_json()`, a document to a line."""

import json
from collections.abc import Iterable, Iterator
from typing import ClassVar

import attrs

from voteens import Document, Mention, Source
from voteens_spacy_files.records import from_record, to_record


@attrs.frozen
class DocJson:
    """What spaCy's `Doc.to_json()` gives and `Doc.from_json()` takes, a document to a line."""

    cannot_hold: ClassVar[tuple[str, ...]] = ("scores", "edge spaces")

    def recognise(self, source: Source) -> float:
        records = [each for each in source.sample if isinstance(each, dict) and "text" in each]
        if not any("ents" in each or isinstance(each.get("spans"), dict) for each in records):
            return 0
        # People list a Doc's entities in their own ways too, and another format knows those.
        firsts = [each["ents"][0] for each in records if each.get("ents") and isinstance(each["ents"], list)]
        is_own = all(isinstance(x, dict) and {"start", "label"} <= x.keys() and "start_char" not in x for x in firsts)
        return 0.93 if is_own else 0.84

    def read_documents(self, source: Source) -> Iterator[Document]:
        return (from_record(source, line, record) for line, record in source.records())

    def write_documents(self, documents: Iterable[Document]) -> Iterator[str]:
        return (json.dumps(to_record(_trimmed(document)), ensure_ascii=False) + "\n" for document in documents)


def _trimmed(document: Document) -> Document:
    """`from_json` cuts white space its own way, and refuses an entity that then is not whole tokens."""
    entities = []
    for each in document.entities:
        if (text := document.text[each.start : each.end]).strip():
            entities.append(Mention(each.type, each.end - len(text.lstrip()), each.start + len(text.rstrip())))
    return attrs.evolve(document, entities=tuple(dict.fromkeys(entities)))
