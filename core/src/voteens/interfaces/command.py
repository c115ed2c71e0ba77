"""A command adds `voteens NAME`. It prints, and writes the user's files, through the console that it is handed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

from voteens.base.errors import Notice
from voteens.base.files import InputFile
from voteens.corpus.corpus import Corpus
from voteens.corpus.documents import Document
from voteens.corpus.labels import Task
from voteens.interfaces.source import ReadOptions, Source

Through = Callable[[Iterable[Document]], Iterator[Any]]


class Console(Protocol):
    """Results go to standard output and all else to standard error. Users' text cannot control the terminal."""

    def say(self, text: str = "") -> None:
        """Print a line of results."""

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str | int | float]]) -> None:
        """Print results in columns."""

    def tell(self, text: str) -> None:
        """Print a line that is neither a result nor a warning."""

    def warn(self, notice: Notice | str) -> None:
        """Print a warning. This method can be passed as an `on_notice` callback."""

    def progress(self, stage: str, done: int, total: int) -> None:
        """Show how far a stage has got. This method can be passed as an `on_progress` callback."""

    def lines(self, path: Path, encoding: str = "utf-8") -> Iterator[str]:
        """A text file a line at a time, with its line feed and without a BOM. `-` is standard input."""

    def reading(
        self, files: Sequence[Path], reading: ReadOptions
    ) -> AbstractContextManager[Iterator[tuple[str, Source, Iterator[Document]]]]:
        """Each file's format, source and documents. A pipe can be read again until its documents are asked for."""

    def write(self, pieces: Iterable[str | bytes], output: Path | None = None) -> None:
        """Write to standard output, or to a file that appears only once it is whole. An input is first backed up."""

    def write_corpus(
        self, corpus: Corpus | Iterable[Document], output: Path | None, format: str, *, task: Task = "entities"
    ) -> None:
        """Write as `write` does, in a named format. One that cannot be written is refused before any work."""

    def tagging(
        self, model: Any, function: Callable[..., Any], output: Path | None, jobs: int | None, scheduler: str | None
    ) -> AbstractContextManager[Through]:
        """A function from documents to all that `function(model, batch)` gives for them, in order, as `tag` works.

        `model` is from `voteens.load`. Results are built-in values, documents or sentences. They are kept beside
        `output` until the block ends without an error, so write the output inside it.
        """

    def write_table(
        self, files: Sequence[Path | InputFile], reading: ReadOptions, column: str, cells: Through, output: Path | None
    ) -> None:
        """Write the one table in `files` again, with a column that `cells` makes from its rows. See `TableWriter`."""


class Command(Protocol):
    """An attrs class whose docstring is its help. Its fields are its arguments or, if `kw_only`, its options.

    A field's `metadata` may give its `help` and `metavar`. `from_` is typed as `--from`.
    """

    def run(self, console: Console) -> None:
        """Import what is heavy in here. A `VoteensError` is printed, and the command exits 2."""
