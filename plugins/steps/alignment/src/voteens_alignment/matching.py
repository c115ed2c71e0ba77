"""Which character of one text each character of another is, in time that grows with their length and their differences.

Sentences or documents are paired first, by their ids and their text, in any order. What is left between the pairs is
matched in order: by stretches that are equal, and between those by edit distance.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate

import attrs
import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein, Prefix

from voteens import Ints, ranges

UNMATCHED = -1

_ANCHOR = 16
"""So many equal characters in a row are taken for the same place."""
_FARTHEST_ANCHOR = 2**20
_LONGEST_EDITED = 4_000
_OPENING = 400
_LEAST_LIKENESS = 0.6
_FEW_CHARACTERS = 24
"""Between two equal stretches, this many may be anything."""


@attrs.frozen(eq=False)
class Units:
    """A text's sentences or documents."""

    texts: Sequence[str]
    bounds: Ints
    """Where each starts among all the characters, and then where the last one ends."""
    ids: Sequence[str | None]
    """A unit can match only those with the same id, or with none if it has none."""

    def places(self, chosen: Sequence[int]) -> Ints:
        return ranges(self.bounds[chosen], self.bounds[np.add(chosen, 1)])


def with_trusted_ids(known: Units, new: Units) -> tuple[Units, Units]:
    """Both, without the ids that cannot be matched by. That is all, if each tool numbered the texts in its own way."""
    known_texts, new_texts = _texts_by_id(known), _texts_by_id(new)
    shared = known_texts.keys() & new_texts.keys()
    in_both = set(known_texts.values()) & set(new_texts.values())
    unlike = {name for name in shared if not _is_one_text(known_texts[name], new_texts[name], in_both)}
    # Copies of a text agree under any numbering, so they count once.
    agreeing = {known_texts[name] for name in shared - unlike} - {""}
    unclaimed = {known_texts[name] for name in known_texts.keys() - shared} - {""}
    renumbered = [name for name in new_texts.keys() - shared if new_texts[name] in unclaimed]
    is_trusted = len(agreeing) > 2 * len(unlike) and len(shared - unlike) >= len(renumbered)

    def trusted(units: Units, other: Units) -> Units:
        # A unit whose id the other side lacks may be there with no id.
        names = (shared if None in other.ids else set(units.ids)) - unlike if is_trusted else set()
        return attrs.evolve(units, ids=[name if name in names else None for name in units.ids])

    return trusted(known, new), trusted(new, known)


def _texts_by_id(units: Units) -> dict[str, str]:
    pieces = defaultdict(list)
    for name, text in zip(units.ids, units.texts, strict=True):
        if name is not None:
            pieces[name].append(text)
    return {name: "".join(texts) for name, texts in pieces.items()}


def _is_one_text(known: str, new: str, in_both: set[str]) -> bool:
    """Whether they are equal, or open alike and neither has its equal under another id."""
    if known == new or known in in_both or new in in_both:
        return known == new
    return fuzz.partial_ratio(known[:_OPENING], new[:_OPENING]) >= 80


def match_characters(known: Units, new: Units) -> Ints:
    """For each character of `new`, its place in `known`, or UNMATCHED."""
    if "".join(known.texts) == "".join(new.texts) and (known.ids == new.ids or {*known.ids, *new.ids} == {None}):
        return np.arange(new.bounds[-1])
    found = np.full(new.bounds[-1], UNMATCHED)
    partner = _equal_units(known, new)
    if partner:
        found[new.places(list(partner))] = known.places(list(partner.values()))
    known_left, new_left = (
        set(range(len(known.texts))) - set(partner.values()),
        set(range(len(new.texts))) - set(partner),
    )

    def settle(groups: Iterable[tuple[list[int], list[int]]]) -> None:
        for mine, theirs in groups:
            if mine and theirs:
                local = _in_order("".join(known.texts[at] for at in mine), [new.texts[at] for at in theirs])
                places = known.places(mine)[local[local != UNMATCHED]]
                found[new.places(theirs)[local != UNMATCHED]] = places
                known_left.difference_update(_owners(known, places))
                new_left.difference_update(_owners(new, new.places(theirs)[local != UNMATCHED]))

    by_id: dict[str | None, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, (units, left) in enumerate(((known, known_left), (new, new_left))):
        for at in sorted(at for at in left if units.ids[at] is not None):
            by_id[units.ids[at]][side].append(at)
            left.remove(at)
    settle(by_id.values())
    settle(_after_equal_units(sorted(known_left), sorted(new_left), partner))
    settle([(sorted(known_left), sorted(new_left))])
    return found


def _owners(units: Units, places: Ints) -> list[int]:
    return list(np.unique(np.searchsorted(units.bounds, places, side="right") - 1).tolist())


def _equal_units(known: Units, new: Units) -> dict[int, int]:
    """Pair the units that are equal. If a text has several copies with one id, or with none, the next is taken."""
    copies: dict[tuple[str | None, str], list[int]] = defaultdict(list)
    for at, unit in enumerate(zip(known.ids, known.texts, strict=True)):
        copies[unit].append(at)
    partner, last = {}, -1
    for at, (name, text) in enumerate(zip(new.ids, new.texts, strict=True)):
        if text and (free := copies.get((name, text))):
            partner[at] = last = free.pop(bisect_left(free, last + 1) % len(free))
    return partner


def _after_equal_units(
    mine: list[int], theirs: list[int], partner: dict[int, int]
) -> list[tuple[list[int], list[int]]]:
    """The units of each side that follow the same pair."""
    paired_known, paired_new = [-1, *sorted(partner.values())], [-1, *partner]
    groups: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for at in mine:
        groups[paired_known[bisect_left(paired_known, at) - 1]][0].append(at)
    for at in theirs:
        groups[partner.get(paired_new[bisect_left(paired_new, at) - 1], -1)][1].append(at)
    return list(groups.values())


def _in_order(known: str, units: Sequence[str]) -> Ints:
    new, unit_starts = "".join(units), [0, *accumulate(map(len, units))]
    found = np.full(len(new), UNMATCHED)
    here = there = 0
    while there < len(new) and here < len(known):
        start, new_start = _next_anchor(known, new, here, there) or (len(known), len(new))
        # A unit may open as does one that is missing before it, and then the stretch before ran on into the wrong one.
        opening = unit_starts[bisect_right(unit_starts, new_start) - 1]
        back = new_start - opening
        if (
            opening < there
            and start - back >= here - (there - opening)
            and known.endswith(new[opening:new_start], 0, start)
        ):
            start, new_start = start - back, opening
        elif new_start > there and start > here:
            is_inside = there > 0 and new_start < len(new)
            edited = _edited(known[here:start], new[there:new_start], is_inside)
            found[there:new_start] = np.where(edited == UNMATCHED, UNMATCHED, edited + here)
        length = _equal_length(known, new, start, new_start)
        found[new_start : new_start + length] = np.arange(start, start + length)
        here, there = start + length, new_start + length
    return found


def _equal_length(known: str, new: str, here: int, there: int) -> int:
    """In doubling pieces, so that no more is copied than is compared."""
    length, size = 0, 64
    while True:
        same = Prefix.similarity(
            known[here + length : here + length + size], new[there + length : there + length + size]
        )
        if same < size:
            return length + same
        length, size = length + size, 2 * size


def _next_anchor(known: str, new: str, here: int, there: int) -> tuple[int, int] | None:
    """The nearest places from which the two texts are equal again."""
    reach = _ANCHOR
    while reach <= _FARTHEST_ANCHOR:
        last, new_last = min(here + reach, len(known) - _ANCHOR), min(there + reach, len(new) - _ANCHOR)
        first_place = {known[at : at + _ANCHOR]: at for at in range(last, here - 1, -1)}
        pairs = ((first_place.get(new[at : at + _ANCHOR]), at) for at in range(there, new_last + 1))
        if nearest := min(((at, new_at) for at, new_at in pairs if at is not None), key=sum, default=None):
            return nearest
        if here + reach >= len(known) and there + reach >= len(new):
            break
        reach *= 4
    return None


def _edited(known: str, new: str, is_inside: bool) -> Ints:
    """Two stretches with no anchor in them. The shorter may be a part of the longer."""
    found = np.full(len(new), UNMATCHED)
    shorter, longer = sorted((len(known), len(new)))
    if shorter > _LONGEST_EDITED:
        return found
    start = new_start = 0
    if longer > 1.5 * shorter + 4 and (window := fuzz.partial_ratio_alignment(known, new, score_cutoff=75)):
        start, new_start = window.src_start, window.dest_start
        known, new = known[start : window.src_end], new[new_start : window.dest_end]
    is_few = is_inside and max(len(known), len(new)) <= _FEW_CHARACTERS
    if is_few or Levenshtein.normalized_similarity(known, new, score_cutoff=_LEAST_LIKENESS):
        for step in Levenshtein.opcodes(known, new):
            if step.tag in ("equal", "replace"):
                found[new_start + step.dest_start : new_start + step.dest_end] = (
                    np.arange(step.src_start, step.src_end) + start
                )
    return found
