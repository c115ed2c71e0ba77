"""Lists of labels, as Python callers hold them, to a corpus and back."""

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

from voteens.arrays import Ints
from voteens.corpus import Corpus
from voteens.errors import VoteensError
from voteens.files import InputFile
from voteens.labels import LabelSet, Task
from voteens.reading import ReadOptions, read_corpus
from voteens.registry import Registry
from voteens.spans import Spans

LabelLists: TypeAlias = Sequence[Sequence[str]]


def read_labels(name: str, sentences: LabelLists, task: Task, registry: Registry) -> Corpus:
    """The labels are read as a file's are, so any scheme will do. In messages, a sentence's number is its line."""
    if any(isinstance(labels, str) for labels in sentences):
        raise VoteensError(f"{name}: give a list of labels for each sentence, as in [['B-PER', 'O'], ['O']].")
    lines = (json.dumps({"tokens": ["_"] * len(labels), "labels": list(labels)}, default=int) for labels in sentences)
    return read_corpus(InputFile(name, "\n".join(lines).encode()), ReadOptions(format="jsonl", task=task), registry)


def write_labels(entities: Spans, offsets: Ints, task: Task) -> list[list[str]]:
    """BIO labels, or in the `tokens` task the labels themselves."""
    label_set = LabelSet.for_task(entities.types, task)
    labels = [label_set.names[label] for label in label_set.encode(entities, offsets).tolist()]
    return [labels[start:end] for start, end in pairwise(offsets.tolist())]
