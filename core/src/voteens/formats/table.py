"""From rows of cells to sentences: what column files and spreadsheets share."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from voteens.base.errors import VoteensError
from voteens.base.limits import MAX_SENTENCE_TOKENS
from voteens.corpus.sentences import Sentence
from voteens.corpus.spans import OUTSIDE
from voteens.formats.cells import DOCUMENT_MARKER, Row, holds_data
from voteens.formats.column_names import COLUMNS_OPTION
from voteens.formats.comments import without_comment_rows
from voteens.formats.headers import split_header, take_odd_header
from voteens.formats.id_columns import counts_again
from voteens.formats.layout import Layout, find_layout
from voteens.formats.row_widths import fit_rows_to_columns, no_label
from voteens.formats.tags import Labelled, abstaining, with_entities
from voteens.interfaces.source import Source


def read_table(source: Source, rows: list[Row], delimiter: str) -> Iterator[Sentence]:
    """The sentences of a whole file."""
    header, rows = split_header(source, rows)
    rows = without_comment_rows(source, rows, delimiter, header)
    if not (data := [row for row in rows if holds_data(row[1])]):
        return iter(())
    options = source.options
    short_lines = fit_rows_to_columns(source, data, header, delimiter)
    odd_header = [] if header else take_odd_header(source, data)
    table = list(zip(*(cells for _, cells in data), strict=True))
    layout = find_layout(source, data[0][0], header, table, counts_tokens(cells for _, cells in rows), odd_header)
    if not options.needs_labels:
        return (sentence for sentence, _ in group_rows(source, rows, layout))
    if not layout.labels and (header or options.columns):
        raise source.error(
            data[0][0],
            f"no column is named as holding entity labels. Name one with {COLUMNS_OPTION}, as in token,label. "
            "For parts of speech, use --task tokens (data.task).",
        )
    if not layout.labels or not any(labels := table[layout.labels[0]]):
        raise no_label(source, data[0][0], data[0][1][layout.token])
    if layout.sentence is not None and layout.document is None and header:
        _report_scattered_sentences(source, data, layout.sentence)
    labelled = list(group_rows(source, rows, layout))
    # In a file that never writes O, an empty cell is how it says O.
    if options.side == "predicted" and (options.task == "tokens" or OUTSIDE in labels or options.label_names):
        labelled = [(s, layers) if layers[0][-1] else abstaining(source, s, any(layers[0])) for s, layers in labelled]
    for sentence, layers in labelled if short_lines else ():
        for line, token, label in zip(sentence.lines, sentence.tokens, layers[0] if layers else (), strict=False):
            if line in short_lines and not label:
                raise no_label(source, line, token)
    return with_entities(source, labelled)


def counts_tokens(rows: Iterable[Sequence[str]]) -> bool:
    """Whether the first cells count from 1 after every blank line. Alone, 1, 1, 2 could as well number sentences."""
    place = longest = 0
    for cells in rows:
        place = place + 1 if holds_data(cells) else 0
        if place and cells[0] != str(place):
            return False
        longest = max(longest, place)
    return longest > 1


def _report_scattered_sentences(source: Source, data: Sequence[Row], column: int) -> None:
    seen: set[str] = set()
    for name, run in groupby((row for row in data if row[1][column]), key=lambda row: row[1][column]):
        if name in seen:
            fault = "a sentence's number comes back after another's, as in a sheet that was sorted"
            source.repair(next(run)[0], fault, "each run of rows is read as a sentence", name)
        seen.add(name)


def group_rows(source: Source, rows: Iterable[Row], layout: Layout) -> Iterator[Labelled]:
    """Each sentence, as soon as it ends, and its labels. Rows that hold data have every column of the layout."""
    held: list[Row] = []
    starts_document, label = False, next(iter(layout.labels), None)
    names = {at: "" for at in (layout.sentence, layout.document) if at is not None}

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
                starts_document |= at == layout.document and bool(name)
        if layout.counter is not None and held and counts_again(held[-1][1][layout.counter], cells[layout.counter]):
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
