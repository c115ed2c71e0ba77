"""Where a corpus goes: any format, to a file or a folder. The commands' subclass can also print it."""

import shutil
import sys
import uuid
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import attrs

from voteens.base.errors import Notice, VoteensError, VoteensWarning
from voteens.base.files import InputFile, write_output
from voteens.base.repairs import Repairs
from voteens.corpus.corpus import Corpus
from voteens.corpus.documents import Document
from voteens.corpus.labels import Scheme, Task
from voteens.corpus.sentences import Sentence
from voteens.corpus.splitter import UNTRAINED, load_splitter
from voteens.corpus.tokenizing import split_plainly
from voteens.formats.flattening import flattened
from voteens.formats.reading import documents_of
from voteens.formats.writing import find_writer, losses, write_documents, write_sentences
from voteens.plugins.registry import Registry


@attrs.frozen
class Destination:
    """Each method writes all that it is given, and warns of what the format cannot hold."""

    format: str
    output: Path | None
    registry: Registry
    task: Task
    scheme: Scheme
    _writer: Any

    @classmethod
    def open(
        cls, format: str, output: Path | None, registry: Registry, *, task: Task = "entities", scheme: Scheme = "bio"
    ) -> Self:
        """Refuses, before any work, a format or a place that cannot be written."""
        writer = find_writer(format := format.lower(), registry)
        if getattr(writer, "is_folder", False):
            if output is None or (output.exists() and (not output.is_dir() or any(output.iterdir()))):
                raise VoteensError(f"the {format} format is a folder. Name a new or an empty one with --output.")
        elif getattr(writer, "is_binary", False) and output is None and sys.stdout.isatty():
            raise VoteensError(f"the {format} format is not text. Name a file with --output.")
        return cls(format, output, registry, task, scheme, writer)

    @property
    def takes_documents(self) -> bool:
        return hasattr(self._writer, "write_documents")

    def write(self, corpus: Corpus | Iterable[Document]) -> None:
        if isinstance(corpus, Corpus):
            self.write_corpus(corpus)
        else:
            self.write_documents(corpus)

    def write_documents(self, documents: Iterable[Document]) -> None:
        """As they come, if the format takes documents. For one of tokens they are cut so that no entity is lost."""
        lost = Repairs()
        if not self.takes_documents:
            self.write_corpus(
                Corpus.from_sentences(flattened(documents, load_splitter(UNTRAINED, split_plainly), lost))
            )
        else:
            pieces = write_documents(documents, self.format, self.registry, lost)
            if self.output and getattr(self._writer, "is_folder", False):
                _write_folder(self.output, pieces)
            elif not getattr(self._writer, "is_binary", False):
                self._write_text(pieces)
            elif self.output:
                write_output(self.output, pieces)
            else:
                sys.stdout.buffer.writelines(pieces)
        self._warn(lost.notices())

    def write_corpus(self, corpus: Corpus) -> None:
        if self.takes_documents:
            self.write_documents(documents_of(corpus))
            return
        task, scheme = self.task, self.scheme
        # Whole, so that a token which the format cannot hold leaves no half of a corpus behind.
        text = "".join(write_sentences(corpus.sentences(), self.format, self.registry, task=task, scheme=scheme))
        self._warn(losses(corpus, self.format, self.registry, task=task, scheme=scheme))
        self._write_text([text])

    def write_sentences(self, sentences: Iterable[Sentence]) -> None:
        """As they come. In a format of documents each is its tokens, joined by spaces."""
        if self.takes_documents:
            self.write_documents(each for one in sentences for each in documents_of(Corpus.from_sentences([one])))
        else:
            pieces = write_sentences(sentences, self.format, self.registry, task=self.task, scheme=self.scheme)
            self._write_text(pieces)

    def _warn(self, notices: Iterable[Notice]) -> None:
        for notice in notices:
            warnings.warn(str(notice), VoteensWarning, stacklevel=4)

    def _write_text(self, pieces: Iterable[str]) -> None:
        assert self.output is not None, "only commands print"
        write_output(self.output, (piece.encode() for piece in pieces))


def _write_folder(path: Path, files: Iterable[InputFile]) -> None:
    """It appears only once it is whole."""
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        partial.mkdir()
        for file in files:
            (partial / Path(file.name).name).write_bytes(file.content)
        partial.replace(target)
    except OSError as error:
        raise VoteensError(f"{path}: cannot write it: {error.strerror}.") from None
    finally:
        shutil.rmtree(partial, ignore_errors=True)
