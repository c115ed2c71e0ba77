"""A labelled corpus: flat for computing, and sentence by sentence for reading and writing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, Self

import attrs
import numpy as np

from voteens.base.arrays import Bools, Ints
from voteens.base.errors import Notice, VoteensError
from voteens.corpus.documents import Document
from voteens.corpus.raw_text import RawText
from voteens.corpus.spans import Spans
from voteens.corpus.splitter import UNTRAINED, LineSplitter, load_splitter
from voteens.corpus.text import Text
from voteens.corpus.tokenizing import split_plainly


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


_ENTITY_FIELDS = tuple(attrs.fields_dict(Entity))


def _given_fields(entity: Entity) -> dict[str, Any]:
    return {name: value for name in _ENTITY_FIELDS if (value := getattr(entity, name)) is not None}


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
    abstains: bool = attrs.field(default=False, kw_only=True)
    """It was left unlabelled, which is not to say that it has no entities."""

    def to_dict(self) -> dict[str, Any]:
        """A record of the `jsonl` format."""
        record: dict[str, Any] = {} if self.text is None else {"text": self.text}
        record["tokens"] = list(self.tokens)
        record["entities"] = list(map(_given_fields, self.entities))
        if self.text is not None and self.lines:
            record["line"] = self.lines[0]
        if self.text_offset:
            record["text_offset"] = self.text_offset
        if self.columns:
            record["columns"] = {name: list(values) for name, values in self.columns.items()}
        if self.starts_document:
            record["starts_document"] = True
        return record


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
    raw: RawText | None = attrs.field(default=None, kw_only=True, repr=False)
    """Core's record of the documents, if it was read with character offsets. `documents()` gives them."""
    abstains: Bools | None = attrs.field(default=None, kw_only=True, repr=False)
    """Whether each sentence was left unlabelled; None if none was."""

    @classmethod
    def from_documents(
        cls, documents: Iterable[Document], notices: Sequence[Notice] = (), *, split: LineSplitter | None = None
    ) -> Self:
        """`split` cuts those that bring no tokens, and is like a `Language`'s."""
        listed = list(documents)
        text, raw = RawText.cut(listed, split or load_splitter(UNTRAINED, split_plainly))
        entities = raw.to_tokens(raw.in_characters(document.entities for document in listed), text)
        files = tuple(listed[number].file for number in text.documents.tolist())
        lines = np.array([document.line for document in listed], dtype=np.int64)[text.documents[text.sentence_ids]]
        abstains = _if_any(np.array([document.abstains for document in listed], dtype=bool)[text.documents])
        return cls(text, entities, files, lines, tuple(notices), raw=raw, abstains=abstains)

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sentence], notices: Sequence[Notice] = ()) -> Self:
        listed = [sentence for sentence in sentences if sentence.tokens]
        text = text_of(listed)
        entities = Spans.from_scored(
            (entity.type, offset + entity.token_start, offset + entity.token_end, entity.confidence)
            for sentence, offset in zip(listed, text.offsets.tolist(), strict=False)
            for entity in sentence.entities
        )
        lines = np.fromiter(chain.from_iterable(s.lines or (0,) * len(s.tokens) for s in listed), np.int64, len(text))
        files = tuple(sentence.file for sentence in listed)
        abstains = _if_any(np.array([sentence.abstains for sentence in listed], dtype=bool))
        return cls(text, entities, files, lines, tuple(notices), abstains=abstains)

    def sentences(self) -> Iterator[Sentence]:
        """An entity that starts or ends inside a token has all of that token here."""
        text, triples = self.text, list(zip(self.entities, self._confidences(), strict=True))
        first_entity = np.searchsorted(self.entities.starts, text.offsets).tolist()
        for index, (start, end) in enumerate(pairwise(text.offsets.tolist())):
            own = triples[first_entity[index] : first_entity[index + 1]]
            yield Sentence(
                text.tokens[start:end],
                tuple(Entity(name, first - start, last - start, sure) for (name, first, last), sure in own),
                {name: values[start:end] for name, values in text.columns.items()},
                starts_document=index > 0 and bool(text.documents[index] != text.documents[index - 1]),
                file=self.files[index],
                lines=tuple(self.lines[start:end].tolist()),
                abstains=self.abstains is not None and bool(self.abstains[index]),
            )

    def documents(self) -> list[Document]:
        """The entities by character offsets. A sentence that came with no text is its tokens, joined by spaces."""
        raw = self.raw or RawText.joining(self.text, self.files, self.lines)
        documents = raw.with_entities(self.entities, self._confidences())
        owners = self.text.documents if self.raw else np.arange(self.text.sentence_count)
        for owner in () if self.abstains is None else owners[self.abstains].tolist():
            documents[owner] = attrs.evolve(documents[owner], abstains=True)
        return documents

    @property
    def has_offsets_alone(self) -> bool:
        """Whether it came as raw text, and voteens cut it into tokens."""
        return bool(self.raw and any(each.sentences is None and each.text.strip() for each in self.raw.documents))

    def labelled(self) -> "Corpus":
        """Without the sentences that abstain, and with a notice of how many those were."""
        if self.abstains is None:
            return self
        first = self.place(self.text.offsets[np.argmax(self.abstains)])
        if self.abstains.all():
            raise VoteensError(f"{first}: nothing in this file is labelled. Export it with its annotations.")
        notice = Notice(f"{self.abstains.sum():,} sentences are not labelled, and are left out, the first here.", first)
        return attrs.evolve(self.select(np.flatnonzero(~self.abstains)), notices=(*self.notices, notice))

    def _confidences(self) -> list[float | None]:
        return [score or None for score in self.entities.scores.tolist()]

    def place(self, token: int) -> str:
        """`FILE:LINE` of a token."""
        return f"{self.files[self.text.sentence_ids[token]]}:{self.lines[token]}"

    def select(self, sentences: Ints) -> "Corpus":
        """These sentences, in the order given."""
        positions = self.text.token_positions(sentences)
        text, raw = self.text.select(sentences), self.raw
        if raw is not None:
            raw, numbers = raw.select(self.text, sentences)
            text = attrs.evolve(text, documents=numbers)
        return Corpus(
            text,
            self.entities.select(positions, len(self.text)),
            tuple(self.files[index] for index in sentences.tolist()),
            self.lines[positions],
            raw=raw,
            abstains=None if self.abstains is None else _if_any(self.abstains[sentences]),
        )


def text_of(sentences: Iterable[Sentence]) -> Text:
    """Without the sentences that have no token."""
    listed = [sentence for sentence in sentences if sentence.tokens]
    tokens = [sentence.tokens for sentence in listed]
    columns = {
        name: tuple(chain.from_iterable(s.columns.get(name) or ("",) * len(s.tokens) for s in listed))
        for name in dict.fromkeys(name for sentence in listed for name in sentence.columns)
    }
    offsets = np.fromiter(accumulate(map(len, tokens), initial=0), np.int64)
    documents = accumulate(index > 0 and each.starts_document for index, each in enumerate(listed))
    return Text(tuple(chain.from_iterable(tokens)), offsets, columns, np.fromiter(documents, np.int64))


def _if_any(flags: Bools) -> Bools | None:
    return flags if flags.any() else None
