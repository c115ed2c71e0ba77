"""The one way in for a corpus: from paths to checked sentences or documents, in whatever format."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import attrs

from voteens.base.errors import MissingTextError, Notice, VoteensError
from voteens.base.files import InputFile, read_file
from voteens.base.json_records import json_records
from voteens.base.paths import find_files
from voteens.base.repairs import Repairs
from voteens.corpus.corpus import Corpus
from voteens.corpus.documents import Document
from voteens.corpus.sentences import Sentence
from voteens.corpus.splitter import LineSplitter
from voteens.formats.detection import binary_format, detect_format, has_labelled_tokens, missing_formats_hint
from voteens.formats.document_checks import checked_documents
from voteens.formats.entity_keys import with_wanted_entities
from voteens.formats.layout import unpaired
from voteens.formats.tagged import tagged_documents
from voteens.formats.validation import checked_sentences
from voteens.interfaces.source import DEFAULT_OPTIONS, ReadOptions, Source
from voteens.plugins.registry import Registry

Files: TypeAlias = str | Path | InputFile | Sequence[str | Path | InputFile]

_NO_SIGN = 0.1
_PACKED = {b"PK\x03\x04": "a workbook or a zip archive", b"\xd0\xcf\x11\xe0": "a workbook", b"\x1f\x8b": "compressed"}


@attrs.frozen
class Reading:
    """What each file gave, before any text is cut: sentences, documents or, for `tag`'s own output, both."""

    parts: Sequence[tuple[list[Sentence], list[Document]]]
    notices: Sequence[Notice]

    @property
    def has_tokens(self) -> bool:
        return all(sentences for sentences, _ in self.parts)

    def tokens(self) -> Corpus:
        return Corpus.from_sentences(chain.from_iterable(sentences for sentences, _ in self.parts), self.notices)

    def documents(self) -> list[Document]:
        """As they were read. A sentence that came with no text is its tokens, joined by spaces."""
        return [each for sentences, own in self.parts for each in own or documents_of(Corpus.from_sentences(sentences))]

    def corpus(self, split: LineSplitter | None = None) -> Corpus:
        if self.has_tokens and not all(documents for _, documents in self.parts):
            return self.tokens()
        return Corpus.from_documents(self.documents(), self.notices, split=split)


def documents_of(corpus: Corpus) -> list[Document]:
    """Those of a corpus of tokens keep their tokens."""
    documents = corpus.documents()
    if corpus.raw:
        return documents
    kept = []
    for document, tokens in zip(documents, corpus.text.sentences(), strict=True):
        places, start = [], 0
        for token in tokens:
            places.append((start, start + len(token)))
            start += len(token) + 1
        kept.append(attrs.evolve(document, sentences=[places]))
    return kept


def read_corpus(
    source: str | Path | InputFile | Sequence[str | Path | InputFile],
    options: ReadOptions = DEFAULT_OPTIONS,
    registry: Registry | None = None,
    *,
    split: LineSplitter | None = None,
) -> Corpus:
    """Read files, folders and globs as one corpus. Each file starts a document, and repairs become `notices`.

    `split` cuts raw text into tokens, and is like a `Language`'s.
    """
    reading = read_files(source, options, registry or Registry.discover())
    if not (corpus := reading.corpus(split)).files:
        raise VoteensError(f"{reading.documents()[0].file}: there is no sentence in it.")
    return corpus


def read_pair(source: Path | InputFile, options: ReadOptions, registry: Registry) -> tuple[Corpus, Corpus]:
    """The gold and the predicted labels of a file that has both: in a table, the last two columns unless named."""
    files = list(_files([source], options, registry))
    sides = (attrs.evolve(options, side="gold"), attrs.evolve(options, side="predicted"))
    gold, predicted = (read_files(files, side, registry, paired=True).corpus() for side in sides)
    return gold, predicted


def read_files(files: Files, options: ReadOptions, registry: Registry, *, paired: bool = False) -> Reading:
    repairs = Repairs()
    parts: list[tuple[list[Sentence], list[Document]]] = []
    types: set[str] = set()
    for file in _files([files] if isinstance(files, str | Path | InputFile) else files, options, registry):
        source, reader = _opened(file, Source(file.name, "", options, repairs, paired, content=file.content), registry)
        try:
            parts.append(_read(source, reader, types))
        except MissingTextError:
            raise
        except VoteensError as error:
            raise VoteensError(f"{error}{'' if options.format else missing_formats_hint(registry)}") from None
    return Reading(parts, repairs.notices())


def read_texts(path: Path | InputFile, encoding: str, registry: Registry) -> list[Document]:
    """For `--text`: the documents or sentences of a file that has them, or else a document for each line."""
    options = ReadOptions(encoding=encoding, needs_labels=False)
    if isinstance(path, InputFile) or path.is_file():
        file = path if isinstance(path, InputFile) else read_file(path)
        source, reader = _opened(file, Source(file.name, "", options, content=file.content), registry)
        is_table = reader.recognise(source) > _NO_SIGN if hasattr(reader, "recognise") else True
        is_json = bool(source.sample) and isinstance(source.sample[0], dict)
        if not (hasattr(reader, "read_documents") or is_json or (is_table and source.extension not in ("txt", ""))):
            lines = source.text.removesuffix("\n").split("\n")
            return [Document(line, abstains=True, file=file.name, line=at) for at, line in enumerate(lines, 1)]
    return read_files(path, options, registry).documents()


def stream_documents(
    lines: Iterable[str], name: str, options: ReadOptions, registry: Registry, repairs: Repairs | None = None
) -> Iterator[Document]:
    """Uncut, from the document format that the options name, or `spans`. JSON lines are read as they come."""
    rest = iter(lines)
    opening = []
    for line in rest:
        opening.append(line)
        if line.strip():
            break
    source = Source(name, "", options, repairs or Repairs())
    reader = registry.find("format", options.format or "spans").value()
    if "".join(opening).lstrip().startswith(("{", "[")):
        source = attrs.evolve(source, text="".join(opening), records=lambda: json_records(name, chain(opening, rest)))
    else:
        source = attrs.evolve(source, text="".join(chain(opening, rest)))
    yield from checked_documents(source, reader.read_documents(source), set())


def _opened(file: InputFile, source: Source, registry: Registry) -> tuple[Source, Any]:
    if (name := binary_format(source, registry)) is None:
        source = attrs.evolve(source, text=_text(file, source.options.encoding))
    elif hasattr(reader := format_of(source, registry, name), "unpack"):
        source = reader.unpack(attrs.evolve(source, options=attrs.evolve(source.options, format=None)))
    else:
        return source, reader
    named = registry.of_kind("format").get(source.options.format or "")
    if hasattr(named.value, "read_documents") if named else not has_labelled_tokens(source.sample):
        source = with_wanted_entities(source)
    return source, format_of(source, registry)


def _read(source: Source, reader: Any, types: set[str]) -> tuple[list[Sentence], list[Document]]:
    if not hasattr(reader, "read_documents"):
        sentences = checked_sentences(source, reader.read(source), types)
        tagged = tagged_documents(source, sentences)
        return sentences, list(checked_documents(source, tagged, types)) if tagged else []
    if not (documents := list(checked_documents(source, reader.read_documents(source), types))):
        raise VoteensError(f"{source.name}: there is no document in it.")
    return [], documents


def _files(sources: Sequence[str | Path | InputFile], options: ReadOptions, registry: Registry) -> Iterator[InputFile]:
    if not sources:
        raise VoteensError("no file is named to read.")
    formats = registry.of_kind("format")
    for source in sources:
        if isinstance(source, InputFile):
            yield source
            continue
        paths = find_files(Path(), [str(source)])
        for name, plugin in formats.items():
            if hasattr(plugin.value, "choose_files") and options.format in (None, name):
                paths = list(plugin.value().choose_files(paths))
        yield from map(read_file, paths)


def _text(file: InputFile, encoding: str) -> str:
    for signature, kind in _PACKED.items():
        if file.content.startswith(signature):
            raise VoteensError(f"{file.name}: this is {kind}, not text. Unpack it, or save the sheet as CSV UTF-8.")
    text = file.text(encoding)
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        raise VoteensError(
            f"{file.name}:{line}: this is not {encoding} text: it holds a NUL, as UTF-16 does. Save the file as UTF-8, "
            "or name its encoding, such as utf-16-le (--encoding, or data.encoding in an experiment)."
        )
    return text


def format_of(source: Source, registry: Registry, name: str | None = None) -> Any:
    name = name or source.options.format or detect_format(source, registry)
    if source.paired and name not in ("conll", "csv", "jsonl"):
        raise unpaired(source, 1)
    try:
        return registry.find("format", name).value()
    except VoteensError as error:
        raise VoteensError(f"{source.name}: {error}") from None
