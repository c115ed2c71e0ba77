"""A labelled corpus: flat for computing, and sentence by sentence for reading and writing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import Self

import attrs
import numpy as np

from voteens.base.arrays import Ints
from voteens.base.errors import Notice
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text


@attrs.frozen
class Entity:
    """An entity of one sentence. Ends are exclusive."""

    type: str
    token_start: int
    token_end: int
    confidence: float | None = None
    """From a model: the chance that the entity is exactly right."""
    text: str | None = None
    """From raw text: the entity as typed, which is `sentence.text[start:end]`."""
    start: int | None = None
    end: int | None = None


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


@attrs.frozen(eq=False)
class Corpus:
    """A text, its entities, where each token came from, and what was repaired on the way in."""

    text: Text
    entities: Spans
    files: tuple[str, ...] = attrs.field(repr=False)
    """The file of each sentence."""
    lines: Ints = attrs.field(repr=False)
    """The line of each token."""
    notices: tuple[Notice, ...] = ()

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sentence], notices: Sequence[Notice] = ()) -> Self:
        listed = [sentence for sentence in sentences if sentence.tokens]
        text = Text.from_sentences(sentence.tokens for sentence in listed)
        columns = {
            name: tuple(chain.from_iterable(s.columns.get(name) or ("",) * len(s.tokens) for s in listed))
            for name in dict.fromkeys(name for sentence in listed for name in sentence.columns)
        }
        documents = np.cumsum([index > 0 and s.starts_document for index, s in enumerate(listed)], dtype=np.int64)
        entities = Spans.from_triples(
            (entity.type, offset + entity.token_start, offset + entity.token_end)
            for sentence, offset in zip(listed, text.offsets.tolist(), strict=False)
            for entity in sentence.entities
        )
        lines = np.fromiter(chain.from_iterable(s.lines or (0,) * len(s.tokens) for s in listed), np.int64, len(text))
        files = tuple(sentence.file for sentence in listed)
        return cls(attrs.evolve(text, columns=columns, documents=documents), entities, files, lines, tuple(notices))

    def sentences(self) -> Iterator[Sentence]:
        text, triples = self.text, list(self.entities)
        first_entity = np.searchsorted(self.entities.starts, text.offsets).tolist()
        for index, (start, end) in enumerate(pairwise(text.offsets.tolist())):
            own = triples[first_entity[index] : first_entity[index + 1]]
            yield Sentence(
                text.tokens[start:end],
                tuple(Entity(name, first - start, last - start) for name, first, last in own),
                {name: values[start:end] for name, values in text.columns.items()},
                starts_document=index > 0 and bool(text.documents[index] != text.documents[index - 1]),
                file=self.files[index],
                lines=tuple(self.lines[start:end].tolist()),
            )

    def place(self, token: int) -> str:
        """`FILE:LINE` of a token."""
        return f"{self.files[self.text.sentence_ids[token]]}:{self.lines[token]}"

    def select(self, sentences: Ints) -> "Corpus":
        """These sentences, in the order given."""
        positions = self.text.token_positions(sentences)
        return Corpus(
            self.text.select(sentences),
            self.entities.select(positions, len(self.text)),
            tuple(self.files[index] for index in sentences.tolist()),
            self.lines[positions],
        )
