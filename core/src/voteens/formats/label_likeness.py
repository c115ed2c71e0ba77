"""What the cells of a column say about it: whether they are labels, and how they relate to another column's."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from voteens.corpus.spans import OUTSIDE
from voteens.formats.label_parsing import looks_like_label

_BLANKS = frozenset(("", "-", "_"))
_UNMARKED = _BLANKS | {OUTSIDE, "o", "0"}
_PREFIX = re.compile("^[BIESLUM]-")
# The phrases of the Penn Treebank and of the Indian treebanks that any chunked text is full of.
_PHRASES = frozenset(("NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "VG", "VGF", "VGNF", "JJP", "RBP", "CCP", "BLK"))
# Annotators slip, so a few inner entities may stand outside any other.
_INSIDE_SHARE = 0.9
_ENOUGH_INNER = 10


def label_share(values: Sequence[str]) -> float:
    """Of the cells that are not blank, those that are `O` or have a prefix."""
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


def are_layers(outer: Sequence[str], inner: Sequence[Sequence[str]]) -> bool:
    """Whether the inner columns' entities lie inside the outer one's and seldom have their type, as a tagger's do."""
    around = {at: span for span in _spans(outer) for at in range(span[1], span[2])}
    outer_types = {name for name, _, _ in around.values()}
    inside = repeats = parts = total = 0
    for spans in (list(_spans(values)) for values in inner):
        # With no type in common, the same tokens under another name are a repeat too: a finer tagset, say.
        is_renamed = outer_types.isdisjoint(name for name, _, _ in spans)
        total += len(spans)
        for name, start, end in spans:
            outer_name, first, last = around.get(start, ("", 0, 0))
            is_whole = (first, last) == (start, end)
            inside += end <= last
            repeats += name == outer_name or (is_whole and is_renamed)
            parts += end <= last and not is_whole and name != outer_name
    # Most entities hold no other, while even a poor tagger marks something in most.
    is_sparse = total < len(set(around.values())) * len(inner) / 2
    has_evidence = (parts > 0 and (is_sparse or not repeats)) or (total >= _ENOUGH_INNER and is_sparse)
    return has_evidence and inside >= total * _INSIDE_SHARE and repeats < total / 2


def are_stacked(columns: Sequence[Sequence[str]]) -> bool:
    """Whether they are layers from the inside out: each entity encloses a shorter one of the column before."""
    encloses = differs = total = 0
    for before, after in pairwise(columns):
        ends = {start: (name, end) for name, start, end in _spans(before)}
        for name, start, end in _spans(after):
            held = [ends[at] for at in range(start, end) if at in ends and ends[at][1] - at < end - start]
            total += 1
            encloses += any(last <= end for _, last in held)
            differs += any(last <= end and other != name for other, last in held)
    return differs > 0 and encloses >= total * _INSIDE_SHARE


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
    types: Counter[str] = Counter()
    for value, count in Counter(values).items():
        if value not in _UNMARKED:
            types[_PREFIX.sub("", value)] += count
    return types


def _mostly_in(values: Sequence[str], known: set[str]) -> bool:
    return sum(value in known for value in values if value) > (len(values) - values.count("")) / 2
