"""Checks of a format of documents. They read what it writes, and so most skip one that can only be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest import SkipTest

import attrs

from voteens.base.errors import VoteensError
from voteens.base.files import InputFile, read_file
from voteens.corpus.documents import Document, Mention
from voteens.formats.document_checks import checked_document
from voteens.interfaces.format import DocumentFormat
from voteens.interfaces.source import Source
from voteens.plugins.registry import Registry
from voteens_testing.common import describes_itself
from voteens_testing.explaining import explained

_DOCUMENTS = (
    Document("🙂 Upper Ghat  Mills\r\nshut.", (Mention("ORG", 2, 19, "", 0.25), Mention("LOC", 2, 12, "", 0.5)), 7),
    Document("", id=8),
    Document("पटना-वासी\u2028Amala\nVarma's ", (Mention("LOC", 0, 3), Mention("PER", 10, 21)), "b"),
    Document("Nobody read this.", id="c", abstains=True),
)


def _source(format: Any, file: InputFile) -> Source:
    return Source(file.name, "" if getattr(format, "is_binary", False) else file.text(), content=file.content)


def _read(format: Any, source: Source) -> list[Document]:
    registry = Registry.discover()
    return [checked_document(source, each, set(), registry) for each in format.read_documents(source)]


@contextmanager
def _written(format: Any) -> Iterator[list[Source]]:
    if not hasattr(format, "write_documents"):
        raise SkipTest("it can only be read")
    try:
        pieces = list(format.write_documents(iter(_DOCUMENTS)))
    except VoteensError as error:
        if isinstance(error.__context__, ImportError):
            raise SkipTest(str(error)) from None
        raise
    if not getattr(format, "is_folder", False):
        content = b"".join(piece.encode() if isinstance(piece, str) else piece for piece in pieces)
        yield [_source(format, InputFile("sample", content))]
        return
    with TemporaryDirectory() as folder:
        for file in pieces:
            Path(folder, file.name).write_bytes(file.content)
        paths = getattr(format, "choose_files", list)(sorted(Path(folder).iterdir()))
        yield [_source(format, read_file(path)) for path in paths]


def _held(format: Any, document: Document) -> dict[str, Any]:
    lost = getattr(format, "cannot_hold", ())
    entities = tuple(attrs.evolve(each, confidence=None) if "scores" in lost else each for each in document.entities)
    abstains = document.abstains and "abstentions" not in lost
    return Document(document.text, entities, None if "ids" in lost else document.id, abstains=abstains).to_dict()


def reads_back_all_that_it_can_hold(format: DocumentFormat) -> None:
    with _written(format) as sources:
        found = [_held(format, document) for source in sources for document in _read(format, source)]
    assert len(found) == len(_DOCUMENTS), f"{len(_DOCUMENTS)} documents were written, and {len(found)} read"
    for written in _DOCUMENTS:
        assert _held(format, written) in found, f"{written} was not read back among {found}"


def recognises_the_documents_that_it_writes(format: DocumentFormat) -> None:
    if not hasattr(format, "recognise"):
        raise SkipTest("it is known by its extension alone")
    with _written(format) as sources:
        sureness = format.recognise(sources[0])
    assert 0 < sureness <= 1, f"recognise must give its own output a number above 0 and at most 1, not {sureness!r}"


def meets_a_strange_file_with_a_message(format: Any) -> None:
    for text in ("?", "[1]", "{", '{"text": 1, "data": 1}', '{"text": "a", "label": 1, "spans": [1], "ents": [[]]}'):
        source = _source(format, InputFile("sample", text.encode()))
        if hasattr(format, "recognise"):
            assert 0 <= format.recognise(source) <= 1, "recognise must give a number from 0 to 1"
        try:
            format.unpack(source) if hasattr(format, "unpack") else _read(format, source)
        except VoteensError as error:
            assert str(error).startswith("sample:"), f"use source.error, which names the place: {error}"  # noqa: PT017


DOCUMENT_FORMAT_CHECKS = explained(
    describes_itself,
    reads_back_all_that_it_can_hold,
    recognises_the_documents_that_it_writes,
    meets_a_strange_file_with_a_message,
    interfaces=(DocumentFormat,),
)
