"""Which columns hold the labels that are wanted. Tables and JSON share these rules, and the first that applies wins.

1. A name says so: `pred` or `gold_label` for the side that is wanted, and otherwise `ner` or `label`.
2. With no such name, it is the last column that holds labels, passing over phrase chunks.
3. Other columns of labels are nested layers if their entities lie inside one another, and seldom repeat.
4. Or else they are the other side, if they have the same types: gold first, and predicted last.

What is left open is refused, with the `--columns` that settles it.
"""

from collections.abc import Sequence

import attrs

from voteens.base.errors import VoteensError
from voteens.formats.column_names import (
    COLUMNS_OPTION,
    SKIPPED,
    find_name,
    hinted_side,
    label_names,
    plain_name,
    side_of,
)
from voteens.formats.label_likeness import (
    are_alike,
    are_layers,
    are_stacked,
    covered,
    holds_chunks,
    holds_labels,
    label_share,
)
from voteens.formats.label_parsing import looks_like_label, named_number
from voteens.interfaces.source import Source

# Types with no prefix are no sign of labels, so the last column needs fewer signs than another.
_SHARE_IN_THE_LAST = 0.1
_SHARE_BESIDE_NONE = 0.3


@attrs.frozen
class LabelColumns:
    """Positions, from 0."""

    read: tuple[int, ...] = ()
    """None, one, or nested layers with the outermost first."""
    other: int | None = None
    """In a file with gold and predicted labels, those that are not read."""


@attrs.frozen
class Candidates:
    """The columns of a file that may hold its labels."""

    source: Source
    line: int
    names: Sequence[str]
    """Of every column; empty for one that has none."""
    token: int
    values: dict[int, Sequence[str]]
    """By position."""
    is_pickable: bool = False
    """The file has the names, so `--columns` can pick from them."""

    def choose(self) -> LabelColumns:
        numbered = self.source.options.label_names or ()
        named: dict[int, Sequence[str]] = {
            at: [named_number(x, numbered) or x for x in values] for at, values in self.values.items() if numbered
        }
        own = attrs.evolve(self, values=named or self.values)
        return own._by_name() or own._by_content()

    def refusal(self, fault: str, *labels: int) -> VoteensError:
        if self.is_pickable and len(labels) == 1 and self.names.count(self.names[labels[0]]) == 1:
            names = [self.names[self.token], self.names[labels[0]]]
        else:
            names = ["label" if at in labels else SKIPPED for at in range(len(self.names))]
            names[self.token] = "token"
        return self.source.error(
            self.line, f"{fault}. Say which to read with {COLUMNS_OPTION}, perhaps as {','.join(names)}."
        )

    def _by_name(self) -> LabelColumns | None:
        options = self.source.options
        names = [name if at in self.values else "" for at, name in enumerate(self.names)]
        plain = find_name(names, ("label",) * bool(options.columns) + label_names(options.task))
        sides = {at: side for at in self.values if (side := side_of(names[at], options.task)) and self._fits(at, plain)}
        known = next(iter(sides), plain)
        if known is None:
            return None
        if sides and plain is not None and not self._fits(plain, known):
            plain = None  # As `tag` for parts of speech, beside `gold`.
        if plain is not None and not sides and (layers := self._named_layers(plain)):
            return LabelColumns(layers)
        alike = [] if options.columns else [at for at in self._like(known) if at != plain and at not in sides]
        sides |= {at: side for at in alike if (side := hinted_side(names[at]))}
        gold, predicted = ([at for at in sides if sides[at] == side] for side in ("gold", "predicted"))
        if not sides and plain is not None:
            return self._beside_unknown(plain, alike)
        # A name that takes no side stands for the side that has no name.
        rest = [plain] if plain is not None else [at for at in alike if at not in sides]
        gold, predicted = gold or rest, predicted or rest
        wanted, unwanted = (gold, predicted) if options.side == "gold" else (predicted, gold)
        if len(wanted) > 1:
            listed = ", ".join(f"'{names[at]}'" for at in wanted[:5])
            raise self.refusal(
                f"several columns may hold the {options.side or 'predicted'} labels: {listed}", wanted[0]
            )
        if not (wanted and unwanted):
            return LabelColumns(((wanted or unwanted)[0],))
        return self._one_of_two(wanted[0], unwanted[0], is_guess=options.side is None)

    def _fits(self, at: int, beside: int | None) -> bool:
        """Whether a column with a name for labels may hold some, judged beside another such column."""
        if beside is None or self.source.options.columns:
            return True
        mine, theirs = (set(self.values[each]) - {""} for each in (at, beside))
        if not mine or not theirs or mine & theirs or all(map(str.isdecimal, mine)):
            return True
        is_entities = self.source.options.task == "entities"
        return any(map(looks_like_label, mine)) or (is_entities and not any(map(looks_like_label, theirs)))

    def _named_layers(self, label: int) -> tuple[int, ...]:
        options = self.source.options
        twins = [at for at in self.values if plain_name(self.names[at]) == plain_name(self.names[label])]
        if options.task == "tokens":
            return ()
        if options.columns:
            return self._outermost_first(twins) if len(twins) > 1 else ()
        others = [at for at in self._entity_columns() if at != label and not hinted_side(self.names[at])]
        nested = [at for at in others if self._layers([label, at])]
        if len(twins) > 1 and not set(twins) <= {label, *nested}:
            raise self.refusal(f"two columns are named '{self.names[label]}'", twins[-1])
        return self._layers([label, *nested])

    def _beside_unknown(self, label: int, alike: Sequence[int]) -> LabelColumns:
        """One column is named as labels, and those `alike` have names that say nothing, as a tagger's does."""
        source = self.source
        if alike and source.options.side == "predicted":
            if alike[-1] > label and (covered(self.values[alike[-1]]) or source.paired):
                fault = f"'{self.names[label]}' and '{self.names[alike[-1]]}' both hold labels, and either may be gold"
                raise self.refusal(fault, alike[-1])
            return self._one_of_two(label, alike[-1], is_guess=True)
        return LabelColumns((label,), alike[-1] if alike and source.paired else None)

    def _by_content(self) -> LabelColumns:
        source, places = self.source, list(self.values)
        if not places:
            return LabelColumns()
        is_named = any(self.names)
        if source.options.task == "tokens":
            return self._with_neighbour(places[-1])
        found = [at for at in places if holds_labels(self.values[at])]
        if not found and not label_share(self.values[places[-1]]):
            found = [at for at in places if label_share(self.values[at]) >= _SHARE_BESIDE_NONE]
        if label_share(self.values[places[-1]]) > _SHARE_IN_THE_LAST or not (found or is_named):
            found = [*dict.fromkeys([*found, places[-1]])]
        if not found:
            return LabelColumns()
        entities = [at for at in found if not holds_chunks(self.values[at])]
        label = found[-1]
        if label not in entities and not source.paired:
            if marking := [at for at in entities if covered(self.values[at])]:
                label = marking[-1]
                source.repair(self.line, "the last column of labels holds phrase chunks", f"column {label + 1} is read")
            elif label != places[-1] or is_named:
                raise self.refusal(f"only column {label + 1} holds labels, and they are like phrase chunks", label)
        if layers := self._layers(entities):
            return LabelColumns(layers)
        if len(entities) > 2 and (layers := self._layers(entities[-2:])):
            raise self.refusal("some columns of labels are nested layers, and some are not", *layers)
        marking = [at for at in entities if covered(self.values[at])]
        if marking and not (covered(self.values[label]) or source.paired):
            # A column of O alone may be an empty layer, or a tagger's that found nothing.
            pair = (label, marking[-1]) if source.options.side == "predicted" else (marking[-1], label)
            return self._one_of_two(*pair, is_guess=True)
        return self._with_neighbour(label)

    def _with_neighbour(self, last: int) -> LabelColumns:
        source, side, first = self.source, self.source.options.side, last - 1
        if first not in self.values:
            return LabelColumns((last,))
        if source.paired:
            is_pair = source.options.task == "tokens" or any(map(looks_like_label, self.values[first]))
        else:
            is_pair = first in self._like(last) and bool(side or source.options.task == "entities")
        if not is_pair:
            return LabelColumns((last,))
        wanted, unwanted = (first, last) if side == "gold" else (last, first)
        return self._one_of_two(wanted, unwanted, is_guess=not (source.paired or side == "predicted"))

    def _one_of_two(self, wanted: int, unwanted: int, *, is_guess: bool) -> LabelColumns:
        if is_guess and self.source.options.needs_labels:
            fault = f"two columns hold labels, and {COLUMNS_OPTION} does not say which to read"
            name = f"'{self.names[wanted]}'" if self.is_pickable else f"column {wanted + 1}"
            self.source.repair(self.line, fault, f"{name} is read")
        return LabelColumns((wanted,), unwanted)

    def _like(self, label: int) -> list[int]:
        task = self.source.options.task
        return [at for at, values in self.values.items() if at != label and are_alike(values, self.values[label], task)]

    def _entity_columns(self) -> list[int]:
        return [at for at, values in self.values.items() if holds_labels(values) and not holds_chunks(values)]

    def _outermost_first(self, places: Sequence[int]) -> tuple[int, ...]:
        return tuple(sorted(places, key=lambda at: -covered(self.values[at])))

    def _layers(self, places: Sequence[int]) -> tuple[int, ...]:
        if len(places) < 2 or self.source.paired:
            return ()
        outer, *inner = layers = self._outermost_first(places)
        if are_layers(self.values[outer], [self.values[at] for at in inner]):
            return layers
        return tuple(sorted(places, reverse=True)) if are_stacked([self.values[at] for at in sorted(places)]) else ()
