"""WebAnno TSV 3: a header of layers, and for each sentence its `#Text=` and a row for each token."""

import re
from collections.abc import Iterator
from typing import Any

import attrs

from voteens import Document, Mention, Source

_ROW = re.compile(r"\d+-\d+(\.\d+)?\t(\d{1,9})-(\d{1,9})\t(.*)")
_LABEL = re.compile(r"((?:\\.|[^\\|\[])+)(?:\[(\d+)\])?")
_ESCAPE = re.compile(r"\\([\\\[\]|_;*tnr]|->)")
# Version 3.2.2 wrote the text of a sentence, but not its tokens, as Java writes a string.
_JAVA_ESCAPE = re.compile(r'\\([\\"tnrfb]|u[0-9A-F]{4})')
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
# The file does not hold the white space between sentences, so a wrong offset could ask for any amount of it.
_LONGEST_GAP = 1_000
_MOVED = "a token is not at its offsets, as when the text is edited or saved in another Unicode form"


@attrs.frozen
class WebAnno:
    """The TSV 3 of WebAnno and INCEpTION. It reads the named entity layer, or the feature that --columns names."""

    def recognise(self, source: Source) -> float:
        return 1 if source.opening.lstrip().startswith("#FORMAT=WebAnno TSV 3") else 0

    def read_documents(self, source: Source) -> Iterator[Document]:
        lines = source.text.split("\n")
        column = _column(source, lines) if source.options.needs_labels else None
        pieces: list[str] = []
        waiting: list[str] = []
        sentences: list[list[tuple[int, int]]] = []
        spans: dict[Any, Mention] = {}
        point_of: dict[int, int] = {}  # The file counts UTF-16 units.
        units = points = 0
        for number, line in enumerate(lines, 1):
            if line.startswith("#Text="):
                waiting.append(_sentence_text(line.removeprefix("#Text=")))
            if not line.strip() or line.startswith("#"):
                continue
            if not (row := _ROW.fullmatch(line)) or not (sentences or waiting):
                raise source.error(number, "a row follows a #Text= line, and is like 1-1, 0-4, Mira with tabs between.")
            start, end, cells = int(row[2]), int(row[3]), row[4].split("\t")
            if waiting:
                if not 0 <= start - units <= _LONGEST_GAP:
                    raise source.error(number, f"this sentence starts at {start}, and the last one ended at {units}.")
                gap, text, waiting = start - units, "\n".join(waiting), []
                pieces += [" " if gap == 1 and units else "\n" * gap, text]
                point_of, units, points = {start: points + gap}, start, points + gap
                for character in text:
                    units, points = units + 1 + (character > "\uffff"), points + 1
                    point_of[units] = points
                sentences.append([])
            if start not in point_of or end not in point_of:
                raise source.error(number, f"the token from {start} to {end} is outside its sentence's #Text=.")
            start, end = point_of[start], point_of[end]
            text_start = points - len(pieces[-1])
            if pieces[-1][start - text_start : end - text_start].split() != _unescaped(cells[0]).split():
                source.repair(number, _MOVED, "the offsets are kept", cells[0])
            if not row[1]:  # Otherwise it is a part of a token.
                sentences[-1].append((start, end))
            if column is not None and column >= len(cells):
                raise source.error(number, "this row has fewer columns than the header has features.")
            for label, key in _LABEL.findall(cells[column]) if column else ():
                if label == "*":
                    source.repair(number, "an annotation has no type", "it is left out", cells[0])
                elif label != "_" and start == end:
                    source.repair(number, "an annotation marks a place between characters", "it is left out", label)
                elif label != "_":
                    key = key or (number, label)
                    known = spans.get(key) or Mention(_unescaped(label), start, end, line=number)
                    # An entity that ends inside a token is on the row of that part, and may be on the token's too.
                    last = end if row[1] and start < known.end else max(known.end, end)
                    spans[key] = attrs.evolve(known, start=min(known.start, start), end=last)
        yield Document("".join(pieces), tuple(spans.values()), sentences=sentences or None, line=1)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: _CONTROLS.get(found[1], found[1]), text)


def _sentence_text(written: str) -> str:
    if not (written.isascii() and any(found[0] in 'u"fb' for found in _JAVA_ESCAPE.findall(written))):
        return _unescaped(written)
    units = _JAVA_ESCAPE.sub(lambda found: _java_character(found[1]), written)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _java_character(escape: str) -> str:
    return chr(int(escape[1:], 16)) if escape[0] == "u" else _CONTROLS.get(escape, escape)


def _column(source: Source, lines: list[str]) -> int | None:
    """The column of the labels, the token's being 0. Span layers come first, with a column for each feature."""
    names: list[str] = []
    custom = []
    for line in lines:
        if line.startswith("#T_SP="):
            layer, *features = line.removeprefix("#T_SP=").strip().split("|")
            for feature in features or [""]:
                names.append(f"{layer.rpartition('.')[2]}.{feature}")
                custom += [] if "dkpro.core" in layer else [len(names)]
    asked = (source.options.columns or ("NamedEntity.value",))[-1]
    matching = [at for at, name in enumerate(names, 1) if asked in (name, *name.split(".", 1))]
    if len(matching) == 1 or (len(custom) == 1 and not source.options.columns):
        return (matching or custom)[0]
    if not (matching or custom or (names and source.options.columns)):
        # A layer is left out of the file if the document has nothing in it.
        source.repair(1, "a file has no layer of entities (#T_SP=)", "it is read as having none")
        return None
    raise source.error(1, f"name the feature that has the types with --columns. Choose from: {', '.join(names)}.")
