"""What a model made of a batch of documents, and the views of that: documents, sentences and explanations."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, pairwise

import attrs
import numpy as np

from voteens.corpus.alignment import Aligned
from voteens.corpus.documents import Document, Mention
from voteens.corpus.raw_text import RawText
from voteens.corpus.sentences import Entity, Sentence, text_of
from voteens.corpus.silence import Silence
from voteens.corpus.spans import Spans
from voteens.corpus.splitter import LineSplitter
from voteens.corpus.text import Text
from voteens.models.explanation import Decision, Explanation, Trace

# Every sentence repeats its line, so past this length the output would grow with the square of the line.
MAX_REPEATED_LINE = 10_000
_LINE = re.compile(r"(?:^\ufeff)?([^\r\n]*)(?:\r\n?|\n|$)")


@attrs.frozen(eq=False)
class CutDocuments:
    """Documents as tokens. Either all were read as tokens, or none was."""

    documents: Sequence[Document]
    text: Text
    cut: RawText | None
    """Where the tokens stand, unless they came with no text."""

    @classmethod
    def of(cls, documents: Sequence[Document], split: LineSplitter) -> "CutDocuments":
        if documents[0].tokenized:
            return cls(documents, text_of(each.tokenized for each in documents if each.tokenized), None)
        return cls(documents, *RawText.cut(documents, split))

    @cached_property
    def raw(self) -> RawText:
        return self.cut or RawText.of_joined(self.text, self.documents)


@attrs.frozen(eq=False)
class Tagged:
    batch: CutDocuments
    entities: Spans
    has_confidences: bool
    _trace: Trace
    silence: Silence = attrs.field(factory=Silence)
    """`entities` has none in a document that has no answer."""

    def documents(self) -> list[Document]:
        return self.silence.all_marked(self.batch.raw.with_entities(self.entities, self._confidences()))

    def candidates(self) -> Iterator[tuple[Document, tuple[Mention, ...]]]:
        """Each document with its `sentences`, and all that was proposed in it."""
        for document, each in zip(self._cut_documents(), self._scored(self._trace.candidates()), strict=True):
            yield document, () if document.abstains else each.entities

    def explanations(self) -> Iterator[Explanation]:
        everything, reasons = self._trace.reasons(self.entities)
        members = {origin.member_name: self._of_member(each) for origin, each in self._trace.answers.items()}
        left = iter(reasons)
        for at, (document, weighed) in enumerate(zip(self._cut_documents(), self._scored(everything), strict=True)):
            decisions = tuple(Decision(entity, *next(left)) for entity in weighed.entities)
            said = {name: documents[at] for name, documents in members.items()}
            yield Explanation(document, () if document.abstains else decisions, said)

    def _cut_documents(self) -> Iterator[Document]:
        for document, places in zip(self.documents(), self.batch.raw.sentence_places(self.batch.text), strict=True):
            yield attrs.evolve(document, sentences=places)

    def _scored(self, entities: Spans) -> list[Document]:
        return self.batch.raw.with_entities(entities, entities.scores.round(4).tolist())

    def _of_member(self, answer: Aligned) -> list[Document]:
        raw, scores = self.batch.raw, answer.entities.scores
        documents = raw.with_entities(answer.entities, np.where(scores > 0, scores.round(4), np.array(None)).tolist())
        silent = set() if answer.abstained is None else set(raw.owners[answer.abstained].tolist())
        return [attrs.evolve(each, abstains=True) if at in silent else each for at, each in enumerate(documents)]

    def sentences(self) -> list[Sentence]:
        """The tagged sentences. One from raw text has the text that it stands in, and entities with offsets into it."""
        if self.batch.cut:
            return list(self._sentences_of_raw_text(self.batch.cut))
        given = self.silence.all_marked(each.tokenized for each in self.batch.documents if each.tokenized)
        if not len(self.entities):
            return given
        made = [Entity(*triple, sure) for triple, sure in zip(self._within(), self._confidences(), strict=True)]
        bounds = self.entities.starts.searchsorted([0, *accumulate(len(each.tokens) for each in given)]).tolist()
        return [
            attrs.evolve(each, entities=tuple(made[first:last])) if first < last else each
            for each, (first, last) in zip(given, pairwise(bounds), strict=True)
        ]

    def _sentences_of_raw_text(self, raw: RawText) -> Iterator[Sentence]:
        text, characters = self.batch.text, raw.to_characters(self.entities)
        found = list(zip(self._within(), self._confidences(), characters, strict=True))
        bounds, bases = self.entities.starts.searchsorted(text.offsets).tolist(), raw.bases.tolist()
        passages = chain.from_iterable(_passages(raw, text))
        for at, (owner, tokens) in enumerate(zip(text.documents.tolist(), text.sentences(), strict=True)):
            document, base, offset, (opening, closing, line) = raw.documents[owner], bases[owner], 0, next(passages)
            if closing - opening > MAX_REPEATED_LINE:
                first, last = int(raw.starts[text.offsets[at]]) - base, int(raw.ends[text.offsets[at + 1] - 1]) - base
                offset, opening, closing = first - opening, first, last
            shown, base = document.text[opening:closing], base + opening
            entities = tuple(
                Entity(
                    *triple, sure, words := shown[start - base : end - base], start - base, start - base + len(words)
                )
                for triple, sure, (_, start, end) in found[bounds[at] : bounds[at + 1]]
            )
            numbers = (line,) * len(tokens)
            sentence = Sentence(tokens, entities, text=shown, text_offset=offset, file=document.file, lines=numbers)
            yield self.silence.marked(sentence, owner)

    def _within(self) -> Spans:
        """The entities, with tokens counted from the start of their sentences."""
        entities, offsets = self.entities, self.batch.text.offsets
        firsts = offsets[np.searchsorted(offsets, entities.starts, side="right") - 1]
        return Spans(entities.starts - firsts, entities.ends - firsts, entities.type_ids, entities.types)

    def _confidences(self) -> Sequence[float | None]:
        return list(self.entities.scores.tolist()) if self.has_confidences else [None] * len(self.entities)


def _passages(raw: RawText, text: Text) -> Iterator[list[list[int]]]:
    """For each sentence of each document, where the text that is shown with it starts and ends, and on which line.

    That is the document, unless it is a text file that was read whole. Then it is the lines that sentences join.
    """
    bounds = text.documents.searchsorted(np.arange(len(raw.documents) + 1)).tolist()
    for owner, (document, (first, end)) in enumerate(zip(raw.documents, pairwise(bounds), strict=True)):
        if not (document.is_line and ("\n" in document.text or "\r" in document.text)):
            yield [[0, len(document.text), document.line]] * (end - first)
            continue
        lines = np.array([found.span(1) for found in _LINE.finditer(document.text)])
        edges = raw.starts[text.offsets[first:end]], raw.ends[text.offsets[first + 1 : end + 1] - 1] - 1
        passages: list[list[int]] = []
        for top, bottom in (lines[:, 0].searchsorted(np.column_stack(edges) - raw.bases[owner], "right") - 1).tolist():
            goes_on = passages and lines[top, 0] < passages[-1][1]
            passages.append(passages[-1] if goes_on else [int(lines[top, 0]), 0, document.line + top])
            passages[-1][1] = int(lines[bottom, 1])
        yield passages
