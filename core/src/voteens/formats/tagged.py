"""What `voteens tag` writes for raw text, a record to a sentence, as the lines that it was given."""

from collections.abc import Sequence
from typing import Any

import attrs

from voteens.corpus.documents import Document, Mention, Places
from voteens.corpus.sentences import Sentence
from voteens.interfaces.source import Source

# Of white space between two sentences of a line.
_LONGEST_GAP = 1_000


@attrs.define
class _Line:
    number: int
    record_line: int
    unanswered_by: tuple[str, ...]
    pieces: list[str] = attrs.field(factory=list)
    length: int = 0
    offset: int = 0
    """Where the last piece starts. A very long line comes a sentence at a time."""
    sentences: list[Places] = attrs.field(factory=list)
    entities: list[Mention] = attrs.field(factory=list)
    abstains: bool = False

    def add(self, sentence: Sentence, text: str, offset: int) -> bool:
        """False if the sentence does not come next in this line."""
        if not all(0 <= each.token_start < each.token_end <= len(sentence.tokens) for each in sentence.entities):
            return False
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
            start, end = places[each.token_start][0], places[each.token_end - 1][1]
            self.entities.append(Mention(each.type, start, end, "", each.confidence))
        self.abstains |= sentence.abstains
        return True


def tagged_documents(
    source: Source, records: Sequence[tuple[int, dict[str, Any]]], sentences: Sequence[Sentence]
) -> list[Document] | None:
    """None unless every record is `tag`'s. The tokens say where an entity is, as they are what people correct."""
    if source.options.task != "entities":
        return None
    lines: list[_Line] = []
    for (record_line, record), sentence in zip(records, sentences, strict=True):
        match record, record.get("text_offset", 0):
            case {"text": str(text), "line": int(number), "entities": _}, int(offset) if not sentence.columns:
                pass
            case _:
                return None
        if not (lines and lines[-1].number == number and lines[-1].add(sentence, text, offset)):
            lines.append(_Line(number, record_line, sentence.unanswered_by))
            if not lines[-1].add(sentence, text, offset):
                return None
    return [
        Document(
            "".join(each.pieces),
            tuple(each.entities),
            abstains=each.abstains,
            unanswered_by=each.unanswered_by,
            sentences=each.sentences,
            line=each.record_line,
            is_line=True,
        )
        for each in lines
    ]
