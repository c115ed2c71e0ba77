"""What a format is given to read: one input, and the user's options."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property
from io import BytesIO, StringIO
from pathlib import Path, PurePath
from typing import Any, Literal, get_args

import attrs

from voteens.base.errors import VoteensError, nearest_hint
from voteens.base.files import InputFile, read_file
from voteens.base.json_records import json_records
from voteens.base.limits import MAX_DOCUMENT_CHARACTERS
from voteens.base.repairs import Repairs, shown
from voteens.base.streams import Stream
from voteens.corpus.documents import Document
from voteens.corpus.labels import Scheme, Task

ENTITY_SCHEMES: tuple[Scheme, ...] = tuple(scheme for scheme in get_args(Scheme) if scheme != "plain")
OffsetUnit = Literal["code-points", "utf-16"]
_TYPE_KEYS = ("type", "label", "labels", "tag", "category", "entity", "entitygroup", "entitytype")
_OPENING_CHARACTERS = 50_000
_HEAD_BYTES = 4_096
_SAMPLE_RECORDS = 20
# Text to be tagged may have no list in any record, and is not read to its end in search of one.
_MOST_RECORDS_SAMPLED = 1_000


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
    text_column: str | None = attrs.field(default=None, kw_only=True)
    """In a table or JSON with a text to a row, the column or the key of the text."""
    id_column: str | None = attrs.field(default=None, kw_only=True)
    """The column or the key that holds each row's id."""
    offset_unit: OffsetUnit | None = attrs.field(default=None, kw_only=True)
    """What a file's offsets count, where the file does not show it."""
    whole_files: bool = attrs.field(default=False, kw_only=True)
    """Read a file of raw text as one document, not as one for each line. Pass `Model.reads_whole_files` here."""
    by_annotator: bool = attrs.field(default=False, kw_only=True)
    """Where several people labelled a text, give a document for each of them, and not just one."""

    def __attrs_post_init__(self) -> None:
        choices = ("scheme", self.scheme, Scheme), ("task", self.task, Task), ("unit", self.offset_unit, OffsetUnit)
        for kind, value, valid in choices:
            if value is not None and value not in get_args(valid):
                raise VoteensError(f"'{value}' is not a {kind}. {nearest_hint(value, get_args(valid))}")


DEFAULT_OPTIONS = ReadOptions()


@attrs.frozen
class Source:
    """One file to read, and the way to say what is wrong with it. Lines count from 1.

    Nothing is read until it is asked for. `lines()` and `records()` take constant memory, and `text` takes all.
    """

    name: str
    _text: str | None = attrs.field(default=None, repr=False)
    options: ReadOptions = DEFAULT_OPTIONS
    _repairs: Repairs = attrs.field(factory=Repairs, repr=False)
    paired: bool = False
    """The file is said to hold both gold and predicted labels."""
    _content: bytes | None = attrs.field(default=None, kw_only=True, repr=False)
    is_one_of_many: bool = attrs.field(default=False, kw_only=True)
    """Whether the file was found in a folder or by a glob."""
    _stream: Stream | None = attrs.field(default=None, kw_only=True, repr=False)
    _records: Callable[[], Iterator[tuple[int, Any]]] | None = attrs.field(default=None, kw_only=True, repr=False)

    @property
    def extension(self) -> str:
        """The file's extension, in small letters and without its dot. A final `.gz` does not count."""
        return extension_of(self.name)

    def lines(self) -> Iterator[str]:
        """The text a line at a time. Each line but perhaps the last ends in a line feed."""
        if self._text is None and self._stream:
            return self._stream.lines(self.options.encoding)
        return iter(StringIO(self._text, newline="\n"))

    @cached_property
    def text(self) -> str:
        """The whole text, without a BOM. Every line ends in a line feed alone."""
        return "".join(self.lines()) if self._text is None else self._text

    def lines_as_typed(self) -> Iterator[str]:
        """The lines with the file's own line ends and any BOM, for offsets that must point into the file."""
        return self._stream.lines_as_typed(self.options.encoding) if self._stream else self.lines()

    def text_as_typed(self) -> str:
        """The whole text with the file's own line ends and any BOM."""
        typed = StringIO()
        for line in self.lines_as_typed():
            if typed.tell() + typed.write(line) > MAX_DOCUMENT_CHARACTERS:
                fix = "Split it or, to tag each line alone, say --from lines."
                raise self.error(1, f"this text is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters. {fix}")
        return typed.getvalue()

    def opened(self) -> AbstractContextManager[Any]:
        """`content` as a binary file, which is read only as it is needed. If it is a pipe, it cannot seek."""
        return self._stream.opened() if self._content is None and self._stream else BytesIO(self._content or b"")

    @cached_property
    def content(self) -> bytes:
        """The file's bytes."""
        with self.opened() as file:
            return bytes(file.read())

    @cached_property
    def head(self) -> bytes:
        """The first bytes of `content`, to recognise a binary format by."""
        with self.opened() as file:
            return bytes(file.read(_HEAD_BYTES))

    @cached_property
    def opening(self) -> str:
        """As much of the text as it should take to recognise a format."""
        opening, stream = StringIO(), self._stream
        is_typed = stream and stream.is_typed  # Then a blank line ends it.
        with stream.peeking() if stream else nullcontext():
            for line in self.lines():
                opening.write(line)
                if opening.tell() >= _OPENING_CHARACTERS or (is_typed and not line.strip()):
                    break
        return opening.getvalue()[:_OPENING_CHARACTERS]

    @cached_property
    def sample(self) -> Sequence[Any]:
        """Records to recognise a JSON format by: the first, and a few with an entity or a label. Empty if not JSON."""
        found: list[Any] = []
        with suppress(VoteensError):
            for count, (_, record) in enumerate(self.records()):
                if not found or _may_hold_labels(record):
                    found.append(record)
                has_seen_enough = count == _MOST_RECORDS_SAMPLED and not self.options.needs_labels
                if has_seen_enough or len(found) == _SAMPLE_RECORDS or not isinstance(record, list | dict | None):
                    break
        return found

    def records(self) -> Iterator[tuple[int, Any]]:
        """Each JSON value with its line, whether the file has one to a line or an array of them."""
        return self._records() if self._records else json_records(self.name, self.lines())

    def with_records(self, records: Callable[[], Iterator[tuple[int, Any]]]) -> "Source":
        """The same file with no text, and with what this function yields as its `records()`."""
        return attrs.evolve(self, text="", records=records)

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


def extension_of(file: str | Path | None) -> str:
    return PurePath(str(file).lower().removesuffix(".gz")).suffix.removeprefix(".")


def other_fields(record: Mapping[str, Any], own_keys: Collection[str] = ()) -> dict[str, Any]:
    """The `fields` of a JSON record's document: all but the format's own keys, the id, the text and any entities."""
    return {
        key: value
        for key, value in record.items()
        if key not in own_keys and key not in ("id", "text", "tokens", "entities") and not lists_entities(value)
    }


def lists_entities(value: Any) -> bool:
    """Whether a JSON value is a list of objects that have a type, or of short lists such as `[0, 4, "PER"]`."""
    match value:
        case [dict(first), *_]:
            return any(key.lower().replace("_", "") in _TYPE_KEYS for key in first)
        case [list(first), *_]:
            return 2 <= len(first) <= 5 and any(isinstance(each, str) for each in first)
    return False


def _may_hold_labels(record: Any) -> bool:
    if isinstance(record, dict):
        return any(value and isinstance(value, list | dict) for key, value in record.items() if key != "meta")
    return bool(record)
