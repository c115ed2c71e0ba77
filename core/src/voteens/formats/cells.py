"""A sentence as the cells of the tabular formats."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

from voteens.base.arrays import offsets_of
from voteens.base.errors import VoteensError
from voteens.base.repairs import shown
from voteens.corpus.corpus import Sentence
from voteens.corpus.labels import LabelSet, Scheme
from voteens.corpus.spans import OUTSIDE, Spans

Row: TypeAlias = tuple[int, list[str]]
"""A line's number and its cells. A blank line has none."""

DOCUMENT_MARKER = "-DOCSTART-"
NO_VALUE = "_"

_LOST_IN_A_CELL = re.compile(rf"[\t\n\r\0]|\A |\A\Z| \Z|\A\ufeff?{DOCUMENT_MARKER}\Z")


def labels_of(sentence: Sentence, scheme: Scheme) -> list[str]:
    """Each token's label."""
    if not sentence.entities:
        return [OUTSIDE] * len(sentence.tokens)
    spans = Spans.from_triples((entity.type, entity.token_start, entity.token_end) for entity in sentence.entities)
    label_set = _label_set(spans.types, scheme)
    return [label_set.names[label] for label in label_set.encode(spans, offsets_of([len(sentence.tokens)])).tolist()]


_label_set = lru_cache(maxsize=256)(LabelSet)


def rows_of(sentence: Sentence, names: tuple[str, ...], scheme: Scheme, format: str) -> list[tuple[str, ...]]:
    """For each token: itself, its values in the named extra columns, and its label."""
    blank = ("",) * len(sentence.tokens)
    extras = ([value or NO_VALUE for value in sentence.columns.get(name, blank)] for name in names)
    rows = list(zip(sentence.tokens, *extras, labels_of(sentence, scheme), strict=True))
    for index, row in enumerate(rows):
        if (cell := next(filter(_LOST_IN_A_CELL.search, row), None)) is not None:
            place = f"{sentence.file}:{sentence.lines[index]}: " if sentence.file and sentence.lines else ""
            raise VoteensError(f"{place}the {format} format cannot hold {shown(cell)} as it is. Write jsonl instead.")
    return rows


def holds_data(cells: Sequence[str]) -> bool:
    return bool(cells) and cells[0].lstrip("\ufeff") != DOCUMENT_MARKER
