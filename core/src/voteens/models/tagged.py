"""What a model made of a batch of documents, and the views of that: documents, sentences and explanations."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from operator import itemgetter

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
        """Those of raw text have the text that they stand in, and their entities have offsets into it."""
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
        latest, lines = -1, [(0, 0)]
        for at, (owner, tokens) in enumerate(zip(text.documents.tolist(), text.sentences(), strict=True)):
            document, base, offset = raw.documents[owner], bases[owner], 0
            start, end = int(raw.starts[text.offsets[at]]) - base, int(raw.ends[text.offsets[at + 1] - 1]) - base
            if owner != latest:
                latest, lines = owner, _lines_of(document)
            line = bisect_right(lines, start, key=itemgetter(0)) - 1
            opening, closing = lines[line][0], lines[bisect_right(lines, end - 1, key=itemgetter(0)) - 1][1]
            if closing - opening > MAX_REPEATED_LINE:
                offset, opening, closing = start - opening, start, end
            shown, base = document.text[opening:closing], base + opening
            entities = tuple(
                Entity(
                    *triple, sure, words := shown[start - base : end - base], start - base, start - base + len(words)
                )
                for triple, sure, (_, start, end) in found[bounds[at] : bounds[at + 1]]
            )
            numbers = (document.line + line,) * len(tokens)
            sentence = Sentence(tokens, entities, text=shown, text_offset=offset, file=document.file, lines=numbers)
            yield self.silence.marked(sentence, owner)

    def _within(self) -> Spans:
        """The entities, with tokens counted from the start of their sentences."""
        entities, offsets = self.entities, self.batch.text.offsets
        firsts = offsets[np.searchsorted(offsets, entities.starts, side="right") - 1]
        return Spans(entities.starts - firsts, entities.ends - firsts, entities.type_ids, entities.types)

    def _confidences(self) -> Sequence[float | None]:
        return list(self.entities.scores.tolist()) if self.has_confidences else [None] * len(self.entities)


def _lines_of(document: Document) -> list[tuple[int, int]]:
    """A text file that was read whole is still shown line by line. Any other document is shown as one."""
    if document.is_line and ("\n" in document.text or "\r" in document.text):
        return [found.span(1) for found in _LINE.finditer(document.text)]
    return [(0, len(document.text))]
