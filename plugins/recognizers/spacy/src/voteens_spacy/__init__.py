"""A spaCy pipeline as a recognizer. `component` is the other way round."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import attrs

import voteens
from voteens import Document, Mention, VoteensError
from voteens_spacy.loading import load_pipeline, method_of, version_of
from voteens_spacy.pruning import keep_what_entities_need, ruled_groups

VOTEENS_INTERFACE = 1

PIECE_CHARACTERS = 50_000
"""spaCy's memory grows with a text's length, and it refuses a million characters."""

_BATCH = 64
_SURROGATE = re.compile("[\ud800-\udfff]")


@attrs.frozen
class Spacy:
    """The entities of a spaCy pipeline, which is installed or in a folder."""

    model: str

    def fingerprint(self) -> str:
        return version_of(self.model)

    def answer_params(self) -> dict[str, Any]:
        return {"model": self.model} | method_of(self.model)

    def load(self) -> Callable[[Sequence[str]], Iterator[Document]]:
        nlp = load_pipeline(self.model)
        if not keep_what_entities_need(nlp):
            raise VoteensError(f"the spaCy pipeline '{self.model}' has no component that finds entities, such as ner.")
        return partial(_recognize, nlp)


def _recognize(nlp: Any, texts: Sequence[str]) -> Iterator[Document]:
    groups = ruled_groups(nlp)
    pieces = [list(_pieces(text)) for text in texts]
    # spaCy cannot encode half of a surrogate pair.
    readable = (_SURROGATE.sub("\ufffd", piece) for own in pieces for _, piece in own)
    longest = max((len(piece) for own in pieces for _, piece in own), default=1)
    docs = nlp.pipe(readable, batch_size=min(_BATCH, 4 * PIECE_CHARACTERS // longest))
    for text, own in zip(texts, pieces, strict=True):
        found = [
            Mention(kind, base + start, base + end, piece[start:end])
            for (base, piece), doc in zip(own, islice(docs, len(own)), strict=True)
            for kind, start, end in sorted(
                set(_entities(doc, groups, piece)), key=lambda each: (each[1], -each[2], each[0])
            )
        ]
        yield Document(text, tuple(found))


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    while start < len(text):
        end = start + PIECE_CHARACTERS
        if end < len(text):
            cuts = (text.rfind(mark, start + PIECE_CHARACTERS // 2, end) + 1 for mark in ("\n\n", ". ", "\n", " "))
            end = next(filter(None, cuts), end)
        yield start, text[start:end]
        start = end


def _entities(doc: Any, groups: Sequence[str], text: str) -> Iterator[tuple[str, int, int]]:
    """Tokens are looked for in the text, as some languages' tokenizers change its white space."""
    if not (entities := [*doc.ents, *(span for name in groups for span in doc.spans.get(name, ()))]):
        return
    places, at = [], 0
    for token in doc:
        word = token.text.strip()
        start = text.find(word, at)
        places.append((start, at := start + len(word)) if word and start >= 0 else None)
    for entity in entities:
        if own := [place for place in places[entity.start : entity.end] if place]:
            yield entity.label_, own[0][0], own[-1][1]


@voteens.hookimpl
def voteens_recognizers() -> dict[str, type]:
    return {"spacy": Spacy}
