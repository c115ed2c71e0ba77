"""Documents as tokens, and entities between characters and tokens."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import ClassVar, Self

import attrs
import numpy as np
import regex

from voteens.base.arrays import Ints, offsets_of
from voteens.base.limits import MAX_SENTENCE_TOKENS
from voteens.corpus.documents import Document, Mention, Places
from voteens.corpus.spans import Spans
from voteens.corpus.splitter import LineSplitter
from voteens.corpus.text import Text

_LINE_BREAKS = regex.compile(
    r"(?>\r\n|[\n\r\v\f\x85\u2028\u2029])[^\S\n\r]*(?P<blank>[\n\r]\s*)?(?=(?P<small>\p{Ll})?)"
)
LINE_BREAK = re.compile("[\n\r\v\f\x85\u2028\u2029]")
LINE_START = 3
"""Among `Text.gaps`."""
_SHORTEST_WRAPPED_LINE = 40


def cut_into_sentences(text: str, split: LineSplitter) -> Iterator[Places]:
    """A line break ends a sentence, but for those that `line_ends` spares. One over the limit is cut into pieces."""
    for whole in _cut_by_paragraph(text, split) if LINE_BREAK.search(text) else split(text):
        for at in range(0, len(whole), MAX_SENTENCE_TOKENS):
            yield whole[at : at + MAX_SENTENCE_TOKENS]


def _cut_by_paragraph(text: str, split: LineSplitter) -> Iterator[Places]:
    line_ends = getattr(split, "line_ends", "unwrapped")
    ends = _paragraph_ends(text, line_ends) if line_ends != "none" else ()
    for start, end in pairwise([0, *ends, len(text)]):
        for whole in split(LINE_BREAK.sub(" ", text[start:end])):
            yield [(start + first, start + last) for first, last in whole] if start else whole


def _paragraph_ends(text: str, line_ends: str) -> Iterator[int]:
    line_start = 0
    for found in _LINE_BREAKS.finditer(text):
        looks_wrapped = found["small"] or found.start() - line_start >= _SHORTEST_WRAPPED_LINE
        if found["blank"] or line_ends == "all" or (line_ends == "unwrapped" and not looks_wrapped):
            yield found.start()
        line_start = found.end()


@attrs.frozen(eq=False)
class RawText:
    """Where the tokens of a `Text` stand in the documents that it was cut from.

    Places count characters through all of the documents, one after another.
    """

    documents: tuple[Document, ...] = attrs.field(repr=False)
    """The `Text` numbers its sentences' documents by their place here. An empty one has no sentence."""
    starts: Ints = attrs.field(repr=False)
    ends: Ints = attrs.field(repr=False)

    LINE_BREAK: ClassVar[re.Pattern[str]] = LINE_BREAK

    @classmethod
    def cut(cls, documents: Sequence[Document], split: LineSplitter) -> tuple[Text, Self]:
        """Cut documents into a `Text`. Their labels have no say in where the cuts fall."""
        tokens: list[str] = []
        lengths, owners, edges = [], [], array("q")
        for number, document in enumerate(documents):
            text = document.text
            for sentence in filter(None, document.given_sentences() or cut_into_sentences(text, split)):
                tokens += [text[start:end] for start, end in sentence]
                edges.extend(chain.from_iterable(sentence))
                lengths.append(len(sentence))
                owners.append(number)
        texts = [document.text for document in documents]
        bases = offsets_of(list(map(len, texts)))
        starts, ends = np.add(np.asarray(edges).reshape(-1, 2).T, bases.take(owners).repeat(lengths), order="C")
        line_starts = [*bases.tolist(), *(found.end() for found in LINE_BREAK.finditer("".join(texts)))]
        gaps = np.zeros(len(tokens) + 1, dtype=np.int8)
        gaps[1:-1] = np.minimum(starts[1:] - ends[:-1], 2)
        gaps[starts.searchsorted(line_starts)] = LINE_START
        cut = Text(tuple(tokens), offsets_of(lengths), {}, np.array(owners, dtype=np.int64), gaps[:-1])
        return cut, cls(tuple(documents), starts, ends)

    @classmethod
    def joining(cls, text: Text, files: Sequence[str], lines: Ints) -> Self:
        """Each sentence as a document, with a space between its tokens."""
        origins = zip(text.sentences(), files, lines[text.offsets[:-1]].tolist(), strict=True)
        return cls.of_joined(text, [Document(" ".join(tokens), file=file, line=line) for tokens, file, line in origins])

    @classmethod
    def of_joined(cls, text: Text, documents: Sequence[Document]) -> Self:
        """Each document is a sentence of the text, with a space between its tokens."""
        lengths = np.fromiter(map(len, text.tokens), np.int64, len(text))
        starts = offsets_of(lengths + 1)[:-1] - text.sentence_ids
        return cls(tuple(documents), starts, starts + lengths)

    @cached_property
    def bases(self) -> Ints:
        """Where each document starts, and then where the last one ends."""
        return offsets_of([len(document.text) for document in self.documents])

    @cached_property
    def owners(self) -> Ints:
        """Each token's place in `documents`."""
        return np.searchsorted(self.bases, self.starts, side="right") - 1

    def select(self, text: Text, sentences: Ints) -> tuple["RawText", Ints]:
        """The documents of these sentences, and each sentence's among them. A part of one becomes one of its own."""
        owners = text.documents[sentences]
        opens = np.ones(len(sentences), dtype=bool)
        opens[1:] = (np.diff(sentences) != 1) | (np.diff(owners) != 0)
        is_first, is_last = np.diff(text.documents, prepend=-1) != 0, np.diff(text.documents, append=-1) != 0
        firsts, lasts, bases = sentences[opens], sentences[np.roll(opens, -1)], self.bases[owners[opens]]
        starts = np.where(is_first[firsts], bases, self.starts[text.offsets[firsts]])
        ends = np.where(is_last[lasts], self.bases[owners[opens] + 1], self.ends[text.offsets[lasts + 1] - 1])
        parts = zip(owners[opens].tolist(), (starts - bases).tolist(), (ends - bases).tolist(), strict=True)
        documents = tuple(_excerpt(self.documents[owner], start, end) for owner, start, end in parts)
        numbers, tokens = np.cumsum(opens) - 1, text.token_positions(sentences)
        shifts = np.repeat((offsets_of(ends - starts)[:-1] - starts)[numbers], np.diff(text.offsets)[sentences])
        return RawText(documents, self.starts[tokens] + shifts, self.ends[tokens] + shifts), numbers

    def sentence_places(self, text: Text) -> list[list[Places]]:
        """For each document, its sentences as their tokens' places in it."""
        bases = self.bases[self.owners]
        places = list(zip((self.starts - bases).tolist(), (self.ends - bases).tolist(), strict=True))
        found: list[list[Places]] = [[] for _ in self.documents]
        for start, end in pairwise(text.offsets.tolist()):
            found[self.owners[start]].append(places[start:end])
        return found

    def in_characters(self, mentions: Iterable[Iterable[Mention]]) -> Spans:
        """Each document's entities, as places among the characters of all."""
        listed = [(base, each) for base, own in zip(self.bases.tolist(), mentions, strict=False) for each in own]
        return Spans.from_scored((m.type, base + m.start, base + m.end, m.confidence) for base, m in listed)

    def to_tokens(self, characters: Spans, text: Text) -> Spans:
        """Turn entities by characters into entities by tokens, without white space. One with no token is dropped."""
        firsts = np.searchsorted(self.ends, characters.starts, side="right")
        lasts = np.searchsorted(self.starts, characters.ends) - 1
        has_tokens = firsts <= lasts
        characters, firsts, lasts = characters[has_tokens], firsts[has_tokens], lasts[has_tokens]
        ends = np.minimum(characters.ends, self.ends[lasts])
        lasts = np.minimum(lasts, text.offsets[text.sentence_ids[firsts] + 1] - 1)
        opening = np.maximum(characters.starts - self.starts[firsts], 0)
        cuts = np.column_stack([opening, np.where(ends == self.ends[lasts], 0, ends - self.starts[lasts])])
        return attrs.evolve(characters, starts=firsts, ends=lasts + 1, cuts=cuts if cuts.any() else None).in_order()

    def to_characters(self, entities: Spans) -> Spans:
        """Entities over tokens, as places among the characters of all the documents."""
        opening, closing = entities.all_cuts().T
        ends = np.where(closing > 0, self.starts[entities.ends - 1] + closing, self.ends[entities.ends - 1])
        return attrs.evolve(entities, starts=self.starts[entities.starts] + opening, ends=ends, cuts=None)

    def with_entities(self, entities: Spans, confidences: Iterable[float | None]) -> list[Document]:
        """Every document, with these entities in place of its own."""
        characters = self.to_characters(entities)
        owners = np.searchsorted(self.bases, characters.starts, side="right") - 1
        found: list[list[Mention]] = [[] for _ in self.documents]
        local = characters.moved(-self.bases[owners])
        for owner, (kind, start, end), confidence in zip(owners.tolist(), local, confidences, strict=True):
            words = self.documents[owner].text[start:end]
            found[owner].append(Mention(kind, start, start + len(words), words, confidence))
        pairs = zip(self.documents, found, strict=True)
        return [attrs.evolve(document, entities=tuple(own), abstains=False) for document, own in pairs]


def _excerpt(document: Document, start: int, end: int) -> Document:
    """A corpus holds its entities and tokens itself, so a part of a document needs neither."""
    if end - start == len(document.text):
        return document
    return attrs.evolve(
        document, text=document.text[start:end], entities=(), sentences=document.sentences and (), tokenized=None
    )
