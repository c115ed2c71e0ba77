"""Which column of a table holds what. The rules are applied here, in this order:

1. The columns are named by `--columns`, or else by a header (`column_names`).
2. The tokens are in the column named so. With no names, they are in the first that is no id (`id_columns`).
3. The labels are chosen from the columns that are left, by name or else by content (`label_columns`).
4. The rest are extra columns. With no names, only those between the tokens and the labels are.
"""

from collections.abc import Sequence
from typing import TypeAlias

import attrs

from voteens.formats import column_names as named
from voteens.formats.column_names import COLUMNS_OPTION, SKIPPED, TOKEN_NAMES, find_name, names_labels, plain_name
from voteens.formats.id_columns import holds_ids, kind_of_ids, leading_ids
from voteens.formats.label_columns import LabelChooser, LabelColumns
from voteens.formats.label_likeness import holds_labels
from voteens.formats.label_parsing import looks_like_label
from voteens.interfaces.source import Source

Columns: TypeAlias = Sequence[Sequence[str]]


@attrs.frozen
class Layout:
    """The position of each kind of column, from 0."""

    token: int
    labels: tuple[int, ...]
    """The columns of labels: none, one, or nested layers with the outermost first."""
    extras: dict[str, int]
    ids: dict[str, int]
    """A new value in the `sentence` or `document` column starts one, as does a fall in the `counter` of tokens."""
    ignores_gaps: bool = False
    """Where a header says that a column names each row's sentence, an empty row does not end one."""


def named_layout(source: Source, line: int, header: Sequence[str], columns: Columns) -> Layout:
    """For a table with a header or `--columns`, whose values start at `line`."""
    options, names = source.options, _names(source, line, header, len(columns))
    if (token := find_name(names, TOKEN_NAMES)) is None:
        raise source.error(line, f"no column is named token. Give {COLUMNS_OPTION} such as token,pos,label.")
    ids: dict[str, int] = {}
    rest: dict[int, Sequence[str]] = {}
    for at, name in enumerate(names):
        plain, values = plain_name(name), columns[at]
        if at == token or name == SKIPPED or not (name or any(values)):
            continue
        if kind := named.grouped_by(name):
            ids.setdefault(kind, at)
        elif plain in named.NUMBER_NAMES and holds_ids(values, by_runs=plain == "id"):
            ids.setdefault(kind := kind_of_ids(values), at)
            if name and kind != "sentence" and not values[0].isdigit():  # Such as 1-1, which a model may have learnt.
                rest[at] = values
        elif name:
            rest[at] = values
    labels = LabelColumns()
    # Without a name for them, labels are looked for only where they are needed and can be known by their look.
    if (options.needs_labels and options.task == "entities") or any(names_labels(names[x], options.task) for x in rest):
        labels = LabelChooser(source, line, names, token, rest, is_pickable=bool(header)).choose()
    extras: dict[str, int] = {}
    for at in (at for at in rest if at not in (*labels.read, labels.other)):
        extras[named.positional_name(at) if names[at] in extras else names[at]] = at
    at = ids.get("sentence", token)
    return Layout(token, labels.read, extras, ids, bool(named.grouped_by(names[at])) and any(columns[at]))


def _names(source: Source, line: int, header: Sequence[str], width: int) -> list[str]:
    """A name for each column, with `token` and `label` for those that the user picked from a header."""
    given, task = source.options.columns, source.options.task
    if not given:
        return list(header)
    picked = [at for name in given if (at := find_name(header, [plain_name(name)])) is not None]
    if len(set(picked)) < len(given):
        if len(given) > width and source.options.needs_labels:
            raise source.error(line, f"{COLUMNS_OPTION} names {len(given)} columns, and this file has {width}.")
        return [*given, *[SKIPPED] * width][:width]
    names = [name if at in picked or named.grouped_by(name) else SKIPPED for at, name in enumerate(header)]
    if find_name(given, TOKEN_NAMES) is None:
        names[picked[0]] = "token"
    is_label = [names_labels(name, task) for name in given]
    says_which = any(plain_name(name) == "label" or named.side_of(name, task) == "predicted" for name in given)
    if len(given) > 1 and not says_which and (is_label[-1] or not any(is_label)):
        names[picked[-1]] = "label"
    return names


def unnamed_layout(source: Source, line: int, odd_header: Sequence[str], columns: Columns, is_numbered: bool) -> Layout:
    """The first column is known to count tokens if `is_numbered`. An `odd_header` may still name the labels."""
    held = [holds_labels(values) for values in columns]
    is_labelled = source.options.needs_labels or any(held[1:]) or any(map(looks_like_label, columns[-1]))
    end = next((at for at in range(1, len(held)) if held[at]), len(held) - is_labelled)
    kinds = leading_ids(columns[:end], is_numbered)
    token, ids = len(kinds), {kind: at for at, kind in enumerate(kinds)}
    if kinds.count("sentence") > 1:
        ids["document"] = kinds.index("sentence")
    if len(held) - token >= 4 and held[token:] == [at % 2 == 1 for at in range(len(held) - token)]:
        raise source.error(
            line,
            "tokens and labels alternate, as if each line were a sentence. Put each token and its label on a line of "
            f"their own, or name the columns with {COLUMNS_OPTION}.",
        )
    rest = {at: columns[at] for at in range(token + 1, len(columns))}
    chooser = LabelChooser(source, line, odd_header or [""] * len(columns), token, rest, is_pickable=bool(odd_header))
    is_first = rest and held[token] and not any(held[token + 1 :]) and not any(map(looks_like_label, columns[-1]))
    if is_first and source.options.task == "entities":
        raise attrs.evolve(chooser, token=token + 1).refusal(f"only column {token + 1} holds labels such as O", token)
    labels = chooser.choose() if is_labelled else LabelColumns()
    # What follows the labels, such as an annotator's name, tends to give them away.
    before = range(token + 1, max(labels.read, default=len(columns)))
    extras = {named.positional_name(at): at for at in before if at not in (*labels.read, labels.other)}
    return Layout(token, labels.read, extras, ids)
