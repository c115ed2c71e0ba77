"""brat's standoff: a `.txt` file, and beside it an `.ann` file with offsets into it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

import attrs

from voteens import Document, InputFile, Mention, Source, VoteensError

_ENTITY = re.compile(r"T\S*[\t ]+(\S+) +(\d{1,18} +\d{1,18}(?:; ?\d{1,18} +\d{1,18})*)(?:[\t ](.*))?")
_OTHER = re.compile(r"[REAMN#*]\S*\s")
_LINE = re.compile(r"[^\n\r]+")
_PLAIN_NAME = re.compile(r"\w[\w.-]{0,59}")
_COLUMNS = re.compile(r"\t| O$", re.MULTILINE)
_NUMBER = re.compile(r"0|[1-9][0-9]{0,17}")


@attrs.frozen
class Brat:
    """A folder of brat's .txt and .ann files. A file's name is its document's id."""

    is_folder: ClassVar[bool] = True
    cannot_hold: ClassVar[tuple[str, ...]] = ("scores", "abstentions", "fields")

    def recognise(self, source: Source) -> float:
        if source.extension == "txt":
            return 0.2 if _is_unannotated_text(source) else 0
        if source.extension not in ("ann", "a1"):
            return 0
        lines = source.opening.split("\n")
        has_entity = any(map(_ENTITY.fullmatch, lines))
        return 0.9 if has_entity or all(_OTHER.match(line) for line in lines if line.strip()) else 0

    def choose_files(self, paths: Sequence[Path]) -> Iterable[Path]:
        chosen = dict.fromkeys(map(_annotations_of, paths))
        folders = {path.parent for path in chosen if path.suffix == ".ann" and path.with_suffix(".txt").is_file()}
        kept = [path for path in chosen if not (folders and path.suffix == ".conf")]
        if folders and all(_NUMBER.fullmatch(path.stem) for path in kept):
            kept.sort(key=lambda path: (path.parent, int(path.stem)))
        return kept

    def read_documents(self, source: Source) -> Iterator[Document]:
        if source.extension == "txt" and source.options.needs_labels:
            raise source.error(1, "it has no .ann file. Add an empty one if it has no entities, or move it.")
        text, stem = _text(source), Path(source.name).stem
        entities = tuple(_mentions(source, text)) if source.options.needs_labels else ()
        yield Document(text, entities, int(stem) if _NUMBER.fullmatch(stem) else stem, line=1)

    def write_documents(self, documents: Iterable[Document]) -> Iterator[InputFile]:
        taken: set[str] = set()
        for number, document in enumerate(documents, 1):
            name = f"document-{number:07}" if document.id is None else str(document.id)
            if not _PLAIN_NAME.fullmatch(name) or name.casefold() in taken:
                problem = "names a brat file, so it must be unique, and of letters, digits, dots and dashes"
                raise VoteensError(f"{document.file}:{document.line}: the id {name[:60]!r} {problem}.")
            taken.add(name.casefold())
            lines = (_line(document, each, at) for at, each in enumerate(document.entities, 1))
            yield InputFile(f"{name}.txt", document.text.encode())
            yield InputFile(f"{name}.ann", "".join(lines).encode())


def _annotations_of(path: Path) -> Path:
    return path.with_suffix(".ann") if path.suffix == ".txt" and path.with_suffix(".ann").is_file() else path


def _is_unannotated_text(source: Source) -> bool:
    """Whether this `.txt`, which has no `.ann`, is among others that have."""
    path = Path(source.name)
    if not (source.is_one_of_many or (source.options.needs_labels and not _COLUMNS.search(source.opening))):
        return False
    return path.is_file() and _has_annotations(path.parent.absolute(), path.parent.stat().st_mtime_ns)


@lru_cache(maxsize=16)
def _has_annotations(folder: Path, changed_at: int) -> bool:
    """A folder is listed once for all its files, and again only when it has changed."""
    return any(path.with_suffix(".txt").is_file() for path in folder.glob("*.ann"))


def _text(source: Source) -> str:
    """With its line ends and any byte order mark as they are, since brat counts them."""
    try:
        file = source.beside(".txt")
    except VoteensError as error:
        raise source.error(1, f"its text should be in {error}") from None
    try:
        return file.content.decode(source.options.encoding)
    except UnicodeError:
        problem = f"{file.name} is not {source.options.encoding} text. Name its encoding (--encoding)."
        raise source.error(1, problem) from None


def _mentions(source: Source, text: str) -> Iterator[Mention]:
    unsaid: list[str] = []  # Scripts write an entity's words as they are, so a line break in them starts a new line.
    for number, line in enumerate(source.lines(), 1):
        if (words := line.split()) == unsaid[: len(words)]:
            del unsaid[: len(words)]
        elif found := _ENTITY.fullmatch(line.lstrip().removesuffix("\n")):
            yield (mention := _mention(source, number, text, found))
            covered, said = text[mention.start : mention.end].split(), (found[3] or "").split()
            unsaid = covered[len(said) :] if covered[: len(said)] == said else []
        elif not _OTHER.match(line):
            raise source.error(number, "this is no annotation. One is like T1, a tab, PER 0 4, a tab, and Mira.")


def _mention(source: Source, line: int, text: str, found: re.Match[str]) -> Mention:
    pieces = sorted((int(start), int(end)) for start, end in map(str.split, found[2].split(";")))
    start, end, stated = pieces[0][0], max(last for _, last in pieces), (found[3] or "").strip("\t")
    # brat itself cuts an entity at each line break.
    if any(text[before[1] : after[0]].strip() for before, after in pairwise(pieces)):
        source.repair(line, "an entity is discontinuous", "it is read from its first piece to its last", stated)
        stated = ""
    if start >= end or (end > len(text) and (not stated or stated.split()[0] not in text or end > 4 * len(text))):
        raise source.error(line, f"the entity from {start} to {end} is not inside the text's {len(text)} characters.")
    first_line, *others = _LINE.findall(text, start, end) or [""]
    is_cut_short = bool(others) and stated.split() == first_line.split()
    return Mention(found[1], start, end, "" if is_cut_short else stated, line=line)


def _line(document: Document, mention: Mention, number: int) -> str:
    if mention.type.split() != [mention.type]:
        raise VoteensError(f"{document.file}:{document.line}: brat cannot hold the space in the type {mention.type!r}.")
    pieces = [found.span() for found in _LINE.finditer(document.text, mention.start, mention.end)]
    pieces = pieces or [(mention.start, mention.start)]
    # An entity may start or end with a line break, which is then a piece with no characters.
    pieces = [(mention.start, mention.start)] * (pieces[0][0] > mention.start) + pieces
    pieces += [(mention.end, mention.end)] * (pieces[-1][1] < mention.end)
    offsets = ";".join(f"{start} {end}" for start, end in pieces)
    return f"T{number}\t{mention.type} {offsets}\t{' '.join(document.text[start:end] for start, end in pieces)}\n"
