"""What the cells of a column say about it: whether they are labels, and how they relate to another column's."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Literal

from voteens.corpus.spans import OUTSIDE
from voteens.formats.label_parsing import looks_like_label

_BLANKS = frozenset(("", "-", "_"))
_UNMARKED = _BLANKS | {OUTSIDE, "o", "0"}
_PREFIX = re.compile("^[BIESLUM]-")
# The phrases of the Penn Treebank and of the Indian treebanks that any chunked text is full of.
_PHRASES = frozenset(("NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "VG", "VGF", "VGNF", "JJP", "RBP", "CCP", "BLK"))
# Annotators slip, so a few inner entities may stand outside any other.
_NEARLY_ALL = 0.9
# In real inner layers, up to half of the entities are as long as the one that they are in.
_RIVAL_SHARE = 0.75


def label_share(values: Sequence[str]) -> float:
    """The share of the cells, blanks aside, that are `O` or have a prefix."""
    counts = {value: count for value, count in Counter(values).items() if value not in _BLANKS}
    labels = sum(count for value, count in counts.items() if looks_like_label(value) and value != "o")
    return labels / max(1, sum(counts.values()))


def holds_labels(values: Sequence[str]) -> bool:
    return label_share(values) > 0.5


def holds_chunks(values: Sequence[str]) -> bool:
    types = _types(values)
    return sum(types[name] for name in _PHRASES) > types.total() / 2


def covered(values: Sequence[str]) -> int:
    """How many tokens are in an entity."""
    return len(values) - sum(map(values.count, _UNMARKED))


def are_alike(first: Sequence[str], second: Sequence[str], task: str) -> bool:
    """Whether two columns are one kind of label, as gold and predicted are, and chunks and entities are not."""
    if task == "tokens":
        return _mostly_in(first, set(second)) and _mostly_in(second, set(first))
    mine, theirs = _types(first).keys(), _types(second).keys()
    if mine & theirs:
        return holds_labels(first) or _mostly_in(first, {OUTSIDE, *second})
    return not (mine and theirs) and _mostly_in(first, {OUTSIDE})


def relation(first: Sequence[str], second: Sequence[str]) -> Literal["inner", "outer", "rivals"] | None:
    """How nearly all the entities of the sparser column lie among those of the other.

    `rivals` give the same tokens two types, as a literal and a metonymic reading do. An `inner` layer's entities lie
    inside the others, and an `outer` one's enclose them. A tagger's output is none of these: it repeats many.
    """
    later = list(_spans(second))
    few, many = sorted((later, list(_spans(first))), key=len)
    around = {at: span for span in many for at in range(span[1], span[2])}
    rivals = inner = outer = inner_of_another_type = outer_of_another_type = 0
    for name, start, end in few:
        other, left, right = around.get(start, ("", 0, 0))
        if (left, right) == (start, end):
            rivals += other != name
        elif end <= right:
            inner += 1
            inner_of_another_type += other != name
        elif held := {
            span[0] for at in range(start, end) if (span := around.get(at)) and start <= span[1] < span[2] <= end
        }:
            outer += 1
            outer_of_another_type += held != {name}
    if rivals > len(few) * _RIVAL_SHARE:
        return "rivals"
    if inner + rivals >= len(few) * _NEARLY_ALL and inner_of_another_type > inner / 2:
        return "inner"
    # Layers that run from the inside out often nest a type in itself. So does gold before a tagger that cuts it short.
    is_outer = outer >= len(few) * _NEARLY_ALL and outer_of_another_type > (0 if few is later else outer / 2)
    return "outer" if is_outer else None


def _spans(values: Sequence[str]) -> Iterator[tuple[str, int, int]]:
    """A rough reading, which is enough to compare columns by."""
    start, current = 0, ""
    for at, value in enumerate(chain(values, [OUTSIDE])):
        name = "" if value in _UNMARKED else _PREFIX.sub("", value)
        if name != current or value[:2] in ("B-", "S-", "U-"):
            if current:
                yield current, start, at
            start, current = at, name


def _types(values: Sequence[str]) -> Counter[str]:
    return Counter(_PREFIX.sub("", value) for value in values if value not in _UNMARKED)


def _mostly_in(values: Sequence[str], known: set[str]) -> bool:
    return sum(value in known for value in values if value) > (len(values) - values.count("")) / 2
