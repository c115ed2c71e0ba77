"""New labels in the brackets of an SSF file. A corrected sentence is numbered anew, and keeps its other brackets."""

import re
from collections.abc import Sequence

import attrs

from voteens import Entity, Sentence
from voteens_loop.corpus_file import CorpusFile
from voteens_loop.patching.lines import end_of, lines_of

_SENTENCE_TAG = re.compile(r"\W*</?(sentence|story|document)\b", re.IGNORECASE)
_ADDRESS = re.compile(r"^ *\d+(\.\d+)*(?=\s)")
_OPENS, _CLOSES = re.compile(r" *[\d.]+\s+\(\((?!\tSYM)"), re.compile(r"\s*\)\)\s*$")
_TYPE = re.compile(r"(\bne\s*=\s*['\"]?)[^\s<>'\"/]+(['\"]?)", re.IGNORECASE)
_TYPE_ALONE = re.compile(r"\t<(fs )?ne\s*=\s*[^\s<>]+>\s*$", re.IGNORECASE)


@attrs.define(eq=False)
class _Row:
    line: str
    start: int
    """The token that it is, or the first that its bracket holds."""
    end: int
    closing: "_Row | None" = None


def in_ssf(text: str, file: CorpusFile) -> str:
    lines = lines_of(text)
    tags = [at for at, line in enumerate(lines) if _SENTENCE_TAG.match(line)]
    if file.options.task == "tokens" or not tags or not file.documents[0].tokenized:
        raise ValueError("no entities in brackets")
    for at in sorted(file.changes, reverse=True):
        old, new = file.documents[at].as_sentence(), file.corrected(at).as_sentence()
        first = max(tag for tag in tags if tag < old.lines[0]) + 1
        last = min(tag for tag in tags if tag >= old.lines[-1])
        rows = _rows(lines[first:last], {line - 1 - first for line in old.lines})
        _edit(rows, old, new)
        lines[first:last] = _numbered(rows)
    return "".join(lines)


def _rows(lines: Sequence[str], tokens: set[int]) -> list[_Row]:
    rows, still_open, passed = [], [], 0
    for at, line in enumerate(lines):
        rows.append(row := _Row(line, passed, passed + (at in tokens)))
        passed = row.end
        if at not in tokens and _OPENS.match(line):
            still_open.append(row)
        elif at not in tokens and _CLOSES.match(line):
            still_open[-1].end, still_open[-1].closing = passed, row
            still_open.pop()
    return rows


def _edit(rows: list[_Row], old: Sentence, new: Sentence) -> None:
    added = [each for each in new.entities if each not in old.entities]
    for entity in (each for each in old.entities if each not in new.entities):
        marked = [row for row in rows if (row.start, row.end) == _extent(entity) and _TYPE.search(row.line)]
        row = max(marked, key=lambda row: entity.type in row.line)
        if retyped := next((each for each in added if _extent(each) == _extent(entity)), None):
            added.remove(retyped)
            row.line = _with_type(row.line, retyped.type)
        elif row.closing and _TYPE_ALONE.search(row.line):
            rows.remove(row)
            rows.remove(row.closing)
        else:
            row.line = _TYPE.sub("", row.line)
    for entity in added:
        start, end = _extent(entity)
        inside = [row for row in rows if start <= row.start < row.end <= end and not _is_root(row)]
        first, last = rows.index(inside[0]), max(rows.index(row.closing or row) for row in inside)
        closing = _Row(f"\t)){end_of(inside[0].line)}", end, end)
        rows.insert(last + 1, closing)
        rows.insert(first, _Row(f"1\t((\tNP\t<ne={entity.type}>{end_of(closing.line)}", start, end, closing))


def _with_type(line: str, kind: str) -> str:
    return _TYPE.sub(lambda found: found[1] + kind + found[2], line, count=1)


def _extent(entity: Entity) -> tuple[int, int]:
    return entity.token_start, entity.token_end


def _is_root(row: _Row) -> bool:
    return row.line.split()[:2] == ["0", "(("]


def _numbered(rows: Sequence[_Row]) -> list[str]:
    address, lines = [0], []
    closings = [row.closing for row in rows if row.closing and not _is_root(row)]
    for row in rows:
        if row in closings:
            address.pop()
        if _is_root(row) or not _ADDRESS.match(row.line):
            lines.append(row.line)
            continue
        address[-1] += 1
        lines.append(_ADDRESS.sub(".".join(map(str, address)), row.line))
        address += [0] if row.closing else []
    return lines
