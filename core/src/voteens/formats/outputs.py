"""Other taggers' output files: naming them, and reading them over one text."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from voteens.base.errors import MissingTextError, VoteensError
from voteens.base.names import BASELINE_NAMES, NAME_RULE, is_valid_name, names_of_files
from voteens.corpus.alignment import Aligned, Alignment
from voteens.corpus.corpus import Corpus
from voteens.corpus.documents import Document
from voteens.corpus.labels import Task
from voteens.corpus.splitter import LineSplitter
from voteens.formats.alignment import align_outputs, common_text
from voteens.formats.reading import Readable, Reader
from voteens.interfaces.source import ReadOptions
from voteens.plugins.registry import Registry


def split_name(typed: str | os.PathLike[str]) -> tuple[str | None, Path]:
    """`NAME=FILE` or `FILE`. A file that exists is taken as it is typed, whatever its name holds."""
    name, equals, path = str(typed).partition("=")
    if not equals or os.path.lexists(typed) or any(mark in name for mark in "/\\"):
        return None, Path(typed)
    if not is_valid_name(name):
        raise VoteensError(f"{typed}: '{name}' cannot name an output: {NAME_RULE}.")
    return name, Path(path).expanduser()


def name_outputs(typed: Iterable[str | os.PathLike[str]], taken: Sequence[str] = ()) -> dict[str, Path]:
    """Each output under the name that it was given, or else one made from its path."""
    outputs = [split_name(each) for each in typed]
    given = [name for name, _ in outputs if name]
    used = {name.casefold() for name in (*BASELINE_NAMES, *taken)}
    for name in given:
        if name.casefold() in used:
            raise VoteensError(f"'{name}' names a vote or another output. Give each output a name of its own.")
        used.add(name.casefold())
    made = iter(names_of_files([path for name, path in outputs if not name], [*taken, *given]))
    return {name or next(made): path for name, path in outputs}


def read_outputs(
    files: Mapping[str, Readable],
    options: ReadOptions,
    registry: Registry,
    gold: Corpus | None = None,
    split: LineSplitter | None = None,
) -> dict[str, Corpus]:
    """One error lists the faults of all. An output with no text takes that of `options.texts`, the gold or another."""
    outputs: dict[str, Corpus] = {}
    faults: dict[str, VoteensError] = {}

    def read(names: Iterable[str], texts: Sequence[Document]) -> None:
        for name in names:
            try:
                reading = attrs.evolve(options, side="predicted", texts=texts)
                outputs[name] = Reader(reading, registry, name).corpus(files[name], split)
                faults.pop(name, None)
            except VoteensError as error:
                faults[name] = error

    read(files, options.texts)
    if textless := [name for name, error in faults.items() if isinstance(error, MissingTextError)]:
        # Tokens joined by spaces are the last resort: the tagger most likely saw the text as it was typed.
        others = sorted(outputs.values(), key=lambda corpus: -len(corpus.text))
        if sources := sorted([*([gold] if gold else []), *others], key=lambda corpus: corpus.raw is None):
            read(textless, sources[0].documents())
    if faults:
        raise VoteensError("\n".join(map(str, faults.values())))
    return {name: outputs[name] for name in files}


def join_outputs(
    outputs: Mapping[str, Corpus], text: Corpus | None, mode: Alignment, task: Task, split: LineSplitter, pool: Any
) -> tuple[Corpus, dict[str, Aligned], bool]:
    """`text` or else the outputs' own, each output over that, and whether a plugin's `pool` took them for its parts."""
    pooled = pool(list(outputs.values()), text, split) if pool and mode == "characters" else None
    text, found = pooled or (text or common_text(list(outputs.values()), mode, split), ())
    placed = {name: Aligned(x[0], x[1], outputs[name].notices) for name, x in zip(outputs, found, strict=False) if x}
    aligned = align_outputs(text, {name: each for name, each in outputs.items() if name not in placed}, mode, task)
    return text, {name: placed.get(name) or aligned[name] for name in outputs}, bool(pooled)


def read_text(
    given: Readable | None, options: ReadOptions, registry: Registry, split: LineSplitter | None = None
) -> tuple[Corpus | None, ReadOptions]:
    """What was tagged, if that is given, read as `tag` reads it; and the options for outputs that lack it."""
    if given is None:
        return None, options
    reading = ReadOptions(encoding=options.encoding, needs_labels=False)
    documents = [attrs.evolve(each, abstains=False) for each in Reader(reading, registry, "text").documents(given)]
    return Corpus.from_documents(documents, split=split), attrs.evolve(options, texts=documents)


def read_gold(given: Readable, options: ReadOptions, registry: Registry, split: LineSplitter | None = None) -> Corpus:
    return Reader(attrs.evolve(options, side="gold"), registry, "gold").corpus(given, split)


def read_pair(given: Readable, options: ReadOptions, registry: Registry) -> tuple[Corpus, Corpus]:
    """The gold and the predicted labels of a file that has both: in a table, the last two columns unless named."""
    sides = (attrs.evolve(options, side="gold"), attrs.evolve(options, side="predicted"))
    gold, predicted = (Reader(side, registry, paired=True).corpus(given) for side in sides)
    return gold, predicted
