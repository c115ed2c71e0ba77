"""JSON lines: tokens with entities, as voteens writes them, or tokens with a label each."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import attrs

from voteens.base.json_records import json_line
from voteens.corpus.documents import Document
from voteens.corpus.labels import Scheme
from voteens.corpus.sentences import Sentence
from voteens.formats.json_records import SHAPE, sentences_of
from voteens.formats.tagged import tagged_documents
from voteens.interfaces.source import Source

_OPENS_AN_OBJECT = re.compile(r'\s*(\[\s*)?\{\s*"[^\n"]*"\s*:')


@attrs.frozen
class Jsonl:
    """A JSON object to a line, with tokens and either entities or a label for each token."""

    keeps_nesting: ClassVar[bool] = True
    cannot_hold: ClassVar[tuple[str, ...]] = ()

    def recognise(self, source: Source) -> float:
        if _OPENS_AN_OBJECT.match(source.opening) or (not source.opening and source.sample):  # Rows of a wrapper.
            return 0.8
        return 0.6 if source.extension in ("jsonl", "ndjson", "json") else 0

    def read(self, source: Source) -> Iterable[Sentence | Document]:
        if not source.options.needs_labels:
            return (sentence for record in _objects(source) for sentence in sentences_of(source, [record]))
        records = list(_objects(source))
        sentences = list(sentences_of(source, records))
        return tagged_documents(source, records, sentences) or sentences

    def write(self, sentences: Iterable[Sentence], scheme: Scheme) -> Iterator[str]:
        for sentence in sentences:
            yield json_line(sentence.to_dict())


def _objects(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, record in source.records():
        if isinstance(record, dict):
            yield line, record
        elif record != []:
            raise source.error(line, f"this is not a JSON object. A line is like {SHAPE}")
