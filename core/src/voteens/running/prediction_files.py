"""A run's predictions on disk: token, gold and predicted columns, with JSONL beside them where entities nest.

Gold data that came with offsets and no tokens gets the `spans` format instead.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import attrs
import numpy as np
from numpy.typing import NDArray

from voteens.base.arrays import Bools, Ints
from voteens.base.errors import VoteensError
from voteens.base.files import read_file
from voteens.base.json_records import json_line
from voteens.corpus.corpus import Corpus
from voteens.corpus.documents import Document, Mention
from voteens.corpus.labels import LabelSet, Task
from voteens.corpus.sentences import Sentence
from voteens.corpus.silence import Silence
from voteens.corpus.spans import OUTSIDE, Spans
from voteens.formats.destination import Destination
from voteens.formats.reading import read_corpus
from voteens.interfaces.results import Run
from voteens.interfaces.source import ReadOptions
from voteens.plugins.registry import Registry

_SPLITS = ("cross_validated", "dev", "test")
_FIELD_BREAKS = str.maketrans("\t\n\r", "   ")


def prediction_files(run: Run, registry: Registry) -> Iterator[tuple[str, bytes]]:
    """Each file's name in the run folder, and its content."""
    for split, gold in run.gold.items():
        abstains = run.abstains.get(split, {})
        if gold.has_offsets_alone:
            yield f"gold-{split}.jsonl", _spans(gold.documents())
            for name, entities in run.predictions[split].items():
                # A system's own scores are no confidences.
                unscored = attrs.evolve(entities, scores=np.zeros(len(entities)))
                output = attrs.evolve(gold, entities=unscored, abstains=abstains.get(name))
                yield f"predictions/{split}/{name}.jsonl", _spans(output.documents())
            continue
        offsets, task = gold.text.offsets, run.results.task
        cells = np.full((len(gold.text), 3), "\n", dtype=object)
        cells[:, 0] = _fields(gold.text.tokens) + "\t" + _label_column(gold.entities, offsets, task) + "\t"
        cells[offsets[1:] - 1, 2] = "\n\n"
        for name, entities in run.predictions[split].items():
            cells[:, 1] = _label_column(entities, offsets, task)
            rows = cells[~abstains[name][gold.text.sentence_ids]] if name in abstains else cells
            yield f"predictions/{split}/{name}.conll", "".join(rows.ravel().tolist()).encode()
            if entities.nests or name in abstains:
                output = attrs.evolve(gold, entities=entities, abstains=abstains.get(name))
                yield f"predictions/{split}/{name}.jsonl", _jsonl(output.sentences(), registry)
        if gold.entities.nests:
            yield f"gold-{split}.jsonl", _jsonl(gold.sentences(), registry)


def combined_file(corpus: Corpus, silence: Silence, task: Task, registry: Registry) -> tuple[str, bytes]:
    """The extension and the content of the result of a vote over text with no gold labels."""
    if corpus.raw:
        return "jsonl", _spans(silence.all_marked(corpus.documents()))
    # Columns would lose ids, fields, abstentions and inner entities.
    if not (corpus.records or corpus.entities.nests) and corpus.abstains is None:
        with suppress(VoteensError):  # A token that columns cannot hold.
            pieces = Destination.open("conll", None, registry, task=task).pieces(corpus)
            return "conll", "".join(pieces).encode()
    return "jsonl", _jsonl(silence.all_marked(corpus.sentences()), registry)


def read_predictions(
    folder: Path, systems: Sequence[str], task: Task, splits: Mapping[str, Corpus]
) -> tuple[dict[str, Corpus], dict[str, dict[str, Spans]], dict[str, dict[str, Bools]]]:
    """The gold corpus of each split, and each system's entities and abstentions. `splits` know how text was cut."""
    gold: dict[str, Corpus] = {}
    predictions: dict[str, dict[str, Spans]] = {}
    abstains: dict[str, dict[str, Bools]] = {}
    for split in _SPLITS:
        for name in systems if (folder / "predictions" / split).is_dir() else ():
            path = folder / "predictions" / split / f"{name}.conll"
            if (records := path.with_suffix(".jsonl")).exists() and (split in splits or not path.exists()):
                if split not in gold:
                    gold[split] = splits.get(split) or Corpus.from_documents(_documents(folder / f"gold-{split}.jsonl"))
                output = (
                    read_corpus(records, ReadOptions(format="jsonl")) if path.exists() else _over(gold[split], records)
                )
                predictions.setdefault(split, {})[name] = output.entities
                if output.abstains is not None:
                    abstains.setdefault(split, {})[name] = output.abstains
                continue
            *rows, tail = (
                [line.split("\t") for line in part.split("\n")] for part in read_file(path).text().split("\n\n")
            )
            if tail != [[""]] or any(len(row) != 3 for sentence in rows for row in sentence):
                raise VoteensError(f"{path}: this is no longer in three columns, as the run wrote it.")
            corpus = Corpus.from_sentences(Sentence(tuple(row[0] for row in sentence)) for sentence in rows)
            wanted, found = ([row[column] for sentence in rows for row in sentence] for column in (1, 2))
            if split not in gold:
                entities = _entities(folder / f"gold-{split}.jsonl", wanted, corpus.text.offsets, task)
                gold[split] = attrs.evolve(corpus, entities=entities)
            predictions.setdefault(split, {})[name] = _entities(
                path.with_suffix(".jsonl"), found, corpus.text.offsets, task
            )
    return gold, predictions, abstains


def _fields(values: Sequence[str]) -> NDArray[np.object_]:
    return np.array([value.translate(_FIELD_BREAKS) for value in values], dtype=object)


def _label_column(entities: Spans, offsets: Ints, task: Task) -> NDArray[np.object_]:
    label_set = LabelSet.for_task(entities.types, task)
    return _fields(label_set.names)[label_set.encode(entities, offsets)]


def _spans(documents: Iterable[Document]) -> bytes:
    return "".join(json_line(document.to_dict()) for document in documents).encode()


def _documents(path: Path) -> list[Document]:
    try:
        records = [json.loads(line) for line in read_file(path).text().split("\n")[:-1]]
        return [
            Document(
                each["text"],
                tuple(Mention(**m) for m in each["entities"] or ()),
                each.get("id"),
                abstains=each["entities"] is None,
                file=str(path),
                line=line,
            )
            for line, each in enumerate(records, start=1)
        ]
    except (LookupError, TypeError, ValueError):
        raise VoteensError(f"{path}: this is no longer as the run wrote it.") from None


def _over(gold: Corpus, path: Path) -> Corpus:
    assert gold.raw is not None, "it was read as documents"
    documents = _documents(path)
    entities = gold.raw.to_tokens(gold.raw.in_characters(each.entities for each in documents), gold.text)
    abstains = np.isin(gold.text.documents, np.flatnonzero([each.abstains for each in documents]))
    return attrs.evolve(gold, entities=entities, abstains=abstains if abstains.any() else None)


def _jsonl(sentences: Iterable[Sentence], registry: Registry) -> bytes:
    return "".join(Destination.open("jsonl", None, registry).pieces(sentences)).encode()


def _entities(nested: Path, labels: Sequence[str], offsets: Ints, task: Task) -> Spans:
    if nested.exists():
        return read_corpus(nested, ReadOptions(format="jsonl")).entities
    types = set(labels) if task == "tokens" else {label[2:] for label in set(labels) - {OUTSIDE}}
    label_set = LabelSet.for_task(sorted(types), task)
    id_of = {name: index for index, name in enumerate(label_set.names)}
    if strange := sorted(set(labels) - set(id_of)):
        raise VoteensError(f"{nested.parent}: a prediction file was edited: '{strange[0]}' is not a BIO label.")
    return label_set.decode(np.array([id_of[label] for label in labels], dtype=np.int64), offsets)
