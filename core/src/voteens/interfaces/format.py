"""A format reads and writes a corpus."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any, ClassVar, Literal, Protocol, get_args

import attrs

from voteens.base.errors import VoteensError, nearest_hint
from voteens.base.files import InputFile, read_file
from voteens.base.json_records import json_records
from voteens.base.repairs import Repairs, shown
from voteens.corpus.corpus import Sentence
from voteens.corpus.documents import Document
from voteens.corpus.labels import Scheme, Task

ENTITY_SCHEMES: tuple[Scheme, ...] = tuple(scheme for scheme in get_args(Scheme) if scheme != "plain")
_OPENING_CHARACTERS = 50_000
_SAMPLE_RECORDS = 20


@attrs.frozen
class ReadOptions:
    """How to read a corpus. What is None is worked out from each file."""

    format: str | None = None
    scheme: Scheme | None = None
    columns: tuple[str, ...] | None = None
    """A name for each column in turn, `token` and `label` among them, or else the names to pick from a header."""
    encoding: str = "utf-8"
    strict: bool = False
    """Refuse a file that needs a repair."""
    task: Task = "entities"
    side: Literal["gold", "predicted"] | None = None
    """Which labels to take from a file that has both. Without it: the last column, and a warning."""
    label_names: tuple[str, ...] | None = attrs.field(default=None, kw_only=True)
    """What the labels 0, 1, 2 and so on stand for, in a file that gives them as numbers."""
    texts: Sequence[Document] = attrs.field(default=(), kw_only=True, eq=False, repr=False)
    """The documents that were tagged, for an output that has offsets but no text."""
    needs_labels: bool = attrs.field(default=True, kw_only=True)
    """False for text that is to be tagged. Any labels that it has are then ignored."""

    def __attrs_post_init__(self) -> None:
        for kind, value, valid in (("scheme", self.scheme, get_args(Scheme)), ("task", self.task, get_args(Task))):
            if value is not None and value not in valid:
                raise VoteensError(f"'{value}' is not a {kind}. {nearest_hint(value, valid)}")


DEFAULT_OPTIONS = ReadOptions()


@attrs.frozen
class Source:
    """One file to read, and the way to say what is wrong with it. Lines count from 1."""

    name: str
    text: str = attrs.field(repr=False)
    """Without a BOM. Every line ends in a line feed alone."""
    options: ReadOptions = DEFAULT_OPTIONS
    _repairs: Repairs = attrs.field(factory=Repairs, repr=False)
    paired: bool = False
    """The file is said to hold both gold and predicted labels."""
    content: bytes = attrs.field(default=b"", kw_only=True, repr=False)
    """The file as it is. If that is not text, `text` is empty."""
    _streamed: Iterator[tuple[int, Any]] | None = attrs.field(default=None, kw_only=True, repr=False, eq=False)

    @property
    def extension(self) -> str:
        """Of the file's name, in small letters and without its dot."""
        return PurePath(self.name).suffix.removeprefix(".").lower()

    @property
    def opening(self) -> str:
        """As much of the text as it should take to recognise a format."""
        return self.text[:_OPENING_CHARACTERS]

    @cached_property
    def sample(self) -> Sequence[Any]:
        """To recognise JSON by: its first record, and the first few with an entity or a label. Otherwise empty."""
        found: list[Any] = []
        with suppress(VoteensError):
            for _, record in json_records(self.name, self.text):
                if not found or _is_telling(record):
                    found.append(record)
                if len(found) == _SAMPLE_RECORDS or not isinstance(record, list | dict | None):
                    break
        return found

    def records(self) -> Iterator[tuple[int, Any]]:
        """Each JSON value with its line, whether the file has one to a line or an array of them."""
        return self._streamed or json_records(self.name, self.text)

    def beside(self, suffix: str) -> InputFile:
        """The file of the same name with a suffix such as `.txt`. It counts as an input, which no output destroys."""
        return read_file(Path(self.name).with_suffix(suffix))

    def error(self, line: int, message: str) -> VoteensError:
        return VoteensError(f"{self.name}:{line}: {message}")

    def repair(self, line: int, fault: str, remedy: str, example: str = "") -> None:
        """Count a fault that was mended. Those with the same `fault` and `remedy` become one warning."""
        if self.options.strict:
            found = f"{fault}: {shown(example)}" if example else fault
            raise self.error(line, f"{found}. Mend it, or turn off --strict (data.strict), and then {remedy}.")
        self._repairs.add(f"{fault}; {remedy}", self.name, line, example)


def _is_telling(record: Any) -> bool:
    if isinstance(record, dict):
        return any(value and isinstance(value, list | dict) for key, value in record.items() if key != "meta")
    return bool(record)


class Format(Protocol):
    """An attrs class with no required fields.

    It may also have `recognise(self, source) -> float`: how sure it is, from 0 to 1, that the file is in this format.
    The surest format reads it. Column files have 0.1, and JSON with tokens 0.8. A format without this method reads the
    files that have its name as their extension.

    And it may have `stream(self, lines, source) -> Iterator[Sentence]`, for text that is to be tagged: each sentence
    as soon as it ends, with no need of labels. `source.text` is then empty. Without it, `tag` reads the file whole.
    """

    keeps_nesting: ClassVar[bool]
    """If not, `write` is given the outermost entities alone."""

    def read(self, source: Source) -> Iterable[Sentence]:
        """Each sentence with its `lines`. Core adds the file's name, and checks the spans and the limits."""
        ...

    def write(self, sentences: Iterable[Sentence], scheme: Scheme) -> Iterator[str]:
        """The file, piece by piece as the sentences come. The scheme is `plain` in the `tokens` task.

        Raises VoteensError for a token or a type that would not be read back as it is.
        """
        ...


class DocumentFormat(Protocol):
    """A format that has raw text and character offsets. It is offered and recognised as a `Format` is.

    If it can be written, it also has `write_documents(self, documents) -> Iterator[str]`, which gives the file piece
    by piece, and it may have `cannot_hold`: any of "ids", "scores", "abstentions" and "edge spaces" (at the ends of
    an entity). Core warns of their loss.

    One with `is_binary = True` reads `source.content` and writes bytes. One with `is_folder = True` writes an
    `InputFile` for each file, and may have `choose_files(self, paths) -> Iterable[Path]` to pass over, among the files
    that the user named, those that it reads by way of another.

    A binary file that only wraps another format has `unpack(self, source) -> Source` in place of all these methods.
    """

    def read_documents(self, source: Source) -> Iterable[Document]:
        """Each document with its `line`, and its values as the file has them.

        Core adds the file's name. It checks the kind of every value, the offsets, the limits, and that a mention's
        `text`, if there is one, is at its offsets.
        """
