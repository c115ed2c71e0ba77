"""A format reads and writes a corpus."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Protocol, runtime_checkable

from voteens.corpus.documents import Document
from voteens.corpus.labels import Scheme
from voteens.corpus.sentences import Sentence
from voteens.interfaces.source import Source


@runtime_checkable
class Format(Protocol):
    """A format of tokens: an attrs class with no required fields. It may also be `Recognisable` and `Streamed`."""

    keeps_nesting: ClassVar[bool]
    """Whether the format can hold nested entities. If not, `write` is given the outermost entities alone."""

    def read(self, source: Source) -> Iterable[Sentence | Document]:
        """Each sentence with its `lines`. Core adds the file's name, and checks the spans and the limits."""

    def write(self, sentences: Iterable[Sentence], scheme: Scheme) -> Iterator[str]:
        """The file, piece by piece as the sentences come. The scheme is `plain` in the `tokens` task.

        Raises VoteensError for a token or a type that would not be read back as it is.
        """


@runtime_checkable
class DocumentFormat(Protocol):
    """A format of raw text with character offsets. It is offered as a `Format` is.

    It may also be `Recognisable`, `DocumentWriter`, `TableWriter`, `Lossy`, `Binary`, `Folder` and `FileChooser`.
    """

    def read_documents(self, source: Source) -> Iterable[Document]:
        """Each document with its `line`, and its values as the file has them.

        Core adds the file's name. It checks the kind of every value, the offsets, the limits, and that a mention's
        `text`, if there is one, is at its offsets.
        """


@runtime_checkable
class Recognisable(Protocol):
    """A format that knows its content. Any other reads the files that have its name as their extension."""

    def recognise(self, source: Source) -> float:
        """How sure it is, from 0 to 1. The surest reads it. Columns and raw text have 0.1, and JSON with tokens 0.8."""


@runtime_checkable
class Streamed(Protocol):
    """A format of tokens that reads text to be tagged in a way of its own."""

    def stream(self, lines: Iterable[str], source: Source) -> Iterator[Sentence]:
        """Each sentence as soon as it ends, with no need of labels."""


@runtime_checkable
class DocumentWriter(Protocol):
    """A format of documents that can be written."""

    def write_documents(self, documents: Iterable[Document]) -> Iterator[Any]:
        """The file piece by piece: strings, bytes if it is `Binary`, or an `InputFile` for each file of a `Folder`."""


@runtime_checkable
class TableWriter(Protocol):
    """A `Recognisable` format with a text to a row, which can write a file again with one column changed."""

    extensions: ClassVar[tuple[str, ...]]

    def with_column(
        self, source: Source, column: str, cells: Callable[[Iterable[Document]], Iterator[Any]]
    ) -> Iterator[bytes]:
        """The file, with the column added or replaced, piece by piece. Call `cells` once, and read it to its end.

        It reads ahead in the rows, as documents, and gives each one's cell: a string, a list of entities, or None.
        Where the text itself is replaced, the row's other cells are its `fields`, since they may repeat the text.
        """


@runtime_checkable
class Lossy(Protocol):
    """A format that says what it loses, so that core can warn.

    A format of tokens that does not say loses ids, fields and abstentions. One that cannot hold abstentions is given
    no text that abstains, and the command fails once the rest is written.
    """

    cannot_hold: ClassVar[tuple[str, ...]]
    """Any of "ids", "fields", "scores", "abstentions" and "edge spaces" (at the ends of an entity)."""


@runtime_checkable
class Binary(Protocol):
    """A format that is not text. It recognises `source.head`, and reads `source.content`."""

    is_binary: ClassVar[bool]


@runtime_checkable
class Wrapper(Protocol):
    """A `Binary` format that only wraps another, as Parquet wraps JSON records. It needs no other method."""

    def unpack(self, source: Source) -> Source:
        """What is inside."""


@runtime_checkable
class Folder(Protocol):
    """A format that is written as a folder of files."""

    is_folder: ClassVar[bool]


@runtime_checkable
class FileChooser(Protocol):
    """A format that reads some files by way of others."""

    def choose_files(self, paths: Sequence[Path]) -> Iterable[Path]:
        """Which to read, of all the files that the user named."""
