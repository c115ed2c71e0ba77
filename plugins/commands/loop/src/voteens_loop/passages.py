"""What an annotator is shown: a sentence or, where an entity runs on past its end, the sentences that hold that."""

from collections.abc import Iterator
from typing import Self

import attrs
import numpy as np

from voteens import Corpus, Document, Ints, Run, Spans
from voteens_loop.runs import gold_sentences
from voteens_loop.sentences import split_document


@attrs.frozen(eq=False)
class Passage:
    split: str
    sentence: int
    """The number of its first sentence in the split."""
    line: int
    document: Document
    holder: Document
    """The run's document that it is a part of."""
    start: int
    """Where it starts there."""

    @property
    def place(self) -> str:
        return f"{self.holder.file}:{self.line}"


@attrs.frozen(eq=False)
class Passages:
    """The gold text of a split."""

    corpus: Corpus
    """The text, with one sentence for each passage."""
    sentences: Ints
    """The number of each passage's first sentence in the split."""
    candidates: Spans | None
    crossing: Spans
    """The entities that run on past a sentence, which no member can find."""

    @classmethod
    def of(cls, split: Corpus, candidates: Spans | None) -> Self:
        kept = gold_sentences(split)
        if len(kept) < split.text.sentence_count:
            positions = split.text.token_positions(kept)
            candidates = None if candidates is None else candidates.select(positions, len(split.text))
            split = split.select(kept)
        whole, cut = _with_whole_entities(split), split.text.sentence_ids
        # One whose rest is in another split stays clipped, and is known by the cut past its last token.
        lengths = np.array([len(split.text.tokens[end - 1]) for end in split.entities.ends.tolist()], dtype=np.int64)
        clipped = split.entities.starts[split.entities.all_cuts()[:, 1] > lengths]
        ends_late = np.isin(whole.entities.ends, whole.text.offsets) & np.isin(whole.entities.starts, clipped)
        crossing = whole.entities[ends_late | (cut[whole.entities.starts] != cut[whole.entities.ends - 1])]
        return cls(whole, kept[cut[whole.text.offsets[:-1]]], candidates, crossing)

    def listed(self, split: str) -> Iterator[Passage]:
        documents = self.corpus.documents(with_sentences=True)
        parts = ((part, holder, start) for holder in documents for start, part, _ in split_document(holder))
        lines = self.corpus.lines[self.corpus.text.offsets[:-1]].tolist()
        for sentence, line, part in zip(self.sentences.tolist(), lines, parts, strict=True):
            yield Passage(split, sentence, line, *part)


def passages_of(run: Run) -> dict[str, Passages]:
    return {name: Passages.of(corpus, run.candidates.get(name)) for name, corpus in run.splits.items()}


def _with_whole_entities(corpus: Corpus) -> Corpus:
    """The same tokens, with the sentences joined that an entity spans."""
    ends_a_sentence = np.isin(corpus.entities.ends, corpus.text.offsets)
    if not corpus.entities.all_cuts()[ends_a_sentence, 1].any():
        return corpus
    whole = Corpus.from_documents(map(_joined, corpus.documents(with_sentences=True)))
    return attrs.evolve(whole, lines=corpus.lines)


def _joined(document: Document) -> Document:
    sentences: list[list[tuple[int, int]]] = []
    entities, reach = list(document.entities[::-1]), 0
    for places in filter(None, document.sentences or ()):
        if places[0][0] < reach:
            sentences[-1] += places
        else:
            sentences.append(list(places))
        while entities and entities[-1].start < places[-1][1]:
            reach = max(reach, entities.pop().end)
    return attrs.evolve(document, sentences=sentences or [()])
