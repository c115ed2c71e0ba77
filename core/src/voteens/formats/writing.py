"""The one way out for sentences and documents."""

from collections.abc import Iterable, Iterator
from typing import Any

import attrs
import numpy as np

from voteens.base.errors import Notice, VoteensError
from voteens.base.repairs import Repairs
from voteens.corpus.corpus import Corpus
from voteens.corpus.documents import Document
from voteens.corpus.labels import Scheme, Task
from voteens.corpus.sentences import Sentence
from voteens.interfaces.format import Format
from voteens.plugins.registry import Registry


def find_writer(format: str, registry: Registry) -> Any:
    """Refuses a format that can only be read."""
    if not _writes(found := registry.find("format", format).value):
        names = [name for name, plugin in registry.of_kind("format").items() if _writes(plugin.value)]
        raise VoteensError(f"the {format} format can be read, but not written. Choose from: {', '.join(names)}.")
    return found()


def _writes(format: type) -> bool:
    return hasattr(format, "write") or hasattr(format, "write_documents")


def takes_documents(format: str, registry: Registry) -> bool:
    return hasattr(find_writer(format, registry), "write_documents")


def write_documents(documents: Iterable[Document], format: str, registry: Registry, lost: Repairs) -> Iterator[Any]:
    """The pieces of the file, or the files of the folder, as the documents come. `lost` counts what it cannot hold."""
    writer = find_writer(format, registry)

    def counted() -> Iterator[Document]:
        for document in documents:
            has = {
                "ids": document.id is not None,
                "scores": any(each.confidence is not None for each in document.entities),
                "abstentions": document.abstains,
                "edge spaces": any(
                    document.text[at].isspace() for each in document.entities for at in (each.start, each.end - 1)
                ),
            }
            for kind in getattr(writer, "cannot_hold", ()):
                if has[kind]:
                    message = f"the {format} format cannot hold {kind}, so a document's are lost; spans keeps them"
                    lost.add(message, document.file or "the output", document.line, "")
            yield document

    pieces: Iterator[Any] = writer.write_documents(counted())
    return pieces


def write_sentences(
    sentences: Iterable[Sentence], format: str, registry: Registry, *, task: Task = "entities", scheme: Scheme = "bio"
) -> Iterator[str]:
    """The text of a file, a piece as each sentence comes. A format that cannot nest gets the outermost entities."""
    writer: Format = find_writer(format, registry)
    if not writer.keeps_nesting:
        sentences = (_outermost(sentence) for sentence in sentences if sentence.tokens)
    return writer.write(sentences, "plain" if task == "tokens" else scheme)


def losses(corpus: Corpus, format: str, registry: Registry, *, task: Task, scheme: Scheme) -> Iterator[Notice]:
    """Which entities would not survive being written so."""
    if registry.find("format", format).value.keeps_nesting or task == "tokens":
        return
    spans, outer = corpus.entities, corpus.entities.outermost()
    if len(inner := np.flatnonzero(spans.starts[1:] < np.maximum.accumulate(spans.ends)[:-1])):
        yield Notice(
            f"the {format} format cannot hold nested entities; only the outermost are written ({len(inner)} left out, "
            "the first here). Write jsonl or ssf to keep them.",
            corpus.place(spans.starts[inner[0] + 1]),
        )
    if scheme == "io":
        touches = (outer.starts[1:] == outer.ends[:-1]) & (outer.type_ids[1:] == outer.type_ids[:-1])
        if len(joined := np.setdiff1d(outer.starts[1:][touches], corpus.text.offsets)):
            yield Notice(
                f"the io scheme cannot part neighbours of one type; they are joined ({len(joined)} in all, the first "
                "here). Any other scheme keeps them apart.",
                corpus.place(joined[0]),
            )


def _outermost(sentence: Sentence) -> Sentence:
    kept, reach = [], 0
    for entity in sorted(sentence.entities, key=lambda entity: (entity.token_start, -entity.token_end)):
        if entity.token_start >= reach:
            kept.append(entity)
            reach = entity.token_end
    return sentence if tuple(kept) == sentence.entities else attrs.evolve(sentence, entities=tuple(kept))
