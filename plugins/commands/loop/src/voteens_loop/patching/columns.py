"""New labels in a file that has a label for each token."""

import re
from collections.abc import Callable, Sequence
from itertools import count, takewhile

import numpy as np

from voteens import Corpus, LabelSet, Scheme
from voteens_loop.corpus_file import CorpusFile
from voteens_loop.patching.lines import lines_of

_CELL = re.compile(r'[^\t\r\n ,;|="]+')
_SCHEMES: tuple[Scheme, ...] = ("bio", "iob1", "bioes", "bilou", "io")
_SAMPLE = 2000


def in_columns(text: str, file: CorpusFile) -> str:
    """For one column of labels, in any scheme."""
    lines, old = lines_of(text), file.as_tokens()
    column, labels = changed_labels(file, lambda token: _CELL.findall(lines[old.lines[token] - 1]))
    for token, label in labels.items():
        _set_cell(lines, old.lines[token], column, label)
    return "".join(lines)


def in_layers(text: str, file: CorpusFile) -> str:
    """For several columns of BIO labels. A new entity goes to the first that has room for it."""
    lines, old, new = lines_of(text), file.as_tokens(), file.as_tokens(corrected=True)
    known = set(LabelSet(old.entities.types, "bio").names)
    rows = [_CELL.findall(lines[line - 1]) for line in old.lines.tolist()]
    layers = [*takewhile(lambda at: all(len(row) > -at and row[at] in known for row in rows), count(-1, -1))][::-1]

    def cells(layer: int, start: int, end: int) -> list[str]:
        return [_CELL.findall(lines[line - 1])[layer] for line in old.lines[start:end].tolist()]

    def replace(start: int, present: list[str], wanted: list[str]) -> None:
        layer = [each for each in layers if cells(each, start, start + len(present)) == present][0]  # noqa: RUF015
        for token, label in enumerate(wanted, start):
            _set_cell(lines, old.lines[token], layer, label)

    for kind, start, end in old.entities[~old.entities.found_in(new.entities)]:
        replace(start, _bio(kind, end - start), ["O"] * (end - start))
    for kind, start, end in new.entities[~new.entities.found_in(old.entities)]:
        replace(start, ["O"] * (end - start), _bio(kind, end - start))
    return "".join(lines)


def changed_labels(file: CorpusFile, cells: Callable[[int], Sequence[str]]) -> tuple[int, dict[int, str]]:
    """Which of a token's cells is its label, and the new label of each token that needs one."""
    old, new, options = file.as_tokens(), file.as_tokens(corrected=True), file.options
    sample = [*np.unique([old.entities.starts, old.entities.ends - 1])[:_SAMPLE].tolist(), *range(len(old.text))[:200]]
    rows = [cells(token) for token in sample]
    numbers = {name: str(at) for at, name in enumerate(options.label_names or ())}
    schemes: Sequence[Scheme] = (
        ["plain"] if options.task == "tokens" else [options.scheme] if options.scheme else _SCHEMES
    )
    fits = []
    for scheme in schemes:
        labels = _label_names(old, scheme)
        for spelling in ({}, numbers) if numbers else ({},):
            wanted = [spelling.get(labels[token], labels[token]) for token in sample]
            for column in (*range(-1, -12, -1), *range(12)):
                right = sum(list(row[column:][:1]) == [label] for row, label in zip(rows, wanted, strict=True))
                fits.append((right, scheme, spelling, column))
    _, scheme, spelling, column = max(fits, key=lambda fit: fit[0])
    before, after = _label_names(old, scheme), _label_names(new, scheme)
    tokens = {at for at, pair in enumerate(zip(before, after, strict=True)) if pair[0] != pair[1]}
    # An entity that opens with a slip such as I-PER would otherwise run on from a new one before it.
    tokens |= {start for start in new.entities.starts.tolist() if start - 1 in tokens and after[start - 1] != "O"}
    return column, {at: spelling.get(after[at], after[at]) for at in tokens}


def _label_names(corpus: Corpus, scheme: Scheme) -> list[str]:
    label_set = LabelSet(corpus.entities.types, scheme)
    return [label_set.names[each] for each in label_set.encode(corpus.entities, corpus.text.offsets).tolist()]


def _bio(kind: str, length: int) -> list[str]:
    return [f"B-{kind}", *[f"I-{kind}"] * (length - 1)]


def _set_cell(lines: list[str], number: int, column: int, label: str) -> None:
    line = lines[number - 1]
    start, end = list(_CELL.finditer(line))[column].span()
    lines[number - 1] = line[:start] + label + line[end:]
