"""The one way in: expand the path, decode, detect once, parse and check. What comes out is documents."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, groupby
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import attrs

from voteens.base.errors import MissingTextError, Notice, VoteensError, give_notices
from voteens.base.files import InputFile
from voteens.base.paths import find_files
from voteens.base.repairs import Repairs
from voteens.base.streams import Stream
from voteens.corpus.corpus import Corpus
from voteens.corpus.documents import Document
from voteens.corpus.sentences import Sentence
from voteens.corpus.splitter import LineSplitter
from voteens.formats.detection import Formats
from voteens.formats.document_checks import checked_document
from voteens.formats.label_lists import sentences_of_labels
from voteens.formats.validation import SentenceBreaks, check_sentence
from voteens.interfaces.command import Through
from voteens.interfaces.format import Format, Streamed
from voteens.interfaces.source import DEFAULT_OPTIONS, ReadOptions, Source
from voteens.plugins.registry import Registry

AnyPath: TypeAlias = str | PathLike[str]
Readable: TypeAlias = AnyPath | InputFile | Corpus | Iterable[AnyPath | InputFile | Document | Sentence | Sequence[str]]
"""A file, a folder, a glob or `-`; a list of those; or a corpus, documents, sentences, or each sentence's labels."""

_FORMS = "give a path, a Corpus, Documents, Sentences or a list of labels for each sentence."


def read_documents(
    source: Readable, options: ReadOptions = DEFAULT_OPTIONS, *, on_notice: Callable[[Notice], None] | None = None
) -> Iterator[Document]:
    """Each document as it is read. In a format of tokens, each sentence is one.

    Repairs are reported at the end, to `on_notice` or else as Python warnings.
    """
    reader = Reader(options, Registry.discover())
    yield from reader.documents(source)
    give_notices(reader.notices(), on_notice)


def read_corpus(
    source: Readable,
    options: ReadOptions = DEFAULT_OPTIONS,
    registry: Registry | None = None,
    *,
    split: LineSplitter | None = None,
) -> Corpus:
    """All that `read_documents` gives, as one corpus. Each file starts a document, and repairs become `notices`.

    `split` cuts raw text into tokens, and is like a `Language`'s.
    """
    return Reader(options, registry or Registry.discover()).corpus(source, split)


@attrs.frozen
class Reader:
    options: ReadOptions
    registry: Registry
    name: str = "input"
    """What messages call values from Python. A value's number stands for its line."""
    paired: bool = False
    _repairs: Repairs = attrs.field(factory=Repairs, init=False)
    _types: set[str] = attrs.field(factory=set, init=False)

    def notices(self) -> list[Notice]:
        """What was repaired in all that has been read so far."""
        return self._repairs.notices()

    def corpus(self, given: Readable, split: LineSplitter | None = None) -> Corpus:
        if isinstance(given, Corpus):
            return given
        documents = list(self.documents(given))
        corpus = Corpus.from_documents(documents, self.notices(), split=split)
        # An output may be empty: its tagger then abstains.
        if not corpus.files and (documents or self.options.side != "predicted"):
            raise VoteensError(f"{documents[0].file if documents else self.name}: there is no sentence in it.")
        return corpus

    def documents(self, given: Readable) -> Iterator[Document]:
        if isinstance(given, Corpus):
            yield from given.documents(with_sentences=True)
            return
        items: Any = [given] if _kind_of(given) is Path else given
        are_bare_labels = isinstance(given, list) and any(each == "O" for each in given if isinstance(each, str))
        if are_bare_labels or isinstance(items, Mapping | bytes) or not isinstance(items, Iterable):
            raise VoteensError(f"{self.name}: {_FORMS}")
        source = Source(self.name, "", self.options, self._repairs)
        for kind, run in groupby(enumerate(items, 1), lambda numbered: _kind_of(numbered[1])):
            if kind is Path:
                yield from chain.from_iterable(read for _, _, read in self.files([item for _, item in run]))
            elif kind is Document:
                for number, each in run:
                    checked = checked_document(
                        source, attrs.evolve(each, line=each.line or number), self._types, self.registry
                    )
                    yield attrs.evolve(checked, file=each.file or self.name)
            elif kind is Sentence:
                for number, each in run:
                    lines = each.lines or (number,) * len(each.tokens)
                    yield from self._checked(source, attrs.evolve(each, file=each.file or self.name, lines=lines))
            elif kind is list:
                yield from chain.from_iterable(self._checked(source, each) for each in sentences_of_labels(source, run))
            else:
                raise VoteensError(f"{self.name}:{next(run)[0]}: {_FORMS}")

    def with_column(
        self, named: Sequence[AnyPath | InputFile], column: str, cells: Through, kind: str
    ) -> Iterator[bytes]:
        """The one table that is named, written again as a file whose extension is `kind`. See `TableWriter`."""
        (stream, _), *others = self._expanded(named)
        if others:
            raise VoteensError(f"tables are written one at a time, and {len(others) + 1} files are named. Name one.")
        source = Source(stream.name, None, self.options, self._repairs, stream=stream)
        table = self._formats.table(source, kind)
        stream.last_pass()
        return table.with_column(
            source, column, lambda rows: cells(checked_document(source, x, set(), self.registry) for x in rows)
        )

    @cached_property
    def _formats(self) -> Formats:
        return Formats(self.registry)

    def files(self, named: Sequence[AnyPath | InputFile]) -> Iterator[tuple[str, Source, Iterator[Document]]]:
        for number, (stream, is_one_of_many) in enumerate(self._expanded(named)):
            source = Source(
                stream.name,
                None,
                self.options,
                self._repairs,
                self.paired,
                stream=stream,
                is_one_of_many=is_one_of_many,
            )
            name, source = self._formats.detect(source, is_typed=stream.is_typed)
            yield name, source, self._of_file(name, source, stream, is_first_file=number == 0)

    def _of_file(self, format: str, source: Source, stream: Stream, *, is_first_file: bool) -> Iterator[Document]:
        if not self.options.needs_labels:
            stream.last_pass()
        with self._explaining(format):
            yield from self._parsed(source, self._formats.named(format, source), is_first_file=is_first_file)

    def _expanded(self, named: Sequence[AnyPath | InputFile]) -> Iterator[tuple[Stream, bool]]:
        """Paths are expanded together, so that a file which several of them stand for is read once."""
        for is_found, run in groupby(named, lambda each: isinstance(each, InputFile) or str(each) == "-"):
            if is_found:
                for each in run:
                    if isinstance(each, InputFile):
                        yield Stream.of_bytes(each.name, each.content), False
                    else:
                        yield Stream.of_path(Path("-")), False
                continue
            typed = [str(each) for each in run]
            by_name = {Path(each).expanduser() for each in typed}
            for path in self._formats.choose_files(find_files(Path(), typed), self.options):
                yield Stream.of_path(path), path not in by_name

    def _parsed(self, source: Source, format: Any, *, is_first_file: bool) -> Iterator[Document]:
        needs_labels, breaks, is_empty = self.options.needs_labels, SentenceBreaks(source), True
        if isinstance(format, Streamed) and not needs_labels:
            items: Iterable[Sentence | Document] = format.stream(source.lines(), source)
        else:
            items = format.read(source) if isinstance(format, Format) else format.read_documents(source)
        for item in items:
            if isinstance(item, Document):
                yield checked_document(source, item, self._types, self.registry)
            elif item.tokens or item.entities:
                opens = item.starts_document and not (is_empty and needs_labels)
                opens |= is_empty and not is_first_file
                if (item.file, item.starts_document) != (source.name, opens):
                    item = attrs.evolve(item, file=source.name, starts_document=opens)
                breaks.add(item)
                yield from self._checked(source, item)
            else:
                continue
            is_empty = False
        if needs_labels and is_empty:
            unit = "sentence" if isinstance(format, Format) else "document"
            raise VoteensError(f"{source.name}: there is no {unit} in it.")
        if needs_labels:
            breaks.report()

    def _checked(self, source: Source, sentence: Sentence) -> Iterator[Document]:
        if not self.options.needs_labels and sentence.entities:
            sentence = attrs.evolve(sentence, entities=())
        check_sentence(source, sentence, self._types)
        if sentence.tokens:
            yield Document.of_sentence(sentence)

    @contextmanager
    def _explaining(self, format: str) -> Iterator[None]:
        """Where the format was detected, a fault in the file may be a fault in the detection."""
        try:
            yield
        except VoteensError as error:
            if self.options.format or isinstance(error, MissingTextError) or format == "text":
                raise
            raw = f" It was taken for {format}; for raw text, say --from text."
            raise VoteensError(f"{error}{self._formats.missing_hint() if self.options.needs_labels else raw}") from None


def _kind_of(item: object) -> type | None:
    if isinstance(item, str | PathLike | InputFile):
        return Path
    if isinstance(item, Document | Sentence):
        return Document if isinstance(item, Document) else Sentence
    return list if isinstance(item, Iterable) and not isinstance(item, Mapping) else None
