"""What `voteens tag` writes for raw text, a record to a sentence, as the lines that it was given."""

from collections.abc import Sequence
from typing import Any

import attrs

from voteens.corpus.documents import Document, Mention, Places
from voteens.corpus.sentences import Sentence
from voteens.interfaces.source import Source

# Of white space between two sentences of a line.
_LONGEST_GAP = 1_000
_NO_RECORD: tuple[int, Any] = 0, {}


@attrs.define
class _Line:
    number: int
    record_line: int
    pieces: list[str] = attrs.field(factory=list)
    length: int = 0
    offset: int = 0
    """Where the last piece starts. A very long line comes a sentence at a time."""
    sentences: list[Places] = attrs.field(factory=list)
    entities: list[Mention] = attrs.field(factory=list)

    def add(self, sentence: Sentence, text: str, offset: int, scores: dict[tuple[Any, ...], Any]) -> bool:
        """False if the sentence does not come next in this line."""
        is_repeated = bool(self.pieces) and (offset, text) == (self.offset, self.pieces[-1])
        if not is_repeated and not 0 <= offset - self.length <= _LONGEST_GAP:
            return False
        places, end = [], self.sentences[-1][-1][1] - offset if is_repeated else 0
        for token in sentence.tokens:
            if (start := text.find(token, end)) < 0:
                return False
            end = start + len(token)
            places.append((offset + start, offset + end))
        if not is_repeated:
            self.pieces += [" " * (offset - self.length), text]
            self.offset, self.length = offset, offset + len(text)
        self.sentences.append(places)
        for each in sentence.entities:
            score = scores.get((each.type, each.token_start, each.token_end))
            self.entities.append(
                Mention(each.type, places[each.token_start][0], places[each.token_end - 1][1], "", score)
            )
        return True


def tagged_documents(source: Source, sentences: Sequence[Sentence]) -> list[Document] | None:
    """None unless every record is `tag`'s. The tokens say where an entity is, as they are what people correct."""
    first = source.sample[0] if source.sample else None
    if source.options.task != "entities" or not (isinstance(first, dict) and first.keys() >= {"text", "line"}):
        return None
    lines: list[_Line] = []
    records = (each for each in source.records() if isinstance(each[1], dict) and each[1].get("tokens"))
    for sentence in sentences:
        record_line, record = next(records, _NO_RECORD)
        match record, record.get("text_offset", 0):
            case {"text": str(text), "line": int(number), "entities": list(items)}, int(offset) if not sentence.columns:
                scores = {
                    (item.get("type"), item.get("token_start"), item.get("token_end")): item.get("confidence")
                    for item in items
                    if isinstance(item, dict)
                }
            case _:
                return None
        if not (lines and lines[-1].number == number and lines[-1].add(sentence, text, offset, scores)):
            lines.append(_Line(number, record_line))
            if not lines[-1].add(sentence, text, offset, scores):
                return None
    return [
        Document("".join(each.pieces), tuple(each.entities), sentences=each.sentences, line=each.record_line)
        for each in lines
    ]
