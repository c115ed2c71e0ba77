"""Raw text with entities by character offsets, as ready-made taggers and annotation tools speak of it."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import attrs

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

    def to_dict(self) -> dict[str, Any]:
        """A record of the `spans` format. Its `entities` are None if it abstains."""
        entities = [
            {"type": each.type, "start": each.start, "end": each.end, "text": self.text[each.start : each.end]}
            | ({} if each.confidence is None else {"confidence": each.confidence})
            for each in self.entities
        ]
        known_id = {} if self.id is None else {"id": self.id}
        return known_id | {"text": self.text, "entities": None if self.abstains else entities}
