"""JSON lines: tokens with entities, as voteens writes them, or tokens with a label each."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, ClassVar

import attrs

from voteens.base.errors import VoteensError
from voteens.base.json_records import json_line
from voteens.corpus.labels import Scheme
from voteens.corpus.sentences import Sentence
from voteens.formats.json_records import SHAPE, sentences_of
from voteens.interfaces.source import Source

# What may stand between sentences, so that one array of them reads as lines of them do.
_BETWEEN = re.compile(r"[\s,\ufeff\x1a]*(?:(?:\[(?=\s*[{\]])|\])[\s,]*)*")
_OPENS_AN_OBJECT = re.compile(r'\s*(\[\s*)?\{\s*"[^\n"]*"\s*:')


@attrs.frozen
class Jsonl:
    """A JSON object to a line, with tokens and either entities or a label for each token."""

    keeps_nesting: ClassVar[bool] = True

    def recognise(self, source: Source) -> float:
        if _OPENS_AN_OBJECT.match(source.opening):
            return 0.8
        return 0.6 if source.extension in ("jsonl", "ndjson", "json") else 0

    def read(self, source: Source) -> Iterator[Sentence]:
        return sentences_of(source, list(_records(source)))

    def stream(self, lines: Iterable[str], source: Source) -> Iterator[Sentence]:
        numbered = enumerate(lines, 1)
        for number, line in numbered:
            try:
                records = list(_records(attrs.evolve(source, text=line), number))
            except VoteensError:  # A record may run over several lines, so the rest is read whole.
                rest = "".join(chain([line], (later for _, later in numbered)))
                records = list(_records(attrs.evolve(source, text=rest), number))
            yield from sentences_of(source, records)

    def write(self, sentences: Iterable[Sentence], scheme: Scheme) -> Iterator[str]:
        for sentence in sentences:
            yield json_line(sentence.to_dict())


def _records(source: Source, line: int = 1) -> Iterator[tuple[int, dict[str, Any]]]:
    text, decoder = source.text, json.JSONDecoder()
    counted = position = 0
    while (gap := _BETWEEN.match(text, position)) and (position := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, position), position
        try:
            record, position = decoder.raw_decode(text, position)
        except RecursionError:
            raise source.error(line, f"the brackets of this JSON are too deep. A line is like {SHAPE}") from None
        except ValueError as error:
            raise source.error(line, f"this is not valid JSON: {error}. A line is like {SHAPE}") from None
        if not isinstance(record, dict):
            raise source.error(line, f"this is not a JSON object. A line is like {SHAPE}")
        yield line, record
