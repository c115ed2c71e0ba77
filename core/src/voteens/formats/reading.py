"""The one way in for a corpus: from paths to checked sentences, in whatever format."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import attrs

from voteens.base.errors import VoteensError
from voteens.base.files import InputFile, read_file
from voteens.base.paths import find_files
from voteens.base.repairs import Repairs
from voteens.corpus.corpus import Corpus, Sentence
from voteens.corpus.splitter import LineSplitter
from voteens.formats.detection import detect_format, missing_formats_hint
from voteens.formats.layout import unpaired
from voteens.formats.validation import checked_sentences
from voteens.interfaces.format import DEFAULT_OPTIONS, Format, ReadOptions, Source
from voteens.plugins.registry import Registry

_PACKED = {b"PK\x03\x04": "a workbook or a zip archive", b"\xd0\xcf\x11\xe0": "a workbook", b"\x1f\x8b": "compressed"}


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
    files = _files([source] if isinstance(source, str | Path | InputFile) else source)
    return _read(files, options, registry or Registry.discover(), split=split)


def read_pair(source: Path | InputFile, options: ReadOptions, registry: Registry) -> tuple[Corpus, Corpus]:
    """The gold and the predicted labels of a table that has both: its last two columns, unless they are named."""
    files = list(_files([source]))
    gold = _read(files, attrs.evolve(options, side="gold"), registry, paired=True)
    return gold, _read(files, attrs.evolve(options, side="predicted"), registry, paired=True)


def _read(
    files: Iterable[InputFile],
    options: ReadOptions,
    registry: Registry,
    *,
    paired: bool = False,
    split: LineSplitter | None = None,
) -> Corpus:
    repairs = Repairs()
    sentences: list[Sentence] = []
    types: set[str] = set()
    for file in files:
        source = Source(file.name, _text(file, options.encoding), options, repairs, paired)
        reader = format_of(source, registry)
        try:
            sentences += checked_sentences(source, reader.read(source), types)
        except VoteensError as error:
            raise VoteensError(f"{error}{'' if options.format else missing_formats_hint(registry)}") from None
    return Corpus.from_sentences(sentences, repairs.notices())


def _files(sources: Sequence[str | Path | InputFile]) -> Iterator[InputFile]:
    if not sources:
        raise VoteensError("no file is named to read.")
    for source in sources:
        yield from [source] if isinstance(source, InputFile) else map(read_file, find_files(Path(), [str(source)]))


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


def format_of(source: Source, registry: Registry) -> Format:
    name = source.options.format or detect_format(source, registry)
    if source.paired and name not in ("conll", "csv"):
        raise unpaired(source, 1)
    try:
        format: Format = registry.find("format", name).value()
    except VoteensError as error:
        raise VoteensError(f"{source.name}: {error}") from None
    return format
