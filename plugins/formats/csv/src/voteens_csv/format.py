"""CSV and TSV, as spreadsheets and data frames save them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar

import attrs

from voteens import Document, Scheme, Sentence, Source, Table
from voteens_csv.rewriting import with_column
from voteens_csv.rows import Row, Sheet, trimmed
from voteens_csv.sentence_rows import SentenceRows
from voteens_csv.texts import TextRows, holds_texts, no_text_column

_OWN_HEADER = ["document", "sentence", "token"]
# A spreadsheet takes such a cell for a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@]")
_ENDS_IN_A_LABEL = re.compile(r'[,;|] ?"?(O|[BIESLU]-[^\s,;|"]+)"?[,;]*$')


@attrs.frozen
class Spreadsheet:
    """A token, a sentence or a text to a row, with commas, semicolons or tabs between cells that may be quoted."""

    keeps_nesting: ClassVar[bool] = False
    extensions: ClassVar[tuple[str, ...]] = ("csv", "tsv")

    def recognise(self, source: Source) -> float:
        if source.options.text_column is not None:
            return 0.3
        sheet = Sheet.of(source)
        sample = sheet.sample()
        is_own = _has_cells(sheet, sample) or SentenceRows.find(sheet, sample)
        return 0.3 if is_own or (not source.options.needs_labels and holds_texts(sheet, sample)) else 0

    def read(self, source: Source) -> Iterator[Sentence | Document]:
        sheet, options = Sheet.of(source), source.options
        sample = sheet.sample()
        is_raw = options.text_column is not None and not options.needs_labels
        if not is_raw and (sentence_rows := SentenceRows.find(sheet, sample)):
            return sentence_rows.sentences()
        if options.text_column is not None:
            return TextRows.find(sheet, options.text_column).documents()
        if not options.needs_labels and holds_texts(sheet, sample):
            raise no_text_column(source, sample)
        rows = trimmed(sheet.rows(quoted=sheet.is_quoted()))
        if sample and sample[0][1][:3] == _OWN_HEADER:
            rows = ((line, [_unguarded(cell) for cell in cells]) for line, cells in rows)
        return Table(source, rows, sheet.delimiter).sentences()

    def with_column(
        self, source: Source, column: str, cells: Callable[[Iterable[Document]], Iterator[Any]]
    ) -> Iterator[bytes]:
        sheet = Sheet.of(source)
        if source.options.text_column is None:
            raise no_text_column(source, sheet.sample())
        return with_column(TextRows.find(sheet, source.options.text_column), column, cells)

    def write(self, sentences: Iterable[Sentence], scheme: Scheme) -> Iterator[str]:
        names: tuple[str, ...] = ()
        document = 1
        for number, sentence in enumerate(sentences, 1):
            rows: list[Iterable[str]] = []
            if number == 1:
                names = tuple(sentence.columns)
                rows.append([*_OWN_HEADER, *names, "label"])
            document += sentence.starts_document and number > 1
            rows += [(str(document), str(number), *row) for row in Table.rows_of(sentence, names, scheme, "csv")]
            text = io.StringIO()
            # Quoted, so that a spreadsheet that splits at semicolons finds no formula inside a token.
            csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(map(_guarded, row) for row in rows)
            yield text.getvalue()


def _has_cells(sheet: Sheet, sample: list[Row]) -> bool:
    """Whether it is a table of tokens that cannot be read as plain columns."""
    source = sheet.source
    if sheet.delimiter == "\t" and (source.extension == "conll" or not sheet.is_quoted()):
        return False
    lines = [line for line in source.opening.split("\n") if line.strip() and not line.startswith("#")]
    if not source.options.needs_labels:
        if source.extension == "csv" and any(cells[1:] for _, cells in sample):
            return True
        is_markdown = all(line.startswith("|") for line in lines)
        return not is_markdown and Table(source, sample, sheet.delimiter).holds_tokens()
    if sheet.delimiter == "\t":
        return any("\t" in line for line in lines)
    if source.extension in ("csv", "tsv"):
        return sum(sheet.delimiter in line and "\t" not in line for line in lines) > len(lines) / 2
    return sum("\t" not in line and bool(_ENDS_IN_A_LABEL.search(line[-200:])) for line in lines) > len(lines) / 2


def _guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
