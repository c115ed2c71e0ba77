"""CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

import attrs

from voteens.base.repairs import shown
from voteens.corpus.labels import Scheme
from voteens.corpus.sentences import Sentence
from voteens.formats.cells import DOCUMENT_MARKER, NO_VALUE, Row, rows_of
from voteens.formats.column_names import COLUMNS_OPTION
from voteens.formats.conllu_entities import ESCAPED_BAR, move_entity_labels, without_entity_label
from voteens.formats.label_likeness import holds_labels
from voteens.formats.label_parsing import looks_like_label
from voteens.formats.layout import Layout, find_layout
from voteens.formats.lines import split_line, without_comments
from voteens.formats.table import group_rows
from voteens.formats.tags import with_entities, with_token_labels
from voteens.interfaces.source import Source

FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
WORD_ID = re.compile(r"[0-9]+([-.][0-9]+)?")

_FORM, _UPOS, _MISC = (FIELDS.index(name) for name in ("form", "upos", "misc"))


@attrs.frozen
class Conllu:
    """Universal Dependencies: the label is UPOS, or an entity label that MISC gives as NER=."""

    keeps_nesting: ClassVar[bool] = False

    def recognise(self, source: Source) -> float:
        return 0.4 if source.extension == "conllu" or looks_like_conllu(without_comments(source.opening)) else 0

    def stream(self, lines: Iterable[str], source: Source) -> Iterator[Sentence]:
        options = source.options
        layout = _layout(_UPOS if options.task == "tokens" else None, None)
        if options.columns:
            layout = find_layout(source, 1, FIELDS, [("1", "2"), *[(NO_VALUE,) * 2] * (len(FIELDS) - 1)])
        rows = map(without_entity_label, filter(_is_no_range, _rows(source, lines)))
        return (sentence for sentence, _ in group_rows(source, rows, layout))

    def read(self, source: Source) -> Iterator[Sentence]:
        options, lines = source.options, source.text.split("\n")
        if not options.needs_labels:
            return self.stream(lines, source)
        numbered = list(_rows(source, lines))
        rows = list(filter(_is_no_range, numbered))
        if not (words := [(line, cells) for line, cells in rows if len(cells) == len(FIELDS)]):
            return iter(())
        first_line, is_entities = words[0][0], options.task == "entities"
        if options.columns:
            layout = find_layout(source, first_line, FIELDS, list(zip(*(cells for _, cells in words), strict=True)))
        else:
            layout = _layout(len(FIELDS) if is_entities and move_entity_labels(source, numbered) else _UPOS, words)
        labels = [cells[at] for at in layout.labels for _, cells in words]
        if set(labels) <= {NO_VALUE}:
            raise source.error(
                first_line, f"no word has a label. Pick its field with {COLUMNS_OPTION}, as in form,xpos."
            )
        labelled, is_upos = list(group_rows(source, rows, layout)), layout.labels == (_UPOS,)
        if layout.labels == (len(FIELDS),) or (holds_labels(labels) if is_upos else any(map(looks_like_label, labels))):
            return with_entities(source, labelled)
        if is_entities and not options.columns:
            fault = "no word has an entity label, such as NER=B-PER in MISC, and the task is not tokens (--task)"
            source.repair(first_line, fault, "each word is read as an entity whose type is its part of speech")
        return (with_token_labels(source, sentence, layers[0]) for sentence, layers in labelled)

    def write(self, sentences: Iterable[Sentence], scheme: Scheme) -> Iterator[str]:
        for sentence in sentences:
            lines = ["# newdoc"] if sentence.starts_document else []
            for number, (*cells, label) in enumerate(rows_of(sentence, FIELDS[2:], scheme, "conllu"), 1):
                cells.insert(0, str(number))
                if scheme == "plain":
                    cells[_UPOS] = label
                else:
                    others = "" if cells[_MISC] == NO_VALUE else f"{cells[_MISC]}|"
                    cells[_MISC] = f"{others}NER={label.replace('|', ESCAPED_BAR)}"
                lines.append("\t".join(cells))
            yield "\n".join(lines) + "\n\n"


def looks_like_conllu(lines: Sequence[str]) -> bool:
    """By the first few lines, of which none is blank or a comment."""
    rows = [line.rstrip().split("\t") for line in lines[:3]]
    return bool(rows) and len(rows[0]) == len(FIELDS) and all(WORD_ID.fullmatch(cells[0]) for cells in rows)


def _layout(label: int | None, words: Sequence[Row] | None) -> Layout:
    used = (at for at in range(_FORM + 1, len(FIELDS)) if not words or any(cells[at] != NO_VALUE for _, cells in words))
    return Layout(_FORM, () if label is None else (label,), {FIELDS[at]: at for at in used if at != label}, counter=0)


def _rows(source: Source, lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        cells = split_line(line.removeprefix("\ufeff").rstrip("\r\n"), "\t")
        if cells and cells[0].startswith("#"):
            if cells[0].lstrip("# ").startswith("newdoc"):
                yield number, [DOCUMENT_MARKER]
        elif not cells:
            yield number, []
        elif len(cells) < len(FIELDS) or any(cells[len(FIELDS) :]) or not WORD_ID.fullmatch(cells[0]):
            raise source.error(
                number,
                f"{shown(line)} is not CoNLL-U, which has a word's number and nine more fields, with tabs between. "
                "For other columns, use --format conll (data.format).",
            )
        else:
            yield number, cells[: len(FIELDS)]


def _is_no_range(row: Row) -> bool:
    """Ranges such as 1-2 and empty nodes such as 1.1 are not words."""
    return len(row[1]) < len(FIELDS) or row[1][0].isdigit()
