"""CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

import attrs

from voteens.base.repairs import shown
from voteens.corpus.corpus import Sentence
from voteens.corpus.labels import Scheme
from voteens.formats.cells import DOCUMENT_MARKER, NO_VALUE, rows_of
from voteens.formats.layout import COLUMNS_OPTION, Layout, find_layout
from voteens.formats.lines import split_line, without_comments
from voteens.formats.table import Row, group_rows
from voteens.formats.tags import looks_like_label, with_entities, with_token_labels
from voteens.interfaces.format import Source

FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
WORD_ID = re.compile(r"[0-9]+([-.][0-9]+)?")

_FORM, _UPOS, _MISC = (FIELDS.index(name) for name in ("form", "upos", "misc"))
_ENTITY_LABEL = re.compile(r"(?:^|\|)(?:NER|NE|ner|name)=([^|]*)")
_ESCAPED_BAR = r"\p"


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
        rows = ((line, _without_entity_label(cells)) for line, cells in _rows(source, lines))
        return (sentence for sentence, _ in group_rows(source, rows, layout))

    def read(self, source: Source) -> Iterator[Sentence]:
        rows = list(_rows(source, source.text.split("\n")))
        words = [(line, cells) for line, cells in rows if len(cells) == len(FIELDS)]
        if not words:
            return iter(())
        options = source.options
        if not options.needs_labels:
            return self.stream(source.text.split("\n"), source)
        if options.columns:
            layout = find_layout(source, words[0][0], FIELDS, list(zip(*(cells for _, cells in words), strict=True)))
        elif options.task == "entities" and _move_entity_labels([cells for _, cells in words]):
            layout = _layout(len(FIELDS), words)
        else:
            layout = _layout(_UPOS, words)
        if layout.label is None or all(cells[layout.label] == NO_VALUE for _, cells in words):
            raise source.error(
                words[0][0], f"no word has a label. Pick its field with {COLUMNS_OPTION}, as in form,xpos."
            )
        labelled = list(group_rows(source, rows, layout))
        if any(looks_like_label(cells[layout.label]) for _, cells in words) and layout.label != _UPOS:
            return with_entities(source, labelled)
        return (with_token_labels(source, sentence, labels) for sentence, labels in labelled)

    def write(self, sentences: Iterable[Sentence], scheme: Scheme) -> Iterator[str]:
        for sentence in sentences:
            lines = ["# newdoc"] if sentence.starts_document else []
            for number, (*cells, label) in enumerate(rows_of(sentence, FIELDS[2:], scheme, "conllu"), 1):
                cells.insert(0, str(number))
                if scheme == "plain":
                    cells[_UPOS] = label
                else:
                    others = "" if cells[_MISC] == NO_VALUE else f"{cells[_MISC]}|"
                    cells[_MISC] = f"{others}NER={label.replace('|', _ESCAPED_BAR)}"
                lines.append("\t".join(cells))
            yield "\n".join(lines) + "\n\n"


def looks_like_conllu(lines: Sequence[str]) -> bool:
    """By the first few lines, of which none is blank or a comment."""
    rows = [line.rstrip().split("\t") for line in lines[:3]]
    return bool(rows) and len(rows[0]) == len(FIELDS) and all(WORD_ID.fullmatch(cells[0]) for cells in rows)


def _layout(label: int | None, words: Sequence[Row] | None) -> Layout:
    used = (at for at in range(_FORM + 1, len(FIELDS)) if not words or any(cells[at] != NO_VALUE for _, cells in words))
    return Layout(_FORM, label, {FIELDS[at]: at for at in used if at != label}, counter=0)


def _rows(source: Source, lines: Iterable[str]) -> Iterator[Row]:
    """The words. Ranges such as 1-2 and empty nodes such as 1.1 are not words."""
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
        elif cells[0].isdigit():
            yield number, cells[: len(FIELDS)]


def _without_entity_label(cells: list[str]) -> list[str]:
    if len(cells) > _MISC:
        cells[_MISC] = _ENTITY_LABEL.sub("", cells[_MISC]).lstrip("|") or NO_VALUE
    return cells


def _move_entity_labels(words: list[list[str]]) -> bool:
    """If MISC holds entity labels, move them to an eleventh cell."""
    found = [_ENTITY_LABEL.search(cells[_MISC]) for cells in words]
    if not any(label and looks_like_label(label[1]) for label in found):
        return False
    for cells, label in zip(words, found, strict=True):
        _without_entity_label(cells)
        cells.append(label[1].replace(_ESCAPED_BAR, "|") if label else "O")
    return True
