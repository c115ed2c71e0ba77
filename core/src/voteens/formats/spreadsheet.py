"""CSV and TSV, as spreadsheets and data frames save them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import ClassVar

import attrs

from voteens.corpus.labels import Scheme
from voteens.corpus.sentences import Sentence
from voteens.formats.cells import Row, rows_of
from voteens.formats.lines import uses_tabs, without_boms, without_comments
from voteens.formats.prose import is_table
from voteens.formats.table import read_table
from voteens.interfaces.source import Source

_DELIMITERS = "\t,;|"
_SAMPLE_LINES = 200
_OWN_HEADER = ["document", "sentence", "token"]
_NAMED_DELIMITER = re.compile(r'"?sep=([\t,;|])"?\n', re.IGNORECASE)
# A spreadsheet takes such a cell for a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@]")
_ENDS_IN_A_LABEL = re.compile(r'[,;|] ?"?(O|[BIESLU]-[^\s,;|"]+)"?[,;]*$')
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


@attrs.frozen
class Spreadsheet:
    """A token to a row, with commas, semicolons or tabs between cells that may be quoted."""

    keeps_nesting: ClassVar[bool] = False

    def recognise(self, source: Source) -> float:
        lines = without_comments(source.opening)
        if not source.options.needs_labels:
            return 0.3 if _is_table_of_tokens(source, lines) else 0
        untabbed = [line for line in lines if "\t" not in line]
        if source.extension in ("csv", "tsv"):
            delimited = sum(any(mark in line for mark in ",;|") for line in untabbed)
        else:
            delimited = sum(bool(_ENDS_IN_A_LABEL.search(line[-200:])) for line in untabbed)
        is_quoted = source.extension != "conll" and uses_tabs(lines) and has_quoted_cells(source.text)
        return 0.3 if delimited > len(lines) / 2 or is_quoted else 0

    def read(self, source: Source) -> Iterator[Sentence]:
        named = _NAMED_DELIMITER.match(source.text)
        text = without_boms(source.text[named.end() - 1 :] if named else source.text)
        delimiter = named[1] if named else find_delimiter(text)
        rows = list(_rows(source, text, delimiter))
        if rows and rows[0][1][:3] == _OWN_HEADER:
            rows = [(line, [_unguarded(cell) for cell in cells]) for line, cells in rows]
        return read_table(source, rows, delimiter)

    def write(self, sentences: Iterable[Sentence], scheme: Scheme) -> Iterator[str]:
        names: tuple[str, ...] = ()
        document = 1
        for number, sentence in enumerate(sentences, 1):
            rows: list[Iterable[str]] = []
            if number == 1:
                names = tuple(sentence.columns)
                rows.append([*_OWN_HEADER, *names, "label"])
            document += sentence.starts_document and number > 1
            rows += [(str(document), str(number), *row) for row in rows_of(sentence, names, scheme, "csv")]
            text = io.StringIO()
            # Quoted, so that a spreadsheet that splits at semicolons finds no formula inside a token.
            csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(map(_guarded, row) for row in rows)
            yield text.getvalue()


def _is_table_of_tokens(source: Source, lines: list[str]) -> bool:
    text = "\n".join(lines)
    delimiter = find_delimiter(text)
    if (delimiter == "\t" and not has_quoted_cells(text)) or text.lstrip().startswith("|"):
        return False  # Plain columns, or a table in Markdown.
    rows = [row for line in lines if any(row := _cells(line, delimiter))]
    return is_table(rows, source.options, words_suffice=source.extension in ("csv", "tsv"))


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip(" ") for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def find_delimiter(text: str) -> str:
    lines = text.lstrip().split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    unquoted = [_QUOTED.sub("", line) for line in lines]
    return max(_DELIMITERS, key=lambda delimiter: sum(delimiter in line for line in unquoted))


def has_quoted_cells(text: str) -> bool:
    """Whether a tab-separated file was saved by a program that quotes. In most, a quotation mark is just a token."""
    lines = [line.split("\t") for line in text.split("\n") if '"' in line]
    quoted = [cell for cells in lines for cell in cells if '"' in cell]
    if not all(map(_QUOTED.fullmatch, quoted)):
        return False
    needed = any(mark in cell[1:-1] for cell in quoted for mark in '",')
    return needed or any(len(cells) > 1 and cells[-1] in quoted[:20] for cells in lines[:20])


def _rows(source: Source, text: str, delimiter: str) -> Iterator[Row]:
    quotes = delimiter != "\t" or has_quoted_cells(text)
    reader = csv.reader(
        io.StringIO(text),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for row in reader:
            cells = [cell.strip(" ") for cell in row]
            yield line, cells if any(cell.strip() for cell in cells) else []
            line = reader.line_num + 1
    except csv.Error as error:
        raise source.error(
            line, f'this row is not valid CSV: {error}. Close each quoted cell, and write the token " as """".'
        ) from None


def _guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
