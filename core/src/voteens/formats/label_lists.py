"""Lists of labels, as Python callers hold them, to sentences and back."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any, TypeAlias

from voteens.base.arrays import Ints
from voteens.corpus.labels import LabelSet, Task
from voteens.corpus.sentences import Sentence
from voteens.corpus.spans import Spans
from voteens.corpus.text import NO_WORD
from voteens.formats.tags import with_entities
from voteens.interfaces.source import Source

LabelLists: TypeAlias = Sequence[Sequence[str]]


def sentences_of_labels(source: Source, numbered: Iterable[tuple[int, Any]]) -> Iterator[Sentence]:
    """The labels are read as a file's are, so any scheme will do. Each list comes with its number."""
    labelled = []
    for number, given in numbered:
        if not all(isinstance(label, str | Integral) for label in given):
            raise source.error(number, "give a list of labels for each sentence, as in [['B-PER', 'O'], ['O']].")
        if labels := [str(label) for label in given]:
            labelled.append(
                (Sentence((NO_WORD,) * len(labels), file=source.name, lines=(number,) * len(labels)), [labels])
            )
    return with_entities(source, labelled)


def write_labels(entities: Spans, offsets: Ints, task: Task) -> list[list[str]]:
    """BIO labels, or in the `tokens` task the labels themselves."""
    label_set = LabelSet.for_task(entities.types, task)
    labels = [label_set.names[label] for label in label_set.encode(entities, offsets).tolist()]
    return [labels[start:end] for start, end in pairwise(offsets.tolist())]
