"""Which columns hold the labels that are wanted. Tables and JSON share these rules, and the first that applies wins.

1. A name says so: `pred` or `gold_label` for the side that is wanted, and otherwise `ner` or `label`.
2. With no such name, it is the last column that holds labels, passing over phrase chunks.
3. Other columns of labels are nested layers if their entities lie inside one another.
4. Or else they are the other side, if they have the same types: gold first, and predicted last.

What is left open is refused, with the `--columns` that settles it.
"""

from collections.abc import Sequence
from itertools import combinations

import attrs

from voteens.base.errors import VoteensError
from voteens.formats.column_names import COLUMNS_OPTION, SKIPPED, find_name, hinted_side, label_names, side_of
from voteens.formats.label_likeness import are_alike, covered, holds_chunks, holds_labels, label_share, relation
from voteens.formats.label_parsing import looks_like_label, named_number
from voteens.interfaces.source import Source

# Types with no prefix are no sign of labels, so the last column needs fewer signs than another.
_SHARE_IN_THE_LAST = 0.1
_SHARE_BESIDE_NONE = 0.3


@attrs.frozen
class LabelColumns:
    """Positions, from 0."""

    read: tuple[int, ...] = ()
    """The columns of labels to read: none, one, or nested layers with the outermost first."""
    other: int | None = None
    """In a file with gold and predicted labels, the column of the side that is not read."""


@attrs.frozen
class LabelChooser:
    """Chooses among the columns of a file that may hold its labels."""

    source: Source
    line: int
    names: Sequence[str]
    """The name of every column; empty for one that has none."""
    token: int
    values: dict[int, Sequence[str]]
    """Each column's cells, by its position."""
    is_pickable: bool = False
    """The file has the names, so `--columns` can pick from them."""

    def choose(self) -> LabelColumns:
        """Text that is to be tagged is not refused for its labels."""
        chooser, options = self, self.source.options
        if numbered := options.label_names:
            spelt = {at: [named_number(x, numbered) or x for x in values] for at, values in self.values.items()}
            chooser = attrs.evolve(self, values={**spelt})
        try:
            labels = chooser._by_name() or chooser._by_content()
        except VoteensError:
            if options.needs_labels:
                raise
            return LabelColumns()
        if labels.other is None and self.source.paired:
            raise unpaired(self.source, self.line)
        return labels

    def refusal(self, fault: str, *labels: int) -> VoteensError:
        if self.is_pickable and len(labels) == 1 and self.names.count(self.names[labels[0]]) == 1:
            names = [self.names[self.token], self.names[labels[0]]]
        else:
            names = ["label" if at in labels else SKIPPED for at in range(len(self.names))]
            names[self.token] = "token"
        fix = f"Say which to read with {COLUMNS_OPTION}, perhaps as {','.join(names)}."
        return self.source.error(self.line, f"{fault}. {fix}")

    def _by_name(self) -> LabelColumns | None:
        options = self.source.options
        names = [name if at in self.values else "" for at, name in enumerate(self.names)]
        plain = find_name(names, ("label",) * bool(options.columns) + label_names(options.task))
        sides = {at: side for at in self.values if (side := side_of(names[at], options.task)) and self._fits(at, plain)}
        if (known := next(iter(sides), plain)) is None:
            return None
        alike = [] if options.columns else [at for at in self._like(known) if at != plain and at not in sides]
        sides |= {at: side for at in alike if (side := hinted_side(names[at]))}
        if not sides:
            return self._beside_unknown(known, alike)
        # A name that takes no side stands for the side that has no name.
        rest = [plain] if plain is not None and self._fits(plain, known) else [at for at in alike if at not in sides]
        gold, predicted = ([at for at in sides if sides[at] == side] or rest for side in ("gold", "predicted"))
        wanted, unwanted = (gold, predicted) if options.side == "gold" else (predicted, gold)
        if len(wanted) > 1:
            fault = f"several columns may hold the {options.side or 'predicted'} labels: {self._shown(*wanted[:5])}"
            raise self.refusal(fault, wanted[0])
        if not (wanted and unwanted):
            return LabelColumns(((wanted or unwanted)[0],))
        return self._one_of_two(wanted[0], unwanted[0], is_guess=options.side is None)

    def _fits(self, at: int, beside: int | None) -> bool:
        """Whether a column with a name for labels may hold some, unlike parts of speech under `tag` beside `gold`."""
        if beside is None or self.source.options.columns:
            return True
        mine, theirs = (set(self.values[each]) - {""} for each in (at, beside))
        if not mine or not theirs or mine & theirs or all(map(str.isdecimal, mine)):
            return True
        is_entities = self.source.options.task == "entities"
        return any(map(looks_like_label, mine)) or (is_entities and not any(map(looks_like_label, theirs)))

    def _beside_unknown(self, label: int, alike: Sequence[int]) -> LabelColumns:
        """One column is named as labels, and those `alike` have names that say nothing, as a tagger's does."""
        source = self.source
        twins = [at for at in self.values if self.names[at].casefold() == self.names[label].casefold()]
        if source.options.columns:
            return self._layered(twins if source.options.task == "entities" else [label])
        layers = [label, *(at for at in self._entity_columns() if at != label and self._nest(label, at))]
        if not set(twins) <= set(layers):
            raise self.refusal(f"two columns are named '{self.names[label]}'", twins[-1])
        if alike and len(layers) == 1 and source.options.side == "predicted":
            if alike[-1] > label and (covered(self.values[alike[-1]]) or source.paired):
                raise self.refusal(f"either of {self._shown(label, alike[-1])} may hold the gold labels", alike[-1])
            return self._one_of_two(label, alike[-1], is_guess=True)
        return LabelColumns((label,), alike[-1]) if alike and source.paired else self._layered(layers)

    def _by_content(self) -> LabelColumns:
        source, last = self.source, max(self.values, default=None)
        if last is None or source.options.task == "tokens":
            return LabelColumns() if last is None else self._with_neighbour(last)
        shares = {at: label_share(values) for at, values in self.values.items()}
        found = [at for at, share in shares.items() if share > (_SHARE_IN_THE_LAST if at == last else 0.5)]
        found = found or [at for at, share in shares.items() if share >= _SHARE_BESIDE_NONE]
        if not found:
            return LabelColumns() if any(self.names) else self._with_neighbour(last)
        if source.paired:
            return self._with_neighbour(found[-1])
        entities = [at for at in found if not holds_chunks(self.values[at])]
        if not (marking := [at for at in entities if covered(self.values[at])]):
            if found[-1] not in entities and (found[-1] != last or any(self.names)):
                raise self.refusal(f"only {self._shown(found[-1])} holds labels, like phrase chunks", found[-1])
            return self._with_neighbour(found[-1])
        if rivals := next((pair for pair in combinations(marking, 2) if self._relation(*pair) == "rivals"), None):
            fault = f"{self._shown(*rivals)} give the same words different types, so neither is an inner layer"
            raise self.refusal(fault, rivals[0])
        # Each further layer nests with some column before it.
        nested = [at for at in marking[1:] if any(self._nest(x, at) for x in marking if x < at)]
        if nested and len(nested) < len(marking) - 1:
            raise self.refusal("some columns of labels are nested layers, and some are not", *marking[-2:])
        if nested:
            return self._layered(entities)
        if found[-1] not in entities:
            source.repair(self.line, "the last labels are phrase chunks", f"{self._shown(marking[-1])} is read")
        elif found[-1] != marking[-1]:  # A column of O alone may be an empty layer, or a tagger's that found nothing.
            pair = (found[-1], marking[-1]) if source.options.side == "predicted" else (marking[-1], found[-1])
            return self._one_of_two(*pair, is_guess=True)
        return self._with_neighbour(marking[-1])

    def _with_neighbour(self, last: int) -> LabelColumns:
        source, side, first = self.source, self.source.options.side, last - 1
        is_entities = source.options.task == "entities"
        if source.paired:
            is_pair = first in self.values and (not is_entities or any(map(looks_like_label, self.values[first])))
        else:
            is_pair = bool(side or is_entities) and first in self._like(last)
        if not is_pair:
            return LabelColumns((last,))
        wanted, unwanted = (first, last) if side == "gold" else (last, first)
        return self._one_of_two(wanted, unwanted, is_guess=not (source.paired or side == "predicted"))

    def _one_of_two(self, wanted: int, unwanted: int, *, is_guess: bool) -> LabelColumns:
        if is_guess and self.source.options.needs_labels:
            fault = f"two columns hold labels, and {COLUMNS_OPTION} does not say which to read"
            self.source.repair(self.line, fault, f"{self._shown(wanted)} is read")
        return LabelColumns((wanted,), unwanted)

    def _shown(self, *places: int) -> str:
        return " and ".join(f"'{self.names[at]}'" if self.is_pickable else f"column {at + 1}" for at in places)

    def _like(self, label: int) -> list[int]:
        task = self.source.options.task
        return [at for at, values in self.values.items() if at != label and are_alike(values, self.values[label], task)]

    def _entity_columns(self) -> list[int]:
        if self.source.paired or self.source.options.task == "tokens":
            return []
        return [at for at, values in self.values.items() if holds_labels(values) and not holds_chunks(values)]

    def _relation(self, first: int, second: int) -> str | None:
        return relation(self.values[min(first, second)], self.values[max(first, second)])

    def _nest(self, first: int, second: int) -> bool:
        return self._relation(first, second) in ("inner", "outer")

    def _layered(self, places: Sequence[int]) -> LabelColumns:
        if len(places) > 1 and self._relation(*places[:2]) == "outer":  # They run from the inside out.
            return LabelColumns(tuple(sorted(places, reverse=True)))
        return LabelColumns(tuple(sorted(places, key=lambda at: -covered(self.values[at]))))


def unpaired(source: Source, line: int) -> VoteensError:
    return source.error(
        line,
        "a file that is scored alone needs token, gold and predicted columns. Give the predicted file as well, or "
        "name the columns, as in --columns token,gold,_,predicted.",
    )
