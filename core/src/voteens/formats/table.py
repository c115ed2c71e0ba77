"""From rows of cells to sentences and back: the one parser of column files, spreadsheets and the like."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby

import attrs

from voteens.base.errors import VoteensError
from voteens.base.limits import MAX_SENTENCE_TOKENS
from voteens.base.repairs import shown
from voteens.corpus.labels import Scheme
from voteens.corpus.sentences import Sentence
from voteens.corpus.spans import OUTSIDE
from voteens.formats.cells import DOCUMENT_MARKER, Row, holds_data, labels_of
from voteens.formats.column_names import COLUMNS_OPTION
from voteens.formats.grid import Grid, no_label
from voteens.formats.headers import is_odd_header, split_header
from voteens.formats.id_columns import counts_again, counts_tokens
from voteens.formats.layout import Layout, named_layout, unnamed_layout
from voteens.formats.prose import is_table
from voteens.formats.tags import Labelled, abstaining, with_entities
from voteens.interfaces.source import Source

_LOST_IN_A_CELL = re.compile(rf"[\t\n\r\0]|\A |\A\Z| \Z|\A\ufeff?{DOCUMENT_MARKER}\Z")


@attrs.frozen
class Table:
    """A file with a token to a row, for a format that has cut it into cells. It is read as `conll` is."""

    source: Source
    rows: Iterable[tuple[int, list[str]]]
    """Each row's line and cells. One with no cells ends a sentence, and `["-DOCSTART-"]` starts a document."""
    delimiter: str = "\t"
    """What separated the cells."""

    def holds_tokens(self) -> bool:
        """Whether the rows, which need only be the first few, are surely tokens and not raw text."""
        rows = [cells for _, cells in self.rows if holds_data(cells) and not cells[0].startswith("#")]
        if self.delimiter == "\t":  # Doubled tabs do not count.
            rows = [list(filter(None, cells)) for cells in rows]
        words_suffice = self.delimiter == "\t" or (self.delimiter != " " and self.source.extension in ("csv", "tsv"))
        return is_table(rows, self.source.options, words_suffice=words_suffice)

    def sentences(self) -> Iterator[Sentence]:
        """Text to be tagged takes its layout from the opening of the file, and each sentence comes as it ends."""
        source, options, rest = self.source, self.source.options, iter(self.rows)
        header, opening = split_header(source, _opening(source, rest))
        grid, rows = Grid(source, opening, header, self.delimiter), chain(opening, rest)
        # Joined files repeat their header.
        is_repeatable = header and (options.task == "entities" or not options.needs_labels)
        rest = grid.fitted(((at, [] if cells == header else cells) for at, cells in rows) if is_repeatable else rows)
        opening = _opening(source, rest)
        if not (layout := self._layout(grid.header, opening)):
            return iter(())
        labelled = _grouped(source, chain(opening, rest), layout)
        if not options.needs_labels:
            return (sentence for sentence, _ in labelled)
        return with_entities(source, _with_abstentions(source, list(labelled), grid.short_lines))

    def _layout(self, header: Sequence[str], opening: list[Row]) -> Layout | None:
        """Takes a header of unfamiliar names out of `opening`."""
        source, options = self.source, self.source.options
        if not (data := [row for row in opening if holds_data(row[1])]):
            return None
        odd_header: list[str] = []
        if not header and options.task == "entities" and is_odd_header(data[0][1], [cells for _, cells in data[1:]]):
            opening.remove(data[0])
            line, odd_header = data.pop(0)
            source.repair(line, "the first row looks like a header or a title", "it is left out", " ".join(odd_header))
        line, columns = data[0][0], list(zip(*(cells for _, cells in data), strict=True))
        if header or options.columns:
            layout = named_layout(source, line, header, columns)
        else:
            layout = unnamed_layout(source, line, odd_header, columns, counts_tokens(cells for _, cells in opening))
        if options.needs_labels and not layout.labels and (header or options.columns):
            raise source.error(
                line,
                f"no column is named as holding entity labels. Name one with {COLUMNS_OPTION}, as in token,label. "
                "For parts of speech, use --task tokens (data.task).",
            )
        if options.needs_labels and not (layout.labels and any(columns[layout.labels[0]])):
            raise no_label(source, line, columns[layout.token][0])
        if header and "sentence" in layout.ids and "document" not in layout.ids:
            _report_scattered_sentences(source, data, layout.ids["sentence"])
        return layout

    @staticmethod
    def rows_of(sentence: Sentence, columns: Sequence[str], scheme: Scheme, format: str) -> list[tuple[str, ...]]:
        """To write each token: itself, its values in these extra columns or `_`, and its label.

        Raises VoteensError, which names the `format`, for a cell that would not be read back as it is.
        """
        blank = ("",) * len(sentence.tokens)
        extras = ([value or "_" for value in sentence.columns.get(name, blank)] for name in columns)
        rows = list(zip(sentence.tokens, *extras, labels_of(sentence, scheme), strict=True))
        if (cell := next(filter(_LOST_IN_A_CELL.search, chain.from_iterable(rows)), None)) is not None:
            index = next(index for index, row in enumerate(rows) if cell in row)
            place = f"{sentence.file}:{sentence.lines[index]}: " if sentence.file and sentence.lines else ""
            raise VoteensError(f"{place}the {format} format cannot hold {shown(cell)} as it is. Write jsonl instead.")
        return rows


def _opening(source: Source, rows: Iterator[Row]) -> list[Row]:
    """All the rows or, of text to be tagged, as many as have been looked at already, and at least one with a token."""
    if source.options.needs_labels:
        return list(rows)
    size, taken, has_data = source.opening.count("\n"), [], False
    for row in rows:
        taken.append(row)
        if (has_data := has_data or holds_data(row[1])) and len(taken) >= size:
            break
    return taken


def _with_abstentions(source: Source, labelled: list[Labelled], short_lines: set[int]) -> list[Labelled]:
    """A tagger's output may stop early in a sentence. But in a file that never writes O, an empty cell says O."""
    options = source.options
    writes_outside = options.task == "tokens" or options.label_names or any(OUTSIDE in x[0] for _, x in labelled)
    if options.side == "predicted" and writes_outside:
        labelled = [(s, layers) if layers[0][-1] else abstaining(source, s, any(layers[0])) for s, layers in labelled]
    for sentence, layers in labelled if short_lines else ():
        for line, token, label in zip(sentence.lines, sentence.tokens, layers[0] if layers else (), strict=False):
            if line in short_lines and not label:
                raise no_label(source, line, token)
    return labelled


def _report_scattered_sentences(source: Source, data: Sequence[Row], column: int) -> None:
    seen: set[str] = set()
    for name, run in groupby((row for row in data if row[1][column]), key=lambda row: row[1][column]):
        if name in seen:
            fault = "a sentence's number comes back after another's, as in a sheet that was sorted"
            source.repair(next(run)[0], fault, "each run of rows is read as a sentence", name)
        seen.add(name)


def _grouped(source: Source, rows: Iterable[Row], layout: Layout) -> Iterator[Labelled]:
    """Each sentence, as soon as it ends, and its labels. Rows that hold data have every column of the layout."""
    held: list[Row] = []
    starts_document, label = False, next(iter(layout.labels), None)
    names = {at: "" for kind, at in layout.ids.items() if kind in ("sentence", "document")}
    counter = layout.ids.get("counter")

    def ended() -> Iterator[Labelled]:
        nonlocal starts_document
        if held:
            lines, cells = zip(*held, strict=True)
            columns = list(zip(*cells, strict=False))
            extras = {name: columns[at] for name, at in layout.extras.items()}
            sentence = Sentence(columns[layout.token], (), extras, starts_document, file=source.name, lines=lines)
            held.clear()
            starts_document = False
            yield sentence, [columns[at] for at in layout.labels]

    for line, cells in rows:
        if not holds_data(cells):
            if cells or not layout.ignores_gaps:
                yield from ended()
            starts_document |= bool(cells)
            continue
        for at, name in names.items():
            if cells[at] and cells[at] != name:
                yield from ended()
                names[at] = cells[at]
                starts_document |= at == layout.ids.get("document") and bool(name)
        if counter is not None and held and counts_again(held[-1][1][counter], cells[counter]):
            yield from ended()
        if cells[layout.token].lstrip("\ufeff") == DOCUMENT_MARKER:
            yield from ended()
            starts_document = True
        elif "\n" in cells[layout.token] or (label is not None and "\n" in cells[label]):
            raise source.error(line, 'a quoted cell runs on past the end of the line. Write the token " as """".')
        elif cells[layout.token]:
            held.append((line, cells))
            if len(held) > MAX_SENTENCE_TOKENS:
                raise too_long(source, held[0][0])
        elif label is not None and cells[label]:
            source.repair(line, "a label has no token", "the line is left out", cells[label])
        elif not layout.ignores_gaps:  # An empty row but for its number or a note.
            yield from ended()
    yield from ended()


def too_long(source: Source, line: int) -> VoteensError:
    return source.error(
        line,
        f"the sentence that starts here is longer than the limit of {MAX_SENTENCE_TOKENS} tokens. "
        "Mark where each sentence ends: with a blank line in a column file, or a column of sentence numbers.",
    )
