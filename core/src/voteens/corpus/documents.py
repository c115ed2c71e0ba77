"""Raw text with entities by character offsets, as ready-made taggers and annotation tools speak of it."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any, Self, TypeAlias

import attrs

from voteens.corpus.sentences import Entity, Sentence, with_fields
from voteens.corpus.words import find_strings, is_between_syllables, whole_words

Places: TypeAlias = Sequence[tuple[int, int]]
"""The (start, end) of each token of a sentence."""


@attrs.frozen
class Mention:
    """An entity of a document. Offsets count code points, and the end is exclusive."""

    type: str
    start: int
    end: int
    text: str = ""
    """`document.text[start:end]`. A reader or a recognizer may leave it out."""
    confidence: float | None = None
    line: int = attrs.field(default=0, kw_only=True, eq=False, repr=False)
    """Where it stands in its file, if that is not where its document starts."""

    def is_in_place(self, text: str) -> bool:
        """Whether any text that it states is at its offsets. Tools trim it, and write a line break in it as a space."""
        if not self.text:
            return True
        if not 0 <= self.start < self.end <= len(text):
            return False
        found, stated = (
            unicodedata.normalize("NFC", each).split() for each in (text[self.start : self.end], self.text)
        )
        return found == stated


@attrs.frozen
class Document:
    """A text of any length, and its entities, which may nest and may start or end inside a word."""

    text: str
    entities: tuple[Mention, ...] = ()
    id: int | str | None = None
    abstains: bool = attrs.field(default=False, kw_only=True)
    """True if the document is unlabelled or has no answer. That does not mean that it has no entities."""
    unanswered_by: tuple[str, ...] = attrs.field(default=(), kw_only=True, eq=False)
    """The model's members that gave no answer here. Unless the document `abstains`, the other members decided."""
    sentences: Sequence[Places] | None = attrs.field(default=None, kw_only=True, eq=False, repr=False)
    """Each sentence as its tokens' (start, end), if the file gave them. Otherwise the text is cut when need be."""
    file: str = attrs.field(default="", kw_only=True, eq=False)
    line: int = attrs.field(default=0, kw_only=True, eq=False)
    """Where its record starts in the file."""
    fields: Mapping[str, Any] = attrs.field(factory=dict, kw_only=True, eq=False, repr=False)
    """The other fields of its record, as JSON values. Formats that can hold them write them back."""
    annotator: str | None = attrs.field(default=None, kw_only=True, eq=False, repr=False)
    """Who labelled it, if the file says."""
    suggested: tuple[Mention, ...] | None = attrs.field(default=None, kw_only=True, eq=False, repr=False)
    """What a model would have in place of `entities`. Formats that can show both to an annotator write it."""
    is_line: bool = attrs.field(default=False, kw_only=True, eq=False, repr=False)
    """True if it is plain text from line `line` of a file: that one line, or the whole file if that is read whole."""
    tokenized: Sentence | None = attrs.field(default=None, kw_only=True, eq=False, repr=False)
    """From a format of tokens: the sentence, without its entities. `text` is then its tokens, joined by spaces."""

    @classmethod
    def of_sentence(cls, sentence: Sentence) -> Self:
        """A sentence of tokens as a document, with its entities by characters."""
        text, entities = " ".join(sentence.tokens), []
        places = joined_places(sentence.tokens) if sentence.entities else ()
        for each in sentence.entities:
            start, end = places[each.token_start][0], places[each.token_end - 1][1]
            entities.append(Mention(each.type, start, end, text[start:end], each.confidence))
        return cls(
            text,
            tuple(entities),
            sentence.id,
            abstains=sentence.abstains,
            unanswered_by=sentence.unanswered_by,
            file=sentence.file,
            line=sentence.lines[0] if sentence.lines else 0,
            fields=sentence.fields,
            tokenized=attrs.evolve(sentence, entities=(), abstains=False)
            if entities or sentence.abstains
            else sentence,
        )

    def as_sentence(self) -> Sentence:
        """The sentence in `tokenized`, with this document's entities. Each takes all of any token that it touches."""
        assert self.tokenized, "only a document that was read as tokens is one sentence"
        if not (self.entities or self.abstains) and self.unanswered_by == self.tokenized.unanswered_by:
            return self.tokenized
        starts, ends = zip(*joined_places(self.tokenized.tokens), strict=True)
        entities = tuple(
            Entity(each.type, bisect_right(ends, each.start), bisect_left(starts, each.end), each.confidence)
            for each in self.entities
        )
        return attrs.evolve(self.tokenized, entities=entities, abstains=self.abstains, unanswered_by=self.unanswered_by)

    def given_sentences(self) -> Sequence[Places] | None:
        """Its `sentences`, or the one sentence that it was read as. None if nobody has cut it."""
        return self.sentences or ([joined_places(self.tokenized.tokens)] if self.tokenized else None)

    def with_whole_words(self) -> "Document":
        """A copy in which entities that are pieces of words are widened to whole words, and joined if they overlap.

        A joined entity has the type of its surest piece, and the mean of its pieces' confidences.
        """
        groups: list[tuple[int, int, list[Mention]]] = []
        for piece in sorted(self.entities, key=lambda each: each.start):
            start, end = whole_words(self.text, piece.start, piece.end)
            # Pieces in Hangul are not widened, so those of one name only touch.
            may_touch = groups and groups[-1][2][-1].type == piece.type and is_between_syllables(self.text, start)
            if start < end and groups and (start < groups[-1][1] or (may_touch and start == groups[-1][1])):
                groups[-1][2].append(piece)
                groups[-1] = min(start, groups[-1][0]), max(end, groups[-1][1]), groups[-1][2]
            elif start < end:
                groups.append((start, end, [piece]))
        entities = []
        for start, end, pieces in groups:
            scores = [each.confidence for each in pieces if each.confidence is not None]
            kind = max(pieces, key=lambda each: each.confidence or 0).type
            mean = sum(scores) / len(scores) if scores else None
            entities.append(Mention(kind, start, end, self.text[start:end], mean))
        return attrs.evolve(self, entities=tuple(entities))

    def with_strings(self, strings: Iterable[tuple[str, str]]) -> tuple["Document", list[str]]:
        """A copy with an entity wherever a (type, string) stands as whole words, and the strings that were not found.

        Longer strings go first, and no two entities overlap. Spacing, Unicode form and the style of quotation marks may
        differ, and case may if the string is not found as it is. A particle may be written on to it. A string that is
        given once for each of its places has its types in order, and any other has its first type throughout.
        """
        taken, entities, types = bytearray(len(self.text)), [], defaultdict(list)
        for kind, string in sorted(strings, key=lambda pair: -len(pair[1])):
            types[string].append(kind)
        places = find_strings(self.text, types)
        for string, kinds in types.items():
            free = []
            for start, end in places[string]:
                if taken.find(1, start, end) < 0:
                    taken[start:end] = b"\1" * (end - start)
                    free.append((start, end))
            for kind, (start, end) in zip(kinds if len(kinds) == len(free) else repeat(kinds[0]), free, strict=False):
                entities.append(Mention(kind, start, end, self.text[start:end]))
        missing = [string for string in types if not places[string]]
        return attrs.evolve(self, entities=tuple(sorted(entities, key=lambda each: each.start))), missing

    def to_dict(self) -> dict[str, Any]:
        """A record of the `spans` format. Its `entities` are None if it abstains."""
        entities = [
            {"type": each.type, "start": each.start, "end": each.end, "text": self.text[each.start : each.end]}
            | ({} if each.confidence is None else {"confidence": each.confidence})
            for each in self.entities
        ]
        known_id = {} if self.id is None else {"id": self.id}
        record = known_id | {"text": self.text, "entities": None if self.abstains else entities}
        return with_fields(record, self.fields, self.unanswered_by)


def joined_places(tokens: Iterable[str]) -> Places:
    """Where tokens stand once they are joined by spaces."""
    places, start = [], 0
    for token in tokens:
        places.append((start, start + len(token)))
        start += len(token) + 1
    return places
