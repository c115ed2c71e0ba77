"""New labels in a file of columns or of JSON, with every other byte as it was. The caller reads the result back."""

import codecs
import json
import re
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from voteens import Corpus, Document, LabelSet, Mention, ReadOptions, Scheme
from voteens_loop.sentences import came_as_tokens

_LINE = re.compile(r"[^\r\n]*(?:\r\r\n|\r\n|\r|\n)|[^\r\n]+")
_CELL = re.compile(r'[^\t\r\n ,;|="]+')
_SCHEMES: tuple[Scheme, ...] = ("bio", "iob1", "bioes", "bilou", "io")
_SAMPLE = 2000
_BYTE_ORDERS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def patched(content: bytes, old: Corpus, new: Corpus, changed: Sequence[int], options: ReadOptions) -> bytes | None:
    """`changed` are places in `documents()`. None if the file is of no shape that is known here."""
    encoding = _BYTE_ORDERS.get(content[:2], options.encoding)
    try:
        lines = _LINE.findall(content.decode(encoding))
        is_json = "".join(lines[:20]).lstrip("\ufeff \t\r\n").startswith(("{", "["))
        if came_as_tokens(old) and not (is_json and len(set(old.lines.tolist())) < len(old.lines)):
            return _in_columns(lines, old, new, options).encode(encoding)
        return _in_records(lines, old, new, changed, options).encode(encoding)
    except (LookupError, TypeError, ValueError):
        return None


def _label_names(corpus: Corpus, scheme: Scheme) -> list[str]:
    label_set = LabelSet(corpus.entities.types, scheme)
    return [label_set.names[each] for each in label_set.encode(corpus.entities, corpus.text.offsets).tolist()]


def _changes(
    old: Corpus, new: Corpus, cells: Callable[[int], Sequence[str]], options: ReadOptions
) -> tuple[int, dict[int, str]]:
    """Which of a token's cells is its label, and the new label of each token that needs one."""
    sample = [*np.unique([old.entities.starts, old.entities.ends - 1])[:_SAMPLE].tolist(), *range(len(old.text))[:200]]
    rows = [cells(token) for token in sample]
    numbers = {name: str(at) for at, name in enumerate(options.label_names or ())}
    schemes: Sequence[Scheme] = (
        ["plain"] if options.task == "tokens" else [options.scheme] if options.scheme else _SCHEMES
    )
    fits = []
    for scheme in schemes:
        labels = _label_names(old, scheme)
        for spelling in ({}, numbers) if numbers else ({},):
            wanted = [spelling.get(labels[token], labels[token]) for token in sample]
            for column in (*range(-1, -12, -1), *range(12)):
                right = sum(list(row[column:][:1]) == [label] for row, label in zip(rows, wanted, strict=True))
                fits.append((right, scheme, spelling, column))
    _, scheme, spelling, column = max(fits, key=lambda fit: fit[0])
    before, after = _label_names(old, scheme), _label_names(new, scheme)
    tokens = {at for at, pair in enumerate(zip(before, after, strict=True)) if pair[0] != pair[1]}
    # An entity that opens with a slip such as I-PER would otherwise run on from a new one before it.
    tokens |= {start for start in new.entities.starts.tolist() if start - 1 in tokens and after[start - 1] != "O"}
    return column, {at: spelling.get(after[at], after[at]) for at in tokens}


def _in_columns(lines: list[str], old: Corpus, new: Corpus, options: ReadOptions) -> str:
    column, labels = _changes(old, new, lambda token: _CELL.findall(lines[old.lines[token] - 1]), options)
    for token, label in labels.items():
        line = lines[old.lines[token] - 1]
        start, end = list(_CELL.finditer(line))[column].span()
        lines[old.lines[token] - 1] = line[:start] + label + line[end:]
    return "".join(lines)


def _in_records(lines: list[str], old: Corpus, new: Corpus, changed: Sequence[int], options: ReadOptions) -> str:
    text, documents, corrected = "".join(lines), old.documents(), new.documents()
    records = _records(text, [0, *accumulate(map(len, lines))], [each.line for each in documents])
    first, has_tokens = records[0][0], came_as_tokens(old)
    keys = [key for key, value in first.items() if has_tokens and _is_column(value, old.text.offsets[1])]
    if has_tokens and "entities" not in first:

        def cells(token: int) -> list[str]:
            sentence = old.text.sentence_ids[token]
            return [str(records[sentence][0][key][token - old.text.offsets[sentence]]) for key in keys]

        column, labels = _changes(old, new, cells, options)
        for token, label in labels.items():
            labels_in_file, at = records[old.text.sentence_ids[token]][0][keys[column]], old.text.sentence_ids[token]
            labels_in_file[token - old.text.offsets[at]] = type(labels_in_file[0])(label)
    else:
        sentences = list(new.sentences()) if has_tokens else None
        for at in changed:
            _relabel(records[at][0], corrected[at], sentences[at].tokens if sentences else None, text)
    pieces, reached = [], 0
    for record, start, end in (records[at] for at in changed):
        pieces += [text[reached:start], _in_the_style_of(text[start:end], record)]
        reached = end
    return "".join([*pieces, text[reached:]])


def _is_column(value: Any, length: int) -> bool:
    return isinstance(value, list) and len(value) == length and all(isinstance(each, str | int) for each in value)


def _records(text: str, line_starts: Sequence[int], lines: Sequence[int]) -> list[tuple[dict[str, Any], int, int]]:
    """The next object on each of these lines, and where it starts and ends."""
    records, end = [], 0
    for line in lines:
        start = text.index("{", max(end, line_starts[line - 1]))
        record, end = json.JSONDecoder().raw_decode(text, start)
        records.append((record, start, end))
    return records


def _in_the_style_of(typed: str, record: dict[str, Any]) -> str:
    separators = (", ", ": ") if re.match(r'\{\s*"[^"]*": ', typed) else (",", ":")
    return json.dumps(record, ensure_ascii=typed.isascii(), separators=separators)


def _relabel(record: dict[str, Any], document: Document, tokens: Sequence[str] | None, whole_file: str) -> None:
    """An entity that stays keeps its item, with whatever else a tool has noted in it."""
    holder = record
    if "data" in record and isinstance(record["data"], dict):
        given = [each for each in record["annotations"] if not each.get("was_cancelled")]
        holder = max(reversed(given), key=lambda each: bool(each.get("ground_truth")))
    keys = [key for key in ("result", "entities", "spans", "label", "labels") if isinstance(holder.get(key), list)]
    key = max(keys, key=lambda key: any(map(_identity, holder[key])))
    key_in_use = "start_offset" if key == "entities" and '"start_offset"' in whole_file else key
    fresh = [_item("tokens" if tokens else key_in_use, each, document.text, tokens) for each in document.entities]
    present, wanted = set(map(_identity, holder[key])), set(map(_identity, fresh))
    holder[key] = [each for each in holder[key] if _identity(each) in {None, *wanted}]
    holder[key] += [each for each in fresh if _identity(each) not in present]
    if all(map(_identity, holder[key])):
        holder[key].sort(key=lambda each: (_identity(each) or (0,))[0])


def _item(shape: str, mention: Mention, text: str, tokens: Sequence[str] | None) -> Any:
    kind, start, end, words = mention.type, mention.start, mention.end, text[mention.start : mention.end]
    if tokens:
        edges = [0, *accumulate(len(token) + 1 for token in tokens)]
        return {"type": kind, "token_start": edges.index(start), "token_end": edges.index(end + 1)}
    value = {"start": start, "end": end, "text": words, "labels": [kind]}
    shapes = {
        "result": {"from_name": "label", "to_name": "text", "type": "labels", "value": value},
        "entities": {"type": kind, "start": start, "end": end, "text": words},
        "start_offset": {"label": kind, "start_offset": start, "end_offset": end},
        "spans": {"start": start, "end": end, "label": kind},
    }
    return shapes.get(shape, [start, end, kind])


def _identity(item: Any) -> tuple[int, int, str] | None:
    match item:
        case (
            [start, end, kind]
            | {"value": {"start": start, "end": end, "labels": [kind]}}
            | {"start_offset": start, "end_offset": end, "label": kind}
            | {"start": start, "end": end, "label": kind}
            | {"start": start, "end": end, "type": kind}
            | {"token_start": start, "token_end": end, "type": kind}
        ):
            return start, end, kind
    return None
