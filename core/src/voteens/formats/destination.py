"""The one way out: documents in any format, to a file or a folder. The commands' subclass can also print them."""

import shutil
import sys
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, Self

import attrs

from voteens.base.errors import Notice, VoteensError, give_notices
from voteens.base.files import InputFile, encoded, write_output
from voteens.base.permissions import open_up
from voteens.base.repairs import Repairs
from voteens.corpus.corpus import Corpus
from voteens.corpus.documents import Document
from voteens.corpus.labels import Scheme, Task
from voteens.corpus.sentences import Sentence
from voteens.formats.flattening import as_sentences
from voteens.interfaces.format import Binary, DocumentWriter, Folder, Format, Lossy
from voteens.plugins.registry import Registry

_HAS: dict[str, Callable[[Any], object]] = {
    "ids": lambda item: item.id is not None,
    "fields": lambda item: item.fields,
    "scores": lambda item: any(each.confidence is not None for each in item.entities),
    "edge spaces": lambda item: any(item.text[at].isspace() for e in item.entities for at in (e.start, e.end - 1)),
}


@attrs.frozen
class Destination:
    format: str
    output: Path | None
    task: Task
    scheme: Scheme
    _writer: Any
    _lost: Repairs = attrs.field(factory=Repairs, init=False)
    _gaps: Repairs = attrs.field(factory=Repairs, init=False)

    @classmethod
    def open(
        cls, format: str, output: Path | None, registry: Registry, *, task: Task = "entities", scheme: Scheme = "bio"
    ) -> Self:
        """Refuses, before any work, a format or a place that cannot be written."""
        writer = registry.find("format", format := format.lower()).value()
        if not isinstance(writer, Format | DocumentWriter):
            installed = registry.of_kind("format").items()
            names = [name for name, plugin in installed if isinstance(plugin.value(), Format | DocumentWriter)]
            raise VoteensError(f"the {format} format can be read, but not written. Choose from: {', '.join(names)}.")
        opened = cls(format, output, task, scheme, writer)
        if opened._is_folder:
            if output is None or (output.exists() and (not output.is_dir() or any(output.iterdir()))):
                raise VoteensError(f"the {format} format is a folder. Name a new or an empty one with --output.")
        elif isinstance(writer, Binary) and writer.is_binary and output is None and sys.stdout.isatty():
            raise VoteensError(f"the {format} format is not text. Name a file with --output.")
        return opened

    @property
    def takes_documents(self) -> bool:
        return isinstance(self._writer, DocumentWriter)

    @property
    def _is_folder(self) -> bool:
        return isinstance(self._writer, Folder) and self._writer.is_folder

    def write(self, items: Corpus | Iterable[Document | Sentence]) -> None:
        """Write them as they come, then warn of what the format could not hold, and fail if the job is incomplete."""
        pieces: Iterable[Any] = self.pieces(items)
        if isinstance(items, Corpus | list):
            pieces = list(pieces)  # A token that the format cannot hold then leaves no half of a corpus behind.
        self.write_pieces(pieces)

    def write_pieces(self, pieces: Iterable[Any]) -> None:
        if self.output and self._is_folder:
            _write_folder(self.output, pieces)
        else:
            self._write_stream(pieces)
        self._warn(self._lost.notices())
        if gaps := self._gaps.notices():
            raise VoteensError("\n".join([*map(str, gaps), "The output is incomplete. All the rest is written."]))

    def noted(self, answer: Document | Sentence, outside: Collection[str] = ()) -> Document | Sentence:
        """What a model gave. The job is incomplete where it has no answer, or a member that is not `outside` failed."""
        if answer.abstains or any(name not in outside for name in answer.unanswered_by):
            result = "so there is none" if answer.abstains else "so the other members decided it alone"
            _note(self._gaps, f"{', '.join(answer.unanswered_by)} gave no answer for a text, {result}", answer)
        return answer

    def pieces(self, items: Corpus | Iterable[Document | Sentence]) -> Iterator[Any]:
        """What the format makes of them: text, bytes, or the files of a folder."""
        if isinstance(items, Corpus):
            items = items.documents() if items.raw else items.sentences()
        if isinstance(self._writer, DocumentWriter):
            return self._writer.write_documents(self._counting_losses(map(_as_document, items)))
        sentences: Iterable[Sentence] = as_sentences(self._counting_losses(items), self._lost)
        if self.task == "entities" and not self._writer.keeps_nesting:
            sentences = map(self._flat, sentences)
        pieces: Iterator[str] = self._writer.write(sentences, "plain" if self.task == "tokens" else self.scheme)
        return pieces

    def _counting_losses(self, items: Iterable[Any]) -> Iterator[Any]:
        usual = () if self.takes_documents else ("ids", "fields", "abstentions")
        kinds = self._writer.cannot_hold if isinstance(self._writer, Lossy) else usual
        cannot = f"the {self.format} format cannot"
        for item in items:
            if item.abstains and "abstentions" in kinds:
                _note(self._gaps, f"{cannot} say that a text has no labels, as jsonl can; it is left out", item)
                continue
            for kind in (kind for kind in kinds if kind in _HAS and _HAS[kind](item)):
                _note(self._lost, f"{cannot} hold {kind}, so a document's are lost; spans keeps them", item)
            yield item

    def _flat(self, sentence: Sentence) -> Sentence:
        """With its outermost entities alone."""

        def lose(message: str, token: int) -> None:
            line = next(chain(sentence.lines[token:], [0]))
            self._lost.add(message, sentence.file or "the output", line, "")

        kept, reach, last_type = [], 0, ""
        for entity in sorted(sentence.entities, key=lambda entity: (entity.token_start, -entity.token_end)):
            if entity.token_start < reach:
                fault = f"the {self.format} format cannot hold nested entities, as jsonl and ssf can"
                lose(f"{fault}; only the outermost are written", entity.token_start)
                continue
            if self.scheme == "io" and (entity.token_start, entity.type) == (reach, last_type):
                lose("the io scheme cannot part neighbours of one type, as any other can; they are joined", reach)
            kept.append(entity)
            reach, last_type = entity.token_end, entity.type
        return sentence if tuple(kept) == sentence.entities else attrs.evolve(sentence, entities=tuple(kept))

    def _warn(self, notices: Iterable[Notice]) -> None:
        give_notices(notices, None)

    def _write_stream(self, pieces: Iterable[str | bytes]) -> None:
        assert self.output is not None, "only commands print"
        write_output(self.output, encoded(pieces, self.output))


def _note(tally: Repairs, message: str, item: Document | Sentence) -> None:
    line = item.line if isinstance(item, Document) else next(iter(item.lines), 0)
    tally.add(message, item.file or "the output", line, "")


def _as_document(item: Document | Sentence) -> Document:
    """One that was read as tokens keeps them, as its `sentences`."""
    document = item if isinstance(item, Document) else Document.of_sentence(item)
    return attrs.evolve(document, sentences=document.given_sentences()) if document.tokenized else document


def _write_folder(path: Path, files: Iterable[InputFile]) -> None:
    """It appears only once it is whole."""
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        partial.mkdir(0o700)
        for file in files:
            (made := partial / Path(file.name).name).touch(0o600)
            made.write_bytes(file.content)
        for each in partial.iterdir():  # Only now, since making them may have read more files.
            open_up(each)
        open_up(partial, target)
        partial.replace(target)
    except OSError as error:
        raise VoteensError(f"{path}: cannot write it: {error.strerror}.") from None
    finally:
        shutil.rmtree(partial, ignore_errors=True)
