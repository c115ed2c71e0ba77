"""Sorting a system's errors into kinds."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

import attrs

from voteens import Spans

Kind: TypeAlias = Literal["missed", "spurious", "boundary", "type"]


class Mention(NamedTuple):
    type: str
    start: int
    end: int


@attrs.frozen
class Mistake:
    """Gold and predicted entities that overlap one another and do not match, or one that overlaps nothing."""

    gold: tuple[Mention, ...]
    predicted: tuple[Mention, ...]

    @property
    def kind(self) -> Kind:
        if not self.predicted:
            return "missed"
        if not self.gold:
            return "spurious"
        extents = {(mention.start, mention.end) for mention in self.gold + self.predicted}
        # With character offsets, entities over the same tokens may still have other ends.
        return "type" if len(extents) == 1 and len(self.types) == 2 else "boundary"

    @property
    def types(self) -> tuple[str, ...]:
        """The types involved, the gold ones first."""
        return tuple(dict.fromkeys(mention.type for mention in self.gold + self.predicted))

    @property
    def start(self) -> int:
        return min(mention.start for mention in self.gold + self.predicted)

    @property
    def end(self) -> int:
        return max(mention.end for mention in self.gold + self.predicted)


def find_mistakes(gold: Spans, predicted: Spans, *, nested: bool = False) -> Iterator[Mistake]:
    """In the order of the text. Each entity that the score counts as wrong is in exactly one."""
    gold, predicted = (gold.distinct(), predicted.distinct()) if nested else (gold.outermost(), predicted.claims(gold))
    missed, spurious = gold[~gold.found_in(predicted)], predicted[~predicted.found_in(gold)]
    # Those that differ in type alone are paired first, whatever their layers.
    has_twin = _untyped(missed).found_in(_untyped(spurious)), _untyped(spurious).found_in(_untyped(missed))
    mistakes = [
        *_by_layer(missed[has_twin[0]], spurious[has_twin[1]]),
        *_by_layer(missed[~has_twin[0]], spurious[~has_twin[1]]),
    ]
    return iter(sorted(mistakes, key=lambda mistake: mistake.start))


def _untyped(entities: Spans) -> Spans:
    return entities.with_types(["any"], dict.fromkeys(entities.types, "any"))


def _by_layer(missed: Spans, spurious: Spans) -> Iterator[Mistake]:
    """The outermost on each side, then the outermost of the rest, and so on."""
    while len(missed) or len(spurious):
        layers = missed.outermost(), spurious.outermost()
        yield from _grouped(*layers)
        missed, spurious = missed[~missed.found_in(layers[0])], spurious[~spurious.found_in(layers[1])]


def _grouped(missed: Spans, spurious: Spans) -> Iterator[Mistake]:
    unmatched = [(Mention(*triple), True) for triple in missed]
    unmatched += [(Mention(*triple), False) for triple in spurious]
    groups: list[list[tuple[Mention, bool]]] = []
    reach = 0
    for mention, is_gold in sorted(unmatched, key=lambda pair: pair[0].start):
        if mention.start >= reach:
            groups.append([])
        groups[-1].append((mention, is_gold))
        reach = max(reach, mention.end)
    for group in groups:
        yield Mistake(
            tuple(mention for mention, is_gold in group if is_gold),
            tuple(mention for mention, is_gold in group if not is_gold),
        )
