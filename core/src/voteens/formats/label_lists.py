"""Lists of labels or of documents, as Python callers hold them, to a corpus and back."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any, TypeAlias

import attrs

from voteens.base.arrays import Ints
from voteens.base.errors import VoteensError
from voteens.base.repairs import Repairs
from voteens.corpus.corpus import Corpus
from voteens.corpus.documents import Document
from voteens.corpus.labels import LabelSet, Task
from voteens.corpus.sentences import Sentence
from voteens.corpus.spans import Spans
from voteens.corpus.splitter import LineSplitter
from voteens.corpus.text import NO_WORD
from voteens.formats.tags import with_entities
from voteens.formats.validation import checked_sentences
from voteens.interfaces.source import ReadOptions, Source

LabelLists: TypeAlias = Sequence[Sequence[str]]


def read_values(
    name: str, values: LabelLists | Iterable[Document], task: Task, split: LineSplitter | None = None
) -> Corpus:
    """In messages, a document's number is its line."""
    listed: list[Any] = list(values)
    if not (listed and all(isinstance(each, Document) for each in listed)):
        return read_labels(name, listed, task)
    for number, document in enumerate(listed, start=1):
        for each in document.entities:
            if not 0 <= each.start < each.end <= len(document.text):
                raise VoteensError(
                    f"{name}:{number}: {each} is not inside its text of {len(document.text)} characters."
                )
    numbered = (attrs.evolve(each, file=name, line=number) for number, each in enumerate(listed, start=1))
    return Corpus.from_documents(numbered, split=split)


def read_labels(name: str, sentences: LabelLists, task: Task) -> Corpus:
    """The labels are read as a file's are, so any scheme will do. In messages, a sentence's number is its line."""
    repairs = Repairs()
    source, labelled = Source(name, "", ReadOptions(task=task), repairs), []
    for number, given in enumerate(sentences, start=1):
        if isinstance(given, str) or not all(isinstance(label, str | Integral) for label in given):
            raise source.error(number, "give a list of labels for each sentence, as in [['B-PER', 'O'], ['O']].")
        if labels := [str(label) for label in given]:
            labelled.append((Sentence((NO_WORD,) * len(labels), lines=(number,) * len(labels)), [labels]))
    return Corpus.from_sentences(checked_sentences(source, with_entities(source, labelled), set()), repairs.notices())


def write_labels(entities: Spans, offsets: Ints, task: Task) -> list[list[str]]:
    """BIO labels, or in the `tokens` task the labels themselves."""
    label_set = LabelSet.for_task(entities.types, task)
    labels = [label_set.names[label] for label in label_set.encode(entities, offsets).tolist()]
    return [labels[start:end] for start, end in pairwise(offsets.tolist())]
