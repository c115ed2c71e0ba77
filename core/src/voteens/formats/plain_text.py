"""Text with no labels: raw, or already cut into tokens."""

import re
from collections.abc import Iterator

import attrs

from voteens.corpus.documents import Document
from voteens.interfaces.source import Source

# A no-break space may be part of a token.
_BETWEEN_SPACES = re.compile(r"[^ \t\n\r\f\v]+")


@attrs.frozen
class RawTextFormat:
    """Raw text. Each line is a document; in a folder or a glob, or for a model of whole documents, each file is one."""

    def recognise(self, source: Source) -> float:
        return 0 if source.options.needs_labels else 0.1

    def read_documents(self, source: Source) -> Iterator[Document]:
        if source.is_one_of_many:
            yield Document(source.text_as_typed(), id=source.name, abstains=True, line=1)
        elif source.options.whole_files:
            yield Document(source.text_as_typed(), abstains=True, line=1, is_line=True)
        else:
            yield from LinesFormat().read_documents(source)


@attrs.frozen
class LinesFormat:
    """Raw text in which each line is always a document."""

    def read_documents(self, source: Source) -> Iterator[Document]:
        for number, line in enumerate(source.lines(), 1):
            yield Document(line.removesuffix("\n"), abstains=True, line=number, is_line=True)


@attrs.frozen
class TokensFormat:
    """A sentence to a line, with spaces between its tokens."""

    def read_documents(self, source: Source) -> Iterator[Document]:
        for number, line in enumerate(source.lines(), 1):
            tokens = [token.span() for token in _BETWEEN_SPACES.finditer(line)]
            yield Document(line.removesuffix("\n"), abstains=True, sentences=[tokens], line=number, is_line=True)
