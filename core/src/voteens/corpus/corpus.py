"""A labelled corpus: flat for computing, and sentence by sentence for reading and writing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any, Self

import attrs
import numpy as np

from voteens.base.arrays import Bools, Ints
from voteens.base.errors import Notice, VoteensError
from voteens.corpus.documents import Document
from voteens.corpus.raw_text import LINE_START, RawText
from voteens.corpus.sentences import Entity, Sentence, text_of
from voteens.corpus.spans import Spans
from voteens.corpus.splitter import UNTRAINED, LineSplitter, load_splitter
from voteens.corpus.text import Text
from voteens.corpus.tokenizing import split_plainly

# On average. Sentences and posts hold a line break now and then.
_MOST_LINES_OF_A_RECORD = 1.5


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
    """Where its tokens stand in its documents, if it was read with character offsets. `documents()` gives those."""
    abstains: Bools | None = attrs.field(default=None, kw_only=True, repr=False)
    """Whether each sentence was left unlabelled; None if none was."""
    records: tuple[tuple[int | str | None, Mapping[str, Any]], ...] = attrs.field(default=(), kw_only=True, repr=False)
    """Each sentence's id and other fields. Empty if no sentence has any, or if `raw` holds them."""
    is_incomplete: bool = attrs.field(default=False, kw_only=True, repr=False)
    """Whether it is a model's output, and says that a member's silence left some text with no answer."""

    @classmethod
    def from_documents(
        cls, documents: Iterable[Document], notices: Sequence[Notice] = (), *, split: LineSplitter | None = None
    ) -> Self:
        """Make a corpus of documents. `split`, a function like `Language.split`, cuts those that have no tokens."""
        listed = list(documents)
        if listed and all(each.tokenized for each in listed):
            return cls.from_sentences((each.as_sentence() for each in listed), notices)
        text, raw = RawText.cut(listed, split or load_splitter(UNTRAINED, split_plainly))
        entities = raw.to_tokens(raw.in_characters(document.entities for document in listed), text)
        files = tuple(listed[number].file for number in text.documents.tolist())
        lines = np.array([document.line for document in listed], dtype=np.int64)[text.documents[text.sentence_ids]]
        for base, document in zip(raw.bases.tolist(), listed, strict=False):
            for each in (each for each in document.entities if each.line):
                first, end = raw.ends.searchsorted(base + each.start, "right"), raw.starts.searchsorted(base + each.end)
                lines[first:end] = each.line
        abstains = _if_any(np.array([document.abstains for document in listed], dtype=bool)[text.documents])
        return cls(
            text, entities, files, lines, tuple(notices), raw=raw, abstains=abstains, is_incomplete=_failed(listed)
        )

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
        has_records = any(each.id is not None or each.fields for each in listed)
        records = tuple((each.id, each.fields) for each in listed) if has_records else ()
        return cls(
            text,
            entities,
            files,
            lines,
            tuple(notices),
            abstains=abstains,
            records=records,
            is_incomplete=_failed(listed),
        )

    def sentences(self) -> Iterator[Sentence]:
        """Each sentence with its entities. An entity that starts or ends inside a token is given all of that token."""
        text, triples = self.text, list(zip(self.entities, self._confidences(), strict=True))
        first_entity = np.searchsorted(self.entities.starts, text.offsets).tolist()
        records = self._record_of_each_sentence()
        for index, (start, end) in enumerate(pairwise(text.offsets.tolist())):
            inside = triples[first_entity[index] : first_entity[index + 1]]
            yield Sentence(
                text.tokens[start:end],
                tuple(Entity(name, first - start, last - start, sure) for (name, first, last), sure in inside),
                {name: values[start:end] for name, values in text.columns.items()},
                starts_document=index > 0 and bool(text.documents[index] != text.documents[index - 1]),
                file=self.files[index],
                lines=tuple(self.lines[start:end].tolist()),
                abstains=self.abstains is not None and bool(self.abstains[index]),
                id=records[index][0],
                fields=records[index][1],
            )

    def documents(self, *, with_sentences: bool = False) -> list[Document]:
        """The entities by character offsets. A sentence that came with no text is its tokens, joined by spaces.

        `with_sentences`, each keeps this corpus's tokens as its `sentences`, and is never cut again.
        """
        if self.raw is None:
            documents = list(map(Document.of_sentence, self.sentences()))
        else:
            documents = self.raw.with_entities(self.entities, self._confidences())
            for owner in () if self.abstains is None else np.unique(self.text.documents[self.abstains]).tolist():
                documents[owner] = attrs.evolve(documents[owner], abstains=True)
        if not with_sentences:
            return documents if self.raw else [attrs.evolve(each, tokenized=None) for each in documents]
        cuts = self.raw.sentence_places(self.text) if self.raw else [each.given_sentences() for each in documents]
        # One empty sentence says that a document was cut, and has no token.
        return [attrs.evolve(each, sentences=places or [()]) for each, places in zip(documents, cuts, strict=True)]

    @property
    def ids(self) -> list[int | str | None]:
        """For each sentence, the id of its record or document."""
        return [known_as for known_as, _ in self._record_of_each_sentence()]

    def _record_of_each_sentence(self) -> Sequence[tuple[int | str | None, Mapping[str, Any]]]:
        if self.raw is None:
            return self.records or [(None, {})] * self.text.sentence_count
        owners = map(self.raw.documents.__getitem__, self.text.documents.tolist())
        return [(each.id, each.fields) for each in owners]

    @property
    def has_offsets_alone(self) -> bool:
        """Whether it came as raw text, and voteens cut it into tokens."""
        return bool(self.raw and any(each.sentences is None and each.text.strip() for each in self.raw.documents))

    @property
    def has_lines(self) -> bool:
        """Whether it came as raw text whose documents have several lines, as a rule."""
        lines = np.count_nonzero(self.text.gaps == LINE_START)
        return bool(lines > _MOST_LINES_OF_A_RECORD * len(np.unique(self.text.documents)))

    def labelled(self) -> "Corpus":
        """The corpus without its unlabelled sentences, and with a notice of how many those were."""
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
        """A corpus of the sentences with these numbers, in the order given."""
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
            records=self.records and tuple(self.records[index] for index in sentences.tolist()),
        )


def _failed(items: Iterable[Document | Sentence]) -> bool:
    return any(each.abstains and each.unanswered_by for each in items)


def _if_any(flags: Bools) -> Bools | None:
    return flags if flags.any() else None
