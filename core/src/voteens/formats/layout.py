"""Which column of a table holds what. The rules are applied here, in this order:

1. The columns are named by `--columns`, or else by a header (`column_names`).
2. The tokens are in the column named so. With no names, they are in the first that is no id (`id_columns`).
3. The labels are chosen from the columns that are left, by name or else by content (`label_columns`).
4. The rest are extra columns. With no names, only those between the tokens and the labels are.
"""

from collections.abc import Sequence
from typing import Any

import attrs

from voteens.base.errors import VoteensError
from voteens.formats.column_names import (
    COLUMNS_OPTION,
    DOCUMENT_NAME,
    NUMBER_NAMES,
    SENTENCE_NAME,
    SKIPPED,
    TOKEN_NAMES,
    find_name,
    groups_rows,
    names_labels,
    plain_name,
    positional_name,
    side_of,
)
from voteens.formats.id_columns import comes_in_runs, holds_words, leading_ids, numbering
from voteens.formats.label_columns import Candidates, LabelColumns
from voteens.formats.label_likeness import holds_labels
from voteens.formats.label_parsing import looks_like_label
from voteens.interfaces.source import Source

Table = Sequence[Sequence[str]]
"""The values of each column."""


@attrs.frozen
class Layout:
    """The position of each kind of column, from 0."""

    token: int
    labels: tuple[int, ...]
    """None, one, or nested layers with the outermost first."""
    extras: dict[str, int]
    sentence: int | None = None
    """A new value in it starts a sentence."""
    ignores_gaps: bool = False
    """Where a header says that a column names each row's sentence, an empty row does not end one."""
    counter: int | None = None
    """It numbers the tokens, and a sentence starts where it falls."""
    document: int | None = None


def find_layout(
    source: Source,
    line: int,
    header: Sequence[str] | None,
    table: Table,
    is_numbered: bool = False,
    odd_header: Sequence[str] = (),
) -> Layout:
    """`table` is from `line` on. Its first column is known to count tokens if `is_numbered`.

    An `odd_header` names no tokens, but may still name the labels.
    """
    if names := _names(source, line, header, len(table)):
        return _named_layout(source, line, names, table, is_pickable=bool(header))
    return _unnamed_layout(source, line, table, is_numbered, odd_header)


def chosen_labels(candidates: Candidates) -> LabelColumns:
    """Text that is to be tagged is not refused for its labels."""
    source = candidates.source
    try:
        labels = candidates.choose()
    except VoteensError:
        if source.options.needs_labels:
            raise
        return LabelColumns()
    if labels.other is None and source.paired:
        raise unpaired(source, candidates.line)
    return labels


def unpaired(source: Source, line: int) -> VoteensError:
    return source.error(
        line,
        "a file that is scored alone needs token, gold and predicted columns. Give the predicted file as well, or "
        "name the columns, as in --columns token,gold,_,predicted.",
    )


def _names(source: Source, line: int, header: Sequence[str] | None, width: int) -> list[str]:
    """A name for each column, with `token` and `label` for those that the user picked from a header."""
    given, task = source.options.columns, source.options.task
    if not given:
        return list(header or ())
    picked = [find_name(header or (), [plain_name(name)]) for name in given]
    if header and None not in picked and len(set(picked)) == len(picked):
        names = [name if at in picked or groups_rows(name) else SKIPPED for at, name in enumerate(header)]
        if find_name(given, TOKEN_NAMES) is None:
            names[picked[0] or 0] = "token"
        is_label = [names_labels(name, task) for name in given]
        says_which = find_name(given, ["label"]) is not None or any(side_of(x, task) == "predicted" for x in given)
        if len(given) > 1 and not says_which and (is_label[-1] or not any(is_label)):
            names[picked[-1] or 0] = "label"
        return names
    if len(given) > width:
        raise source.error(line, f"{COLUMNS_OPTION} names {len(given)} columns, and this file has {width}.")
    return [*given, *[SKIPPED] * (width - len(given))]


def _named_layout(source: Source, line: int, names: Sequence[str], table: Table, *, is_pickable: bool) -> Layout:
    if (token := find_name(names, TOKEN_NAMES)) is None:
        raise source.error(line, f"no column is named token. Give {COLUMNS_OPTION} such as token,pos,label.")
    roles: dict[str, Any] = {}
    rest: dict[int, Sequence[str]] = {}
    for at, name in enumerate(names):
        plain = plain_name(name)
        if at == token or name == SKIPPED:
            continue
        if SENTENCE_NAME.fullmatch(plain):
            roles.setdefault("sentence", at)
            roles["ignores_gaps"] = any(table[at])
        elif DOCUMENT_NAME.fullmatch(plain):
            roles.setdefault("document", at)
        elif plain in NUMBER_NAMES and (role := numbering(table[at])):
            roles.setdefault(role, at)
        elif plain == "id" and comes_in_runs(table[at]):
            roles.setdefault("sentence", at)
        elif name:
            rest[at] = table[at]
    labels = LabelColumns()
    # Without a name for them, labels are looked for only where they are needed and can be known by their look.
    is_sought = source.options.needs_labels and source.options.task == "entities"
    if is_sought or any(names_labels(names[at], source.options.task) for at in rest):
        labels = chosen_labels(Candidates(source, line, names, token, rest, is_pickable))
    extras: dict[str, int] = {}
    for at in (at for at in rest if at not in (*labels.read, labels.other)):
        extras[positional_name(at) if names[at] in extras else names[at]] = at
    return Layout(token, labels.read, extras, **roles)


def _unnamed_layout(source: Source, line: int, table: Table, is_numbered: bool, odd_header: Sequence[str]) -> Layout:
    options = source.options
    is_labelled = options.needs_labels or any(map(holds_labels, table[1:]))
    is_labelled |= len(table) > 1 and any(map(looks_like_label, table[-1]))
    token, roles = leading_ids(table, is_numbered, is_labelled)
    rest = {at: table[at] for at in range(token + 1, len(table))}
    labels = LabelColumns()
    if is_labelled:
        _refuse_other_orders(source, line, table, token)
        names = [name if names_labels(name, options.task) else "" for name in odd_header] or [""] * len(table)
        labels = chosen_labels(Candidates(source, line, names, token, rest))
    # What follows the labels, such as an annotator's name, tends to give them away.
    end = max(labels.read, default=len(table))
    extras = {positional_name(at): at for at in rest if at < end and at not in (*labels.read, labels.other)}
    return Layout(token, labels.read, extras, roles.get("sentence"), False, roles.get("counter"), roles.get("document"))


def _refuse_other_orders(source: Source, line: int, table: Table, token: int) -> None:
    held = [holds_labels(values) for values in table[token:]]
    if len(held) >= 4 and held == [at % 2 == 1 for at in range(len(held))]:
        raise source.error(
            line,
            "tokens and labels alternate, as if each line were a sentence. Put each token and its label on a line of "
            f"their own, or name the columns with {COLUMNS_OPTION}.",
        )
    is_first = len(held) > 1 and held[0] and not any(held[1:]) and not any(map(looks_like_label, table[-1]))
    if is_first and source.options.task == "entities":
        words = next((at for at in range(token + 1, len(table)) if holds_words(table[at])), token + 1)
        candidates = Candidates(source, line, [""] * len(table), words, {})
        raise candidates.refusal(f"only column {token + 1} holds labels such as O or B-PER", token)
