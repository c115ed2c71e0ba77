"""New labels in a file of JSON records. A changed entity keeps its item, with its id and whatever else is in it."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, count
from typing import Any, TypeAlias

import attrs

from voteens import Document, Mention
from voteens_loop.corpus_file import CorpusFile
from voteens_loop.patching.columns import changed_labels
from voteens_loop.patching.items import TOKEN_KEYS, Item
from voteens_loop.patching.json_text import rewritten, values_from
from voteens_loop.patching.lines import lines_of

_Record: TypeAlias = dict[str, Any]
_Unit: TypeAlias = Callable[[Document, Mention], tuple[int, int]]
_LIST_KEYS = ("result", "entities", "spans", "ents", "label", "labels", "ner", "annotations")


def in_records(text: str, file: CorpusFile) -> str:
    """Where a record does not show what its offsets count, they count code points, or tokens with an exclusive end."""
    return _patched(text, file, (_tokens, _last_token) if file.documents[0].tokenized else (_code_points, _utf_16))


def in_records_counted_otherwise(text: str, file: CorpusFile) -> str:
    """Where a record does not show what its offsets count, they count UTF-16 units, or tokens with an inclusive end."""
    return _patched(text, file, (_last_token, _tokens) if file.documents[0].tokenized else (_utf_16, _code_points))


def _code_points(_: Document, mention: Mention) -> tuple[int, int]:
    return mention.start, mention.end


def _utf_16(document: Document, mention: Mention) -> tuple[int, int]:
    start, end = (len(document.text[:at].encode("utf-16-le")) // 2 for at in (mention.start, mention.end))
    return start, end


def _tokens(document: Document, mention: Mention) -> tuple[int, int]:
    [entity] = attrs.evolve(document, entities=(mention,)).as_sentence().entities
    return entity.token_start, entity.token_end


def _last_token(document: Document, mention: Mention) -> tuple[int, int]:
    start, end = _tokens(document, mention)
    return start, end - 1


def _patched(text: str, file: CorpusFile, units: Sequence[_Unit]) -> str:
    found = [
        inner
        for value, start, end in values_from(text, 0)
        for inner in (values_from(text, start + 1) if isinstance(value, list) else [(value, start, end)])
    ]
    if not all(isinstance(record, dict) for record, _, _ in found):
        raise ValueError("not a file of objects")
    line_starts = [0, *accumulate(map(len, lines_of(text)))]
    numbers = _record_numbers([(record, bisect_right(line_starts, start)) for record, start, _ in found], file)
    records = [found[number][0] for number in numbers]
    by_tokens = bool(file.documents[0].tokenized)
    examples = _examples(records, by_tokens=by_tokens) or _usual_shapes(records[0], by_tokens=by_tokens)
    if by_tokens and not examples:
        _relabel_tokens(records, file)
    else:
        ids = count(max(map(int, re.findall(r'"id":\s*"?(?:added-)?(\d{1,15})\b', text)), default=0) + 1)
        for at, changes in file.changes.items():
            labels = _Labels.of(records[at], file.documents[at], file, units, examples, ids)
            for old, new in changes:
                labels.change(old, new)
    pieces, reached = [], 0
    for record, start, end in (found[number] for number in sorted(numbers[at] for at in file.changes)):
        pieces += [text[reached:start], rewritten(text[start:end], record)]
        reached = end
    return "".join([*pieces, text[reached:]])


def _record_numbers(records: Sequence[tuple[_Record, int]], file: CorpusFile) -> list[int]:
    """For each document, the next record of its line that has its text. Some records are no documents."""
    waiting: defaultdict[int, list[int]] = defaultdict(list)
    for number, (_, line) in enumerate(records):
        waiting[line].append(number)
    numbers = []
    for document in file.documents:
        on_line = waiting[document.line]
        at = next((at for at, number in enumerate(on_line) if _has_text(records[number][0], document.text)), 0)
        numbers.append(on_line.pop(at))
    return numbers


def _has_text(value: Any, text: str) -> bool:
    if isinstance(value, dict):
        return any(_has_text(each, text) for each in value.values())
    return bool(value == text or (isinstance(value, list) and " ".join(map(str, value)) == text))


def _relabel_tokens(records: Sequence[_Record], file: CorpusFile) -> None:
    """For records that have a list of tags."""
    text = file.as_tokens().text
    keys = [key for key, value in records[0].items() if _is_column(value, text.offsets[1])]

    def cells(token: int) -> list[str]:
        sentence = text.sentence_ids[token]
        return [str(records[sentence][key][token - text.offsets[sentence]]) for key in keys]

    column, labels = changed_labels(file, cells)
    for token, label in labels.items():
        tags = records[sentence := text.sentence_ids[token]][keys[column]]
        tags[token - text.offsets[sentence]] = type(tags[0])(label)


def _is_column(value: Any, length: int) -> bool:
    return isinstance(value, list) and len(value) == length and all(isinstance(each, str | int) for each in value)


def _holders(record: _Record) -> list[_Record]:
    """The objects that may have the list of entities: the record, or a task's annotations, the likeliest first."""
    if not isinstance(record.get("data"), dict) or "text" in record:
        return [record]
    annotations = record.get("annotations") or record.get("completions") or ()
    given = [each for each in annotations if not each.get("was_cancelled")]
    return sorted(given, key=lambda each: bool(each.get("ground_truth")))[::-1]


def _items(values: Any, *, by_tokens: bool) -> list[Item]:
    """Without spans that an annotator rejected."""
    listed = values if isinstance(values, list) else []
    accepted = (each for each in listed if not isinstance(each, dict) or each.get("answer", "accept") == "accept")
    return [item for each in accepted if (item := Item.of(each, by_tokens=by_tokens))]


def _examples(records: Sequence[_Record], *, by_tokens: bool) -> dict[tuple[str, str], Item]:
    """The file's first item for each key of a list and each type. New items are modelled on these."""
    examples: dict[tuple[str, str], Item] = {}
    for key, values in (pair for record in records for holder in _holders(record) for pair in holder.items()):
        for item in _items(values, by_tokens=by_tokens):
            if item.types and (key, str(item.types[0])) not in examples:
                examples[key, str(item.types[0])] = item.blank_copy()
    return examples


def _usual_shapes(record: _Record, *, by_tokens: bool) -> dict[tuple[str, str], Item]:
    """In place of examples, for a file that has no entity yet."""
    offsets = dict.fromkeys(TOKEN_KEYS if by_tokens else ("start", "end"), 0)
    shapes = {"entities": {"type": ""} | offsets, "spans": offsets | {"label": ""}, "label": [0, 0, ""]}
    items = {key: Item.of(shape, by_tokens=by_tokens) for key, shape in shapes.items() if record.get(key) == []}
    return {(key, ""): item for key, item in items.items() if item}


@attrs.frozen
class _Labels:
    """The list that has one document's entities."""

    holder: _Record
    key: str
    document: Document
    file: CorpusFile
    unit: _Unit
    examples: Mapping[tuple[str, str], Item]
    ids: Iterator[int]

    @classmethod
    def of(
        cls,
        record: _Record,
        document: Document,
        file: CorpusFile,
        units: Sequence[_Unit],
        examples: Mapping[tuple[str, str], Item],
        ids: Iterator[int],
    ) -> "_Labels":
        in_use = [*dict.fromkeys(key for key, _ in examples)]
        options = [
            cls(holder, key, document, file, unit, examples, ids)
            for holder in _holders(record)
            for key in sorted(in_use, key=lambda key: key not in _LIST_KEYS)
            for unit in units
        ]
        return min(options, key=_Labels._differences)

    def change(self, old: Mention | None, new: Mention | None) -> None:
        item = old and self._item_of(old)
        if old and item and len(item.types) > 1:
            item.set_types([each for each in item.types if each != old.type])
            old = item = None
        if old and item and new:
            self._alter(item, old, new)
        elif old and item:
            if self._copies_of(item) or self._is_linked(item):
                raise self.file.still_referred_to(self.document, old)
            self.holder[self.key][:] = [each for each in self.holder[self.key] if each is not item.value]
        elif new:
            self._add(new)

    def _present(self) -> list[Item]:
        return _items(self.holder.get(self.key), by_tokens=bool(self.document.tokenized))

    def _differences(self) -> int:
        listed = {(*item.offsets, kind) for item in self._present() for kind in item.types}
        return len(listed ^ {(*self.unit(self.document, each), each.type) for each in self.document.entities})

    def _item_of(self, mention: Mention) -> Item:
        there = [item for item in self._present() if item.offsets == self.unit(self.document, mention)]
        return max(there, key=lambda item: mention.type in item.types)

    def _example(self, kind: str) -> Item:
        shapes = [item for (key, _), item in self.examples.items() if key == self.key]
        return self.examples.get((self.key, kind)) or [*self._present(), *shapes][0]

    def _alter(self, item: Item, old: Mention, new: Mention) -> None:
        for each in (item, *self._copies_of(item)):
            if each is item or each.types == [old.type]:
                each.set_types([new.type])
            if (old.start, old.end) != (new.start, new.end):
                self._place(each, new)
        if old.type != new.type and (self.key, new.type) in self.examples and "from_name" in item.value:
            # A project may offer its types in several controls.
            item.value["from_name"] = self._example(new.type).value.get("from_name", item.value["from_name"])
        for relation in self._relations():
            for side in ("head", "child"):
                if side in relation and "token_end" in relation.get(f"{side}_span", ()):
                    relation[side] = relation[f"{side}_span"]["token_end"]

    def _add(self, mention: Mention) -> None:
        item = self._example(mention.type).blank_copy()
        item.set_types([mention.type])
        self._place(item, mention)
        if item.id is not None:
            item.value["id"] = f"added-{next(self.ids)}" if isinstance(item.id, str) else next(self.ids)
        values = self.holder[self.key] = self.holder.get(self.key) or []
        later = [each.value for each in self._present() if each.offsets[0] > item.offsets[0]]
        values.insert(values.index(later[0]) if later else len(values), item.value)

    def _place(self, item: Item, mention: Mention) -> None:
        """An item that has offsets of both kinds gets both."""
        item.move(self.unit(self.document, mention), self.document.text[mention.start : mention.end])
        if isinstance(item.body, list) or not (places := _token_places(self.holder)):
            return
        starts, ends = zip(*places, strict=True)
        is_prodigy = self.key == "spans" and isinstance(self.holder["tokens"][0], dict)
        if item.offset_keys == TOKEN_KEYS and "start" in item.body:
            item.body.update(start=starts[item.offsets[0]], end=ends[item.offsets[1] - 1])
        elif item.offset_keys != TOKEN_KEYS and (is_prodigy or TOKEN_KEYS[0] in item.body):
            if mention.start not in starts or mention.end not in ends:
                raise self.file.inside_a_token(self.document, mention)
            # Prodigy's end is the last token, and voteens's the one after it.
            last = ends.index(mention.end) + (not is_prodigy)
            item.body.update(token_start=starts.index(mention.start), token_end=last)

    def _relations(self) -> list[_Record]:
        lists = (self.holder.get(key) for key in (self.key, "relations"))
        return [each for values in lists if isinstance(values, list) for each in values if isinstance(each, dict)]

    def _is_linked(self, item: Item) -> bool:
        """Label Studio and doccano name the ends of a relation by their ids."""
        return item.id is not None and any(item.id in (x.get("from_id"), x.get("to_id")) for x in self._relations())

    def _copies_of(self, item: Item) -> list[Item]:
        """Prodigy repeats a span in its relations, and Label Studio a region's offsets in each note or choice on it."""
        spans = [each.get(side) for each in self._relations() for side in ("head_span", "child_span")]
        copies = [each for each in _items(spans, by_tokens=False) if each.offsets == item.offsets]
        for each in self._relations() if item.body is not item.value and item.id is not None else ():
            if each is not item.value and each.get("id") == item.id and "start" in each.get("value", ()):
                copies.append(Item(each, each["value"], item.offset_keys, None))
        return copies


def _token_places(record: _Record) -> list[tuple[int, int]]:
    """Empty unless the record has both its text and its tokens."""
    places: list[tuple[int, int]] = []
    for token in record.get("tokens") or () if "text" in record else ():
        if isinstance(token, dict):
            places.append((token["start"], token["end"]))
        else:
            start = record["text"].index(token, places[-1][1] if places else 0)
            places.append((start, start + len(token)))
    return places
