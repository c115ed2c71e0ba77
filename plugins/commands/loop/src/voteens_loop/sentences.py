"""A tagged document as sentences that each stand alone."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import Any

import attrs

from voteens import Corpus, Document, Ints, Mention


def split_document(
    document: Document, *more: Sequence[Mention]
) -> Iterator[tuple[int, Document, list[Sequence[Mention]]]]:
    """Where each sentence starts, the sentence, and its part of each further list. Mentions must be in order."""
    lists = [(mentions, [each.start for each in mentions]) for mentions in (document.entities, *more)]
    for places in filter(None, document.sentences or ()):
        start, end = places[0][0], places[-1][1]
        entities, *others = (
            _moved(mentions[bisect_left(starts, start) : bisect_left(starts, end)], start, end)
            for mentions, starts in lists
        )
        moved_places = [(first - start, last - start) for first, last in places] if start else places
        text = document.text[start:end]
        sentence = attrs.evolve(document, text=text, entities=tuple(entities), sentences=[moved_places])
        yield start, attrs.evolve(sentence, is_line=False, tokenized=None), others


def _moved(mentions: Sequence[Mention], start: int, end: int) -> Sequence[Mention]:
    inside = [each for each in mentions if each.end <= end]
    return [attrs.evolve(m, start=m.start - start, end=m.end - start) for m in inside] if start else inside


def places_of(sentence: Document) -> Sequence[tuple[int, int]]:
    return sentence.sentences[0] if sentence.sentences else ()


def as_record(sentence: Document) -> dict[str, Any]:
    """Its text, tokens and entities, which have both kinds of offset: a record of `jsonl` and of `spans` alike."""
    starts, record = [start for start, _ in places_of(sentence)], sentence.to_dict()
    for entity in record["entities"]:
        entity["token_start"] = bisect_right(starts, entity["start"]) - 1
        entity["token_end"] = bisect_left(starts, entity["end"])
    return record | {"tokens": [sentence.text[start:end] for start, end in places_of(sentence)]}


def sentence_documents(corpus: Corpus, numbers: Ints) -> list[Document]:
    """One for each of these sentences of a corpus, which must all differ."""
    documents = corpus.select(numbers).documents(with_sentences=True) if len(numbers) else []
    return [sentence for document in documents for _, sentence, _ in split_document(document)]
