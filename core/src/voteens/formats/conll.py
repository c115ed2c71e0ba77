"""Column files: a token to a line, and a blank line after each sentence."""

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

import attrs

from voteens.corpus.labels import Scheme
from voteens.corpus.sentences import Sentence
from voteens.corpus.spans import OUTSIDE
from voteens.formats.cells import DOCUMENT_MARKER, rows_of
from voteens.formats.column_names import is_header, positional_name
from voteens.formats.lines import split_line, uses_tabs, without_boms, without_comments
from voteens.formats.prose import is_table
from voteens.formats.streaming import stream_columns
from voteens.formats.table import read_table
from voteens.interfaces.source import Source

_EXTENSIONS = ("conll", "iob", "iob2", "bio", "bioes")


@attrs.frozen
class Conll:
    """A token to a line, in columns that tabs or spaces separate."""

    keeps_nesting: ClassVar[bool] = False

    def recognise(self, source: Source) -> float:
        if source.options.needs_labels:
            return 0.1  # Any file that no other format claims.
        lines = without_comments(source.opening)
        if source.extension in _EXTENSIONS or (lines and lines[0].startswith(DOCUMENT_MARKER)):
            return 0.2
        delimiter = "\t" if uses_tabs(lines) else " "
        rows = [cells for line in lines if (cells := list(filter(None, split_line(line, delimiter))))]
        return 0.2 if is_table(rows, source.options, words_suffice=delimiter == "\t") else 0

    def stream(self, lines: Iterable[str], source: Source) -> Iterator[Sentence]:
        return stream_columns(lines, source)

    def read(self, source: Source) -> Iterator[Sentence]:
        lines = without_boms(source.text).split("\n")
        delimiter = "\t" if uses_tabs(lines) else " "
        rows = [(number, split_line(line, delimiter)) for number, line in enumerate(lines, 1)]
        return read_table(source, rows, delimiter)

    def write(self, sentences: Iterable[Sentence], scheme: Scheme) -> Iterator[str]:
        names = None
        for sentence in sentences:
            is_first = names is None
            names = tuple(sentence.columns) if names is None else names
            rows = rows_of(sentence, names, scheme, "conll")
            opening = _opening(rows[0]) if is_first else ""
            if sentence.starts_document:
                opening += "\t".join([DOCUMENT_MARKER, *["-X-"] * len(names), OUTSIDE]) + "\n\n"
            yield opening + "".join(map(_line, rows)) + "\n"


def _opening(first_row: Sequence[str]) -> str:
    """What keeps the first row from being taken for a header."""
    if is_header(first_row):
        return "\t".join(["token", *map(positional_name, range(1, len(first_row) - 1)), "label"]) + "\n"
    return ""


def _line(row: Sequence[str]) -> str:
    """A space keeps the start of a token from being taken for a byte order mark."""
    return " " * row[0].startswith("\ufeff") + "\t".join(row) + "\n"
