"""The rows and cells of the tabular formats."""

from collections.abc import Sequence
from typing import TypeAlias

from voteens.corpus.labels import PREFIXES, Scheme
from voteens.corpus.sentences import Sentence
from voteens.corpus.spans import OUTSIDE

Row: TypeAlias = tuple[int, list[str]]
"""A line's number and its cells. A blank line has none."""

DOCUMENT_MARKER = "-DOCSTART-"


def labels_of(sentence: Sentence, scheme: Scheme) -> list[str]:
    """Each token's label, as `LabelSet.encode` gives it. For one sentence, arrays would cost far more."""
    first, inner, last, single = PREFIXES[scheme]
    labels, reach, before = [OUTSIDE] * len(sentence.tokens), 0, ""
    for entity in sorted(sentence.entities, key=lambda each: (each.token_start, -each.token_end)):
        name, start, end = entity.type, entity.token_start, entity.token_end
        if start >= reach:
            labels[start:end] = [inner + name] * (end - start - 1) + [last + name]
            if scheme != "iob1" or (start, name) == (reach, before):
                labels[start] = (single if end - start == 1 else first) + name
            reach, before = end, name
    return labels


def holds_data(cells: Sequence[str]) -> bool:
    return bool(cells) and cells[0].lstrip("\ufeff") != DOCUMENT_MARKER
