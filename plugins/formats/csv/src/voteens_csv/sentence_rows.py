"""A table with a sentence to a row: its tokens in one cell and its labels in another, as words or as lists."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Self

import attrs

from voteens import Sentence, Source, Table
from voteens_csv.rows import Row, Sheet, trimmed

# Python and JSON put commas between the items of a list, and NumPy only spaces.
_ITEM = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|-?\d++""")
_LIST = re.compile(rf"\[\s*+(?:(?:{_ITEM.pattern})[\s,]*+)*+\]")
_LABEL = re.compile(r"O|[BIESLUM][-_]\S+")
_TAG = re.compile(rf"{_LABEL.pattern}|[!-`{{-~]+")
_COMMAS = re.compile(r"\w[^\s,]*+(?:, ?\w[^\s,]*+)++")
_WORD = re.compile(r"[^ \t\n]+")
_TOKEN_NAMES = ("tokens", "words", "text", "sentence")


@attrs.frozen
class SentenceRows:
    """Where such a table has what. Positions count from 0."""

    sheet: Sheet
    header: Row | None
    token: int
    lists: dict[int, bool]
    """The other columns with an item for each token, and whether those items are tags."""

    @classmethod
    def find(cls, sheet: Sheet, sample: Sequence[Row]) -> Self | None:
        """The table's own rows prove it: a column of words and one of tags have as many items as each other."""
        options, rows = sheet.source.options, [row for row in sample if row[1]]
        if not rows:
            return None
        first = rows[0][1]
        are_names = not any(_LABEL.fullmatch(x) or _LIST.fullmatch(x) or _are_tags(_items(x, True), 2) for x in first)
        header = rows[0] if are_names else None
        body = [cells for _, cells in rows[are_names:] if len(cells) == len(first)]
        if len(body) <= (len(rows) - are_names) / 2:
            return None
        columns = list(zip(*body, strict=True))
        is_tags = [all(_are_tags(_items(cell, True), 0) for cell in cells) for cells in columns]
        items = [[_items(cell, tags) for cell in cells] for cells, tags in zip(columns, is_tags, strict=True)]
        several = [at for at, each in enumerate(items) if max(map(len, each)) > 1 or _LIST.fullmatch(columns[at][0])]
        names = [name.casefold() if header else "" for name in first]
        picked = [name.casefold() for name in (options.text_column, *(options.columns or ())[:1]) if name]
        order = [*picked, *_TOKEN_NAMES]
        for token in sorted(several, key=lambda at: order.index(names[at]) if names[at] in order else len(order)):
            lists = {at: is_tags[at] for at in several if at != token and _are_in_step(items[token], items[at])}
            tags = [tag for at in lists if is_tags[at] for each in items[at] for tag in each]
            is_named = names[token] in order
            is_sure = (
                is_named or any(map(_LABEL.fullmatch, tags)) or (options.needs_labels and options.task == "tokens")
            )
            is_listed = names[token] in _TOKEN_NAMES[:2] and all(map(_LIST.fullmatch, columns[token]))
            if (tags and is_sure and (is_named or not is_tags[token])) or is_listed:
                return cls(sheet, header, token, lists)
        return None

    def sentences(self) -> Iterator[Sentence]:
        """The other columns are each sentence's id and fields."""
        source, others = self.sheet.source, dict[int, dict[str, Any]]()
        id_column = source.options.id_column or "id"
        for sentence in Table(source, self._token_rows(others)).sentences():
            fields = others.pop(sentence.lines[0], {})
            yield attrs.evolve(sentence, id=fields.pop(id_column, None) or None, fields=fields)

    def _token_rows(self, others: dict[int, dict[str, Any]]) -> Iterator[Row]:
        """A token to a row, as `Table` takes them. `others` is given each sentence's other cells, by its line."""
        source, (header_line, names) = self.sheet.source, self.header or (0, [])
        places = listed = [self.token, *self.lists]
        if given := source.options.columns:  # These name or pick the columns as the file has them.
            places = list(range(len(names) or max(len(given), max(listed) + 1)))
            if {name.casefold() for name in given} <= {name.casefold() for name in names}:
                yield header_line, names
        elif names:
            yield header_line, ["token", *(self._name(at, names) for at in self.lists), "sentence"]
            places = [*listed, -1]
        for line, cells in trimmed(self.sheet.rows()):
            if line <= header_line or not cells:
                continue
            if len(cells) <= max(listed) or (names and any(cells[len(names) :])):
                fix = f"Put double quotes round a cell that holds {self.sheet.delimiter!r}."
                raise source.error(line, f"this row has not one cell for each column. {fix}")
            others[line] = {name: cells[at] for at, name in enumerate(names[: len(cells)]) if name and at not in listed}
            tokens = _checked_items(source, line, cells[self.token], None, are_tags=False)
            columns = {self.token: tokens, -1: [str(line)] * len(tokens)}
            for at, are_tags in self.lists.items():
                columns[at] = _checked_items(source, line, cells[at], len(tokens), are_tags=are_tags)
            yield from ((line, [columns[at][x] if at in columns else "" for at in places]) for x in range(len(tokens)))
            yield line, []

    def _name(self, at: int, names: Sequence[str]) -> str:
        """The only column of tags holds the labels, whatever its name, unless it is of parts of speech."""
        is_speech = "pos" in names[at].casefold() and self.sheet.source.options.task == "entities"
        return "label" if self.lists[at] and sum(self.lists.values()) == 1 and not is_speech else names[at]


def _checked_items(source: Source, line: int, cell: str, count: int | None, *, are_tags: bool) -> list[str]:
    """A tagger's labels may stop early, which is an abstention, and text to be tagged needs none."""
    if cell.startswith(("['", '["')) and not _LIST.fullmatch(cell):
        raise source.error(
            line, f"{cell[:60]!r} is not a whole list of strings. Save the table with its lists in full."
        )
    items, options = _items(cell, are_tags), source.options
    if count is None or len(items) == count:
        return items
    if not options.needs_labels or (options.side == "predicted" and len(items) < count):
        return (items + [""] * count)[:count]
    raise source.error(
        line, f"there are {count} tokens, and {cell[:60]!r} has {len(items)} items. Give each token one."
    )


def _items(cell: str, are_tags: bool) -> list[str]:
    if _LIST.fullmatch(cell):
        return [_literal(item) for item in _ITEM.findall(cell)]
    return _WORD.findall(cell.replace(",", " ") if are_tags and _COMMAS.fullmatch(cell) else cell)


def _literal(item: str) -> str:
    if item[0] not in "'\"" or "\\" not in item:
        return item[1:-1] if item[0] in "'\"" else item
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError):
            return str(parse(item).encode().decode())  # Half a surrogate pair is no text, and fails here.
    return item[1:-1]


def _are_tags(items: Sequence[str], least: int) -> bool:
    """Labels with a prefix, or numbers and capitals such as 3 and NNP."""
    return len(items) >= least and all(map(_TAG.fullmatch, items))


def _are_in_step(first: Sequence[Sequence[str]], second: Sequence[Sequence[str]]) -> bool:
    """In most of the rows where they could differ. The others are faults, to be named by their line."""
    pairs = [(len(mine), len(theirs)) for mine, theirs in zip(first, second, strict=True) if mine and theirs]
    longer = [pair for pair in pairs if pair != (1, 1)] or pairs
    return bool(longer) and sum(mine == theirs for mine, theirs in longer) >= len(longer) / 2
