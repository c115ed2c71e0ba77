"""The one way in for a corpus: from paths to checked sentences, in whatever format."""

import glob
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import attrs

from voteens.corpus import Corpus, Sentence
from voteens.errors import VoteensError, nearest_hint
from voteens.files import InputFile, read_file
from voteens.formats.detection import detect_format
from voteens.formats.layout import unpaired
from voteens.formats.streaming import stream_columns
from voteens.formats.table import too_long
from voteens.formats.tags import too_many_types
from voteens.interfaces.format import DEFAULT_OPTIONS, Format, ReadOptions, Source
from voteens.limits import MAX_NESTING, MAX_SENTENCE_TOKENS, MAX_TYPES
from voteens.registry import Registry
from voteens.repairs import Repairs, shown
from voteens.spans import OUTSIDE

__all__ = ["ReadOptions", "find_files", "read_corpus", "read_pair", "stream_columns"]

_LONGEST_LIKELY_SENTENCE = 2_000
_MOST_LIKELY_SINGLE_WORDS = 50
_NOT_DATA = re.compile(r"\..*|~\$.*|.*~|Thumbs\.db|desktop\.ini|__MACOSX")
_PACKED = {b"PK\x03\x04": "a workbook or a zip archive", b"\xd0\xcf\x11\xe0": "a workbook", b"\x1f\x8b": "compressed"}


def read_corpus(
    source: str | Path | InputFile | Sequence[str | Path | InputFile],
    options: ReadOptions = DEFAULT_OPTIONS,
    registry: Registry | None = None,
) -> Corpus:
    """Read files, folders and globs as one corpus. Each file starts a document, and repairs become `notices`."""
    files = _files([source] if isinstance(source, str | Path | InputFile) else source)
    return _read(files, options, registry or Registry.discover())


def read_pair(source: Path | InputFile, options: ReadOptions, registry: Registry) -> tuple[Corpus, Corpus]:
    """The gold and the predicted labels of a table that has both: its last two columns, unless they are named."""
    files = list(_files([source]))
    gold = _read(files, attrs.evolve(options, side="gold"), registry, paired=True)
    return gold, _read(files, attrs.evolve(options, side="predicted"), registry, paired=True)


def _read(files: Iterable[InputFile], options: ReadOptions, registry: Registry, *, paired: bool = False) -> Corpus:
    repairs = Repairs()
    sentences: list[Sentence] = []
    types: set[str] = set()
    for file in files:
        opened = Source(file.name, _text(file, options.encoding), options, repairs, paired)
        count = len(sentences)
        for sentence in _format(opened, registry).read(opened):
            if sentence.tokens or sentence.entities:
                _check(opened, sentence, types)
                starts_document = sentence.starts_document or len(sentences) == count
                sentences.append(attrs.evolve(sentence, file=file.name, starts_document=starts_document))
        _check_breaks(opened, sentences[count:])
    return Corpus.from_sentences(sentences, repairs.notices())


def find_files(root: Path, patterns: Sequence[str]) -> list[Path]:
    """The files that each file name, folder or glob stands for, in order of name and each once."""
    found: dict[Path, Path] = {}
    for pattern in patterns:
        if not pattern.strip():
            raise VoteensError("a path is empty. Name a file, a folder or a glob.")
        path = root / Path(pattern).expanduser() if pattern.startswith("~/") else root / pattern
        try:
            matches = [path] if path.exists() else _globbed(root, pattern)
            files = sorted(file for match in matches for file in _within(match))
            if not files:
                raise VoteensError(f"{path}: there is no file in this folder." if matches else _missing(path, pattern))
            for file in files:
                found.setdefault(file.resolve(), file)
        except OSError as error:
            raise VoteensError(f"{path}: cannot read it: {error.strerror}.") from None
    return list(found.values())


def _globbed(root: Path, pattern: str) -> list[Path]:
    if "\0" in pattern:
        return []
    # Path.glob takes no absolute pattern, and matches hidden files.
    return [root / match for match in glob.glob(pattern, root_dir=root, recursive=True)]  # noqa: PTH207


def _within(path: Path) -> Iterable[Path]:
    if not path.is_dir():
        return [path]
    files = (file for file in path.rglob("*") if file.is_file())
    return (file for file in files if not any(map(_NOT_DATA.fullmatch, file.relative_to(path).parts)))


def _missing(path: Path, pattern: str) -> str:
    """Names the first part of the path that is not there, and what is there in its place."""
    absent = next(part for part in (*reversed(path.parents), path) if not part.exists())
    names = [entry.name for entry in absent.parent.iterdir()] if absent.parent.is_dir() else []
    problem = "no file matches" if any(mark in pattern for mark in "*?[") else "there is no such file or folder"
    hint = nearest_hint(absent.name, names)
    return f"{path}: {problem}." + (f" {hint}" if hint.startswith("Did") else "")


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


def _format(source: Source, registry: Registry) -> Format:
    name = source.options.format or detect_format(source.name, source.text, registry.of_kind("format"))
    if source.paired and name not in ("conll", "csv"):
        raise unpaired(source, 1)
    try:
        format: Format = registry.find("format", name).value()
    except VoteensError as error:
        raise VoteensError(f"{source.name}: {error}") from None
    return format


def _check_breaks(source: Source, sentences: Sequence[Sentence]) -> None:
    if not sentences:
        raise VoteensError(f"{source.name}: there is no sentence in it.")
    longest, line = max(len(sentence.tokens) for sentence in sentences), next(iter(sentences[0].lines), 1)
    if len(sentences) == 1 and longest > _LONGEST_LIKELY_SENTENCE:
        source.repair(line, "a file has no sentence breaks", "it is read as one sentence")
    if len(sentences) > _MOST_LIKELY_SINGLE_WORDS and longest == 1:
        source.repair(line, "a file has a sentence break after every token", "each token is read as a sentence")


def _check(source: Source, sentence: Sentence, types: set[str]) -> None:
    """What must hold whichever format gave the sentence. `types` gathers those seen so far."""
    length = len(sentence.tokens)

    def line_of(token: int) -> int:
        return sentence.lines[token if 0 <= token < len(sentence.lines) else 0] if sentence.lines else 1

    if length > MAX_SENTENCE_TOKENS:
        raise too_long(source, line_of(0))
    by_token = source.options.task == "tokens"
    open_ends: list[int] = []
    for entity in sorted(sentence.entities, key=lambda entity: (entity.token_start, -entity.token_end)):
        name, start, end = entity.type, entity.token_start, entity.token_end
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        types.add(name)
        if not 0 <= start < end <= length:
            problem = f"is not a span of the sentence's {length} tokens. They count from 0, and ends are exclusive"
        elif open_ends and end > open_ends[-1]:
            problem = "overlaps another without lying inside it. Shorten or remove one"
        elif len(open_ends) >= MAX_NESTING:
            problem = f"is nested deeper than the limit of {MAX_NESTING}"
        elif not name.strip() or (name == OUTSIDE and not by_token):
            problem = "has no type. Give it one, or remove it"
        elif len(types) > MAX_TYPES:
            raise too_many_types(source, line_of(start), name)
        else:
            open_ends.append(end)
            continue
        raise source.error(line_of(start), f"the entity {shown(name)} from token {start} to {end} {problem}.")
    if by_token and not len(sentence.entities) == len({e.token_start for e in sentence.entities}) == length:
        raise source.error(
            line_of(0), "the tokens task needs one label for every token, and this sentence has entities."
        )
