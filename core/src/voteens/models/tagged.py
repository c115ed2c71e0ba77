"""What a model made of a batch of documents, and the views of that: documents, sentences and candidates."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from operator import itemgetter

import attrs
import numpy as np

from voteens.corpus.documents import Document, Mention
from voteens.corpus.raw_text import RawText
from voteens.corpus.sentences import Entity, Sentence, text_of
from voteens.corpus.silence import Silence
from voteens.corpus.spans import Spans
from voteens.corpus.splitter import LineSplitter
from voteens.corpus.text import Text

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
    _proposed: Callable[[], Spans]
    """Candidates cost time, so they are listed only when asked for."""
    silence: Silence = attrs.field(factory=Silence)
    """`entities` has none in a document that has no answer."""

    def documents(self) -> list[Document]:
        return self.silence.all_marked(self.batch.raw.with_entities(self.entities, self._confidences()))

    def candidates(self) -> Iterator[tuple[Document, tuple[Mention, ...]]]:
        """Each document with its `sentences`, and all that was proposed in it."""
        raw, proposed = self.batch.raw, self._proposed()
        weighed = raw.with_entities(proposed, proposed.scores.round(4).tolist())
        for document, places, each in zip(self.documents(), raw.sentence_places(self.batch.text), weighed, strict=True):
            yield attrs.evolve(document, sentences=places), () if document.abstains else each.entities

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
