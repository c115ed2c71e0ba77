"""Column files: a token to a line, and a blank line after each sentence."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

import attrs

from voteens.corpus.labels import Scheme
from voteens.corpus.sentences import Sentence
from voteens.corpus.spans import OUTSIDE
from voteens.formats.cells import DOCUMENT_MARKER
from voteens.formats.column_names import is_header, positional_name
from voteens.formats.table import Table
from voteens.interfaces.source import Source

_EXTENSIONS = ("conll", "iob", "iob2", "bio", "bioes")
_BLANK = " \t\n\xa0\ufeff\u200b\f\x1a"


@attrs.frozen
class Conll:
    """A token to a line, in columns that tabs or spaces separate."""

    keeps_nesting: ClassVar[bool] = False

    def recognise(self, source: Source) -> float:
        if source.options.needs_labels:
            return 0.1  # Any file that no other format claims.
        is_marked = source.extension in _EXTENSIONS or source.opening.lstrip().startswith(DOCUMENT_MARKER)
        return 0.2 if is_marked or _table(source, source.opening.split("\n")).holds_tokens() else 0

    def read(self, source: Source) -> Iterator[Sentence]:
        return _table(source, source.lines()).sentences()

    def write(self, sentences: Iterable[Sentence], scheme: Scheme) -> Iterator[str]:
        names = None
        for sentence in sentences:
            is_first = names is None
            names = tuple(sentence.columns) if names is None else names
            rows, opening = Table.rows_of(sentence, names, scheme, "conll"), ""
            if is_first and is_header(rows[0]):  # A real header keeps this row from being taken for one.
                opening = "\t".join(["token", *map(positional_name, range(1, len(names) + 1)), "label"]) + "\n"
            if sentence.starts_document:
                opening += "\t".join([DOCUMENT_MARKER, *["-X-"] * len(names), OUTSIDE]) + "\n\n"
            # A space keeps the start of a token from being taken for a byte order mark.
            yield opening + "".join(" " * row[0].startswith("\ufeff") + "\t".join(row) + "\n" for row in rows) + "\n"


def _table(source: Source, lines: Iterable[str]) -> Table:
    delimiter = _delimiter(source)
    return Table(source, ((number, _cells(line, delimiter)) for number, line in enumerate(lines, 1)), delimiter)


def _delimiter(source: Source) -> str:
    """A space if more lines have spaces than tabs. Where no label is needed, a few spaces are inside tokens."""
    lines = [stripped for line in source.opening.split("\n") if (stripped := line.strip(_BLANK))]
    plain = [line for line in lines if not line.startswith(("#", DOCUMENT_MARKER))] or lines
    tabbed, spaced = sum("\t" in line for line in lines), sum(" " in line and "\t" not in line for line in plain)
    return " " if spaced > tabbed and (source.options.needs_labels or spaced > len(plain) / 2) else "\t"


def _cells(line: str, delimiter: str) -> list[str]:
    """Only tabs and plain spaces separate: other spaces are text."""
    if not line.strip(_BLANK):
        return []
    line = line.removesuffix("\n")
    if line[0] == "\ufeff" and line.lstrip("\ufeff")[0] not in _BLANK:  # Joined files keep their byte order marks.
        line = line.lstrip("\ufeff")
    if delimiter == " " or line.startswith(f"{DOCUMENT_MARKER} "):
        return [cell for cell in line.replace("\t", " ").split(" ") if cell]
    return [cell.strip(" ") for cell in line.split("\t")] if " " in line else line.split("\t")
