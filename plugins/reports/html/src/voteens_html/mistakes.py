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


def find_mistakes(gold: Spans, predicted: Spans) -> Iterator[Mistake]:
    """In the order of the text. Each outermost entity that the score counts as wrong is in exactly one."""
    gold, predicted = gold.outermost(), predicted.claims(gold)
    unmatched = [(Mention(*triple), True) for triple in gold[~gold.found_in(predicted)]]
    unmatched += [(Mention(*triple), False) for triple in predicted[~predicted.found_in(gold)]]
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
