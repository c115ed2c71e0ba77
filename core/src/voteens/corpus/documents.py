"""Raw text with entities by character offsets, as ready-made taggers and annotation tools speak of it."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import attrs

from voteens.corpus.words import find_strings, whole_words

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


@attrs.frozen
class Document:
    """A text of any length, and its entities, which may nest and may start or end inside a word."""

    text: str
    entities: tuple[Mention, ...] = ()
    id: int | str | None = None
    abstains: bool = attrs.field(default=False, kw_only=True)
    """Nobody has said what its entities are, which is not to say that it has none."""
    sentences: Sequence[Places] | None = attrs.field(default=None, kw_only=True, eq=False, repr=False)
    """Each sentence as its tokens' (start, end), if the file gave them. Otherwise the text is cut when need be."""
    file: str = attrs.field(default="", kw_only=True, eq=False)
    line: int = attrs.field(default=0, kw_only=True, eq=False)
    """Where its record starts in the file."""

    def with_whole_words(self) -> "Document":
        """With entities that are pieces of words widened to whole words, and joined where they then overlap.

        A joined entity has the type of its surest piece, and the mean of its pieces' confidences.
        """
        groups: list[tuple[int, int, list[Mention]]] = []
        for piece in sorted(self.entities, key=lambda each: each.start):
            start, end = whole_words(self.text, piece.start, piece.end)
            if start < end and groups and start < groups[-1][1]:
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
        """With an entity wherever a (type, string) stands as whole words; and the strings that stand nowhere.

        Longer strings go first, and no two entities overlap. Spacing, Unicode form and the style of quotation marks may
        differ, and case may if the string is not found as it is.
        """
        taken, entities, missing = bytearray(len(self.text)), [], []
        pairs = sorted(dict.fromkeys(strings), key=lambda pair: -len(pair[1]))
        places = find_strings(self.text, [string for _, string in pairs])
        for kind, string in pairs:
            missing += [] if places[string] else [string]
            for start, end in places[string]:
                if taken.find(1, start, end) < 0:
                    taken[start:end] = b"\1" * (end - start)
                    entities.append(Mention(kind, start, end, self.text[start:end]))
        return attrs.evolve(self, entities=tuple(sorted(entities, key=lambda each: each.start))), missing

    def to_dict(self) -> dict[str, Any]:
        """A record of the `spans` format. Its `entities` are None if it abstains."""
        entities = [
            {"type": each.type, "start": each.start, "end": each.end, "text": self.text[each.start : each.end]}
            | ({} if each.confidence is None else {"confidence": each.confidence})
            for each in self.entities
        ]
        known_id = {} if self.id is None else {"id": self.id}
        return known_id | {"text": self.text, "entities": None if self.abstains else entities}
