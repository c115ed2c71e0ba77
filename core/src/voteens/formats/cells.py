"""A sentence as the cells of the tabular formats."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import TypeAlias

from voteens.base.errors import VoteensError
from voteens.base.repairs import shown
from voteens.corpus.labels import PREFIXES, Scheme
from voteens.corpus.sentences import Sentence
from voteens.corpus.spans import OUTSIDE

Row: TypeAlias = tuple[int, list[str]]
"""A line's number and its cells. A blank line has none."""

DOCUMENT_MARKER = "-DOCSTART-"
NO_VALUE = "_"

_LOST_IN_A_CELL = re.compile(rf"[\t\n\r\0]|\A |\A\Z| \Z|\A\ufeff?{DOCUMENT_MARKER}\Z")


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


def rows_of(sentence: Sentence, names: tuple[str, ...], scheme: Scheme, format: str) -> list[tuple[str, ...]]:
    """For each token: itself, its values in the named extra columns, and its label."""
    blank = ("",) * len(sentence.tokens)
    extras = ([value or NO_VALUE for value in sentence.columns.get(name, blank)] for name in names)
    rows = list(zip(sentence.tokens, *extras, labels_of(sentence, scheme), strict=True))
    if (cell := next(filter(_LOST_IN_A_CELL.search, chain.from_iterable(rows)), None)) is not None:
        index = next(index for index, row in enumerate(rows) if cell in row)
        place = f"{sentence.file}:{sentence.lines[index]}: " if sentence.file and sentence.lines else ""
        raise VoteensError(f"{place}the {format} format cannot hold {shown(cell)} as it is. Write jsonl instead.")
    return rows


def holds_data(cells: Sequence[str]) -> bool:
    return bool(cells) and cells[0].lstrip("\ufeff") != DOCUMENT_MARKER
