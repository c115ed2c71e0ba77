"""CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import ClassVar

import attrs

from voteens import Scheme, Sentence, Source, Table
from voteens_conllu.entities import ESCAPED_BAR, NO_VALUE, Row, are_labels, move_entity_labels, without_entity_label

FIELDS: tuple[str, ...] = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")

_WORD_ID = re.compile(r"[0-9]+([-.][0-9]+)?")
_FORM, _UPOS, _MISC = (FIELDS.index(name) for name in ("form", "upos", "misc"))


@attrs.frozen
class Conllu:
    """Universal Dependencies: the label is UPOS, or an entity label that MISC gives as NER=."""

    keeps_nesting: ClassVar[bool] = False

    def recognise(self, source: Source) -> float:
        lines = [line for line in source.opening.split("\n") if line.strip() and not line.startswith("#")]
        rows = [line.rstrip().split("\t") for line in lines[:3]]
        has_fields = rows and len(rows[0]) == len(FIELDS) and all(_WORD_ID.fullmatch(cells[0]) for cells in rows)
        return 0.4 if source.extension == "conllu" or has_fields else 0

    def read(self, source: Source) -> Iterator[Sentence]:
        options = source.options
        if not options.needs_labels:
            # The fields are known, so there is no opening to wait for.
            return _sentences(attrs.evolve(source, text=""), FIELDS, map(without_entity_label, _rows(source)))
        rows = list(_rows(source))
        if not (words := [(line, cells) for line, cells in rows if cells and cells[0].isdigit()]):
            return iter(())
        line, names = words[0][0], FIELDS
        if options.columns:
            label = _picked_label(options.columns)
        else:
            label = len(FIELDS) if options.task == "entities" and move_entity_labels(source, rows) else _UPOS
            # Only the fields that hold something are extra columns.
            used = {_FORM} | {at for _, cells in words for at in range(1, len(FIELDS)) if cells[at] != NO_VALUE}
            picked = [*sorted(used - {label}), label]
            names = ("_", *(FIELDS[at] for at in picked[:-1]), "label")
        labels = [cells[label] for _, cells in words]
        if set(labels) <= {NO_VALUE}:
            raise source.error(line, "no word has a label. Pick its field with --columns (data.columns): form,xpos.")
        if label < len(FIELDS) and not (are_labels(labels) if label == _UPOS else any(are_labels([x]) for x in labels)):
            if options.task == "entities" and not options.columns:
                fault = "no word has an entity label, such as NER=B-PER in MISC, and the task is not tokens (--task)"
                source.repair(line, fault, "each word is read as an entity whose type is its part of speech")
            options = attrs.evolve(options, scheme="plain")
        if not options.columns:
            rows = [(at, [cells[0], *(cells[x] for x in picked)] if cells[1:] else cells) for at, cells in rows]
            options = attrs.evolve(options, columns=names)
        return _sentences(attrs.evolve(source, options=options), names, rows)

    def write(self, sentences: Iterable[Sentence], scheme: Scheme) -> Iterator[str]:
        for sentence in sentences:
            lines = ["# newdoc"] if sentence.starts_document else []
            for number, (*cells, label) in enumerate(Table.rows_of(sentence, FIELDS[2:], scheme, "conllu"), 1):
                cells.insert(0, str(number))
                if scheme == "plain":
                    cells[_UPOS] = label
                else:
                    others = "" if cells[_MISC] == NO_VALUE else f"{cells[_MISC]}|"
                    cells[_MISC] = f"{others}NER={label.replace('|', ESCAPED_BAR)}"
                lines.append("\t".join(cells))
            yield "\n".join(lines) + "\n\n"


def _picked_label(columns: Sequence[str]) -> int:
    """The field of the labels: the last that is picked by its name, or else the one whose place is named `label`."""
    names = [name.lower() for name in columns][: len(FIELDS)]
    if set(names) <= set(FIELDS):
        return FIELDS.index(names[-1])
    return names.index("label") if "label" in names else len(names) - 1


def _sentences(source: Source, names: Sequence[str], rows: Iterable[Row]) -> Iterator[Sentence]:
    """Ranges such as 1-2 and empty nodes such as 1.1 are not words, and the word 1 always starts a sentence."""

    def words() -> Iterator[Row]:
        for line, cells in rows:
            if cells[:1] == ["1"]:
                yield line, []
            if not cells[1:] or cells[0].isdigit():
                yield line, cells

    header = list(names) if source.options.columns else ["_", *names[1:]]
    return Table(source, chain([(1, header)], words())).sentences()


def _rows(source: Source) -> Iterator[Row]:
    for number, line in enumerate(source.lines(), 1):
        cells = [cell.strip(" ") for cell in line.removeprefix("\ufeff").removesuffix("\n").split("\t")]
        if cells[0].startswith("#"):
            if cells[0].lstrip("# ").startswith("newdoc"):
                yield number, ["-DOCSTART-"]
        elif not "".join(cells).strip(" \xa0\u200b\f\x1a"):
            yield number, []
        elif len(cells) < len(FIELDS) or any(cells[len(FIELDS) :]) or not _WORD_ID.fullmatch(cells[0]):
            raise source.error(
                number,
                f"{line.strip()[:60]!r} is not CoNLL-U, which has a word's number and nine more fields, with tabs "
                "between. For other columns, use --format conll (data.format).",
            )
        else:
            yield number, cells[: len(FIELDS)]
