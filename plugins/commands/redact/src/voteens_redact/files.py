"""Each kind of input, written again: text as it was typed, a table with its other columns, or records."""

import codecs
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby
from pathlib import Path
from typing import Literal, TypeAlias

import attrs

from voteens import Console, Document, InputFile, Source, VoteensError, other_fields
from voteens_redact.copies import annotates, mentions
from voteens_redact.hiding import replaced
from voteens_redact.places import STANDARD_INPUT
from voteens_redact.redacting import Redactor

Input: TypeAlias = tuple[str, Source, Iterator[Document]]
"""A file's format, the file, and its documents."""

_TEXT_FORMATS = ("text", "lines", "tokens", "brat")
_JSON_FORMATS = ("spans", "jsonl")
_JSON_EXTENSIONS = ("json", "jsonl", "ndjson")
_LABEL_KEYS = {"entities", "ents", "spans", "label", "labels", "annotations", "tokens"}
_PARQUET = b"PAR1"
# These encodings take their byte order from a mark, which is no part of the text.
_MARKS = {
    "utf-8-sig": {codecs.BOM_UTF8: "utf-8", b"": "utf-8"},
    "utf-16": {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"},
    "utf-32": {codecs.BOM_UTF32_LE: "utf-32-le", codecs.BOM_UTF32_BE: "utf-32-be"},
}


@attrs.frozen
class Writer:
    console: Console
    redactor: Redactor
    place_for: Callable[[Path], Path | None]
    """From a file's name to that of its output, which is None for standard output."""
    to: str | None
    counts: Counter[str] = attrs.field(factory=Counter)
    """How many mentions of each type have been hidden."""

    def write(self, inputs: Iterable[Input]) -> None:
        """Text files that follow one another are one stream of work, so that small ones share a batch."""
        for kind, alike in groupby(inputs, self._kind):
            if kind == "text":
                self._texts(alike)
                continue
            for format, source, documents in alike:
                if kind == "table":
                    self._table(source)
                else:
                    self._records(format, source, documents)

    def _kind(self, given: Input) -> Literal["text", "table", "records"]:
        format, source, _ = given
        if format in _TEXT_FORMATS:
            if self.to:
                raise VoteensError(f"{source.name}: text is written as the text that it is, so --to does not apply.")
            return "text"
        return "table" if not self.to and _is_table(format, source) else "records"

    def _texts(self, inputs: Iterable[Input]) -> None:
        def wholes() -> Iterator[tuple[tuple[Path, bytes, str], str, list[Document]]]:
            for format, source, documents in inputs:
                if format == "brat":  # Its annotations repeat the words, and are not written.
                    file, parts = source.beside(".txt"), list(documents)
                    name, head, text = file.name, file.content, parts[0].text
                else:
                    name, head, text = source.name, source.head, source.text_as_typed()
                    parts = list(documents)
                marks = _MARKS.get(codecs.lookup(encoding := source.options.encoding).name, {})
                mark = next((each for each in marks if head.startswith(each)), b"")
                yield (Path(name), mark, marks.get(mark, encoding)), text, parts

        for (name, mark, encoding), text, hidden in self.redactor.hidden_in(wholes()):
            redacted = self._counted(replaced(Document(text), hidden, self.redactor.style))
            try:
                content = mark + redacted.text.encode(encoding)
            except UnicodeError:
                raise VoteensError(f"{name}: {encoding} cannot hold the name of a type. Use --style mask.") from None
            self.console.write([content], self.place_for(name))

    def _table(self, source: Source) -> None:
        shared: Counter[str] = Counter()

        def cells(rows: Iterable[Document]) -> Iterator[str]:
            wholes = ((row, row.text, [attrs.evolve(row, fields={})]) for row in rows)
            for row, text, hidden in self.redactor.hidden_in(wholes):
                names = {text[each.start : each.end] for each in hidden}
                for column, value in row.fields.items():
                    if hidden and annotates(value, text):
                        raise VoteensError(
                            f"{source.name}:{row.line}: the column {_named(column)} lists entities or tokens, which "
                            "would give the text away. Remove it, or write records without it by --to spans."
                        )
                    shared[column] += mentions(value, names)
                yield self._counted(replaced(row, hidden, self.redactor.style)).text

        name, column = Path(source.name), source.options.text_column or "text"
        given: Path | InputFile = STANDARD_INPUT if source.name == "standard input" else name
        if given != STANDARD_INPUT and not name.is_file():  # A named pipe cannot be opened a second time.
            given = InputFile(source.name, source.content)
        self.console.write_table([given], source.options, column, cells, self.place_for(name))
        for column, rows in (+shared).items():
            self.console.warn(
                f"{name}: in {rows:,} rows, the column {_named(column)} holds words that were hidden in the text. "
                "Other columns are copied as they are, so remove it or redact it too."
            )

    def _records(self, format: str, source: Source, documents: Iterator[Document]) -> None:
        first, name = next(documents, None), Path(source.name)
        are_tokens = bool(first and first.tokenized)
        to = self.to or (format if are_tokens else "spans")
        if source.is_one_of_many and to in _JSON_FORMATS and source.extension not in _JSON_EXTENSIONS:
            name = name.with_name(f"{name.name}.jsonl")
        if (output := self.place_for(name)) and output.suffix.lower() == ".parquet":
            raise VoteensError(f"{source.name}: this is no table of texts, so it is written as {to}. Name such a file.")
        if are_tokens and source.extension in ("txt", "") and not source.options.format:
            self.console.warn(f"{name}: it is read and written as {format} tokens. For raw text, say --from text.")
        redacted = self.redactor.records(chain([first] if first else [], documents))
        self.console.write_corpus(map(self._counted, redacted), output, to)
        if dropped := self.redactor.dropped:
            listed = ", ".join(map(_named, sorted(dropped)))
            self.console.warn(f"{source.name}: these are left out where they may repeat what is hidden: {listed}.")
            dropped.clear()

    def _counted(self, redacted: Document) -> Document:
        self.counts.update(each.type for each in redacted.entities)
        return redacted


def _is_table(format: str, source: Source) -> bool:
    """Whether it has a text to a row and can be copied round that. JSON with labels or tokens cannot."""
    column = source.options.text_column
    if format == "csv":
        return column is not None
    records = [each for each in source.sample if isinstance(each, dict)]
    if not records or not isinstance(records[0].get("text", 0), str | None):
        return False
    for record in records:
        has_labels = (record.keys() - other_fields(record).keys()) & _LABEL_KEYS
        if has_labels or any(annotates(value, str(record.get("text"))) for value in record.values()):
            return False
    if source.head.startswith(_PARQUET):
        return True
    with suppress(ValueError):
        first = json.loads(next(filter(None, (line.strip("\ufeff \t\r\n") for line in source.lines_as_typed())), ""))
        return isinstance(first, dict) and (column or "text") in first
    return False


def _named(column: str) -> str:
    """Without quotation marks, between which all is withheld."""
    return f"`{column[:40]}`"
