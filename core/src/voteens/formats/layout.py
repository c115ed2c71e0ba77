"""Which column of a table holds what: from the user's names, a header, or the look of the cells."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any

import attrs

from voteens.base.errors import VoteensError
from voteens.formats.tags import looks_like_label
from voteens.interfaces.format import Source

SKIPPED = "_"
COLUMNS_OPTION = "--columns (data.columns in an experiment)"

# Familiar names, as `plain_name` gives them. Where a table has several of a kind, the earliest here is taken.
TOKEN_NAMES = ("token", "tokens", "word", "words", "form", "wordform", "tok", "text", "term")
_ENTITY_NAMES = (
    *("ner", "nertag", "nertags", "nerlabel", "nerlabels", "ne", "netag", "netags", "namedentity", "entity"),
    *("entitytag", "entitytype", "entitylabel", "bio", "biotag", "biotags", "iob", "iobtag", "iob2"),
)
_GENERAL_NAMES = ("label", "labels", "tag", "tags", "class", "target", "annotation")
_SPEECH_NAMES = ("upos", "pos", "postag", "postags", "xpos")
_GOLD_NAMES = ("gold", "goldlabel", "goldtag", "true", "truth", "truelabel", "reference", "actual")
_PREDICTED_NAMES = ("predicted", "prediction", "pred", "predictedlabel", "predictedtag", "guess", "system")
_SENTENCE_NAME = re.compile(r"(sentence|sent|s)(id|idx|index|no|nr|num|number)|sentence|sent")
_DOCUMENT_NAME = re.compile(r"(document|doc)(id|idx|index|no|nr|num|number)?")
_NUMBER_NAMES = ("", "id", "no", "index", "idx", "tokenid", "wordid")
_NUMBER = re.compile(r"(?:sent(?:ence)?\W{0,3})?([0-9]{1,9})", re.IGNORECASE)


@attrs.frozen
class Layout:
    """The position of each kind of column, from 0."""

    token: int
    label: int | None
    extras: dict[str, int]
    sentence: int | None = None
    """A new value in it starts a sentence."""
    ignores_gaps: bool = False
    """Where a header says that a column names each row's sentence, an empty row does not end one."""
    counter: int | None = None
    """It numbers the tokens, and a sentence starts where it falls."""
    document: int | None = None
    other_label: int | None = None
    """In a file with gold and predicted labels, those that are not read."""


def plain_name(name: str) -> str:
    return re.sub(r"[\s_#.:\ufeff-]", "", name).casefold()


def label_names(task: str) -> tuple[str, ...]:
    if task == "tokens":
        return (*_GENERAL_NAMES, *_SPEECH_NAMES, *_GOLD_NAMES, *_PREDICTED_NAMES, *_ENTITY_NAMES)
    return (*_ENTITY_NAMES, *_GENERAL_NAMES, *_GOLD_NAMES, *_PREDICTED_NAMES)


def find_layout(
    source: Source, line: int, header: Sequence[str] | None, table: Sequence[Sequence[str]], is_numbered: bool = False
) -> Layout:
    """`table` holds the values of each column, from `line` on. Its first is known to count tokens if `is_numbered`."""
    names = _names(source, line, header, len(table))
    if not (names or source.options.needs_labels or any(map(looks_like_label, table[-1] if len(table) > 1 else ()))):
        token = int(is_numbered and len(table) > 1)
        return Layout(token, None, {positional_name(at): at for at in range(token + 1, len(table))})
    layout = _named_layout(source, line, names, table) if names else _guessed_layout(source, line, table, is_numbered)
    if layout.other_label is None and source.paired:
        raise unpaired(source, line)
    side = source.options.side
    # Only the look of the cells says that the last column but one is gold, and not a gazetteer's labels.
    is_guess = side is None or (side == "gold" and not names and not source.paired)
    if layout.label is not None and layout.other_label is not None and is_guess and source.options.needs_labels:
        fault = f"two columns hold labels, and {COLUMNS_OPTION} does not say which to read"
        source.repair(line, fault, f"column {layout.label + 1} is read")
    return layout


def unpaired(source: Source, line: int) -> VoteensError:
    return source.error(
        line,
        "a file that is scored alone needs token, gold and predicted columns. Give the predicted file as well, or "
        "name the columns, as in --columns token,gold,_,predicted.",
    )


def positional_name(position: int) -> str:
    return f"column{position + 1}"


def find_name(names: Sequence[str], wanted: Sequence[str]) -> int | None:
    plain = [plain_name(name) for name in names]
    return next((plain.index(name) for name in wanted if name in plain), None)


def _names(source: Source, line: int, header: Sequence[str] | None, width: int) -> list[str]:
    """A name for each column, with `token` and `label` for those that the user picked from a header."""
    given = source.options.columns
    if not given:
        return list(header or ())
    picked = [find_name(header or (), [plain_name(name)]) for name in given]
    if header and None not in picked:
        names = [name if at in picked or _groups_rows(name) else SKIPPED for at, name in enumerate(header)]
        if find_name(given, TOKEN_NAMES) is None:
            names[picked[0] or 0] = "token"
        is_label = [plain_name(name) in label_names(source.options.task) for name in given]
        says_which = find_name(given, ("label", *_PREDICTED_NAMES)) is not None
        if len(given) > 1 and not says_which and (is_label[-1] or not any(is_label)):
            names[picked[-1] or 0] = "label"
        return names
    if len(given) > width:
        raise source.error(line, f"{COLUMNS_OPTION} names {len(given)} columns, and this file has {width}.")
    return [*given, *[SKIPPED] * (width - len(given))]


def _groups_rows(name: str) -> bool:
    return any(pattern.fullmatch(plain_name(name)) for pattern in (_SENTENCE_NAME, _DOCUMENT_NAME))


def _named_layout(source: Source, line: int, names: Sequence[str], table: Sequence[Sequence[str]]) -> Layout:
    options = source.options
    token = find_name(names, TOKEN_NAMES)
    label = find_name(names, ("label",) * bool(options.columns) + label_names(options.task))
    if token is None:
        raise source.error(line, f"no column is named token. Give {COLUMNS_OPTION} such as token,pos,label.")
    other = find_name(names, _PREDICTED_NAMES)
    if other == label:
        other = None
    elif other is not None and options.side != "gold":
        label, other = other, label
    if label is not None and not options.columns and options.task == "entities":
        twins = [at for at, name in enumerate(names) if plain_name(name) == plain_name(names[label])]
        if len(twins) > 1:
            raise source.error(
                line, f"two columns are named '{names[label]}'. Say which to read with {COLUMNS_OPTION}."
            )
    roles: dict[str, Any] = {}
    extras: dict[str, int] = {}
    for at, name in enumerate(names):
        plain = plain_name(name)
        if at in (token, label, other) or name == SKIPPED:
            continue
        if _SENTENCE_NAME.fullmatch(plain):
            roles.setdefault("sentence", at)
            roles["ignores_gaps"] = any(table[at])
        elif _DOCUMENT_NAME.fullmatch(plain):
            roles.setdefault("document", at)
        elif plain in _NUMBER_NAMES and (role := _numbering(table[at])):
            roles.setdefault(role, at)
        elif plain == "id" and _comes_in_runs(table[at]):
            roles.setdefault("sentence", at)
        elif name:
            extras[positional_name(at) if name in extras else name] = at
    return Layout(token, label, extras, other_label=other, **roles)


def _guessed_layout(source: Source, line: int, table: Sequence[Sequence[str]], is_numbered: bool) -> Layout:
    roles: dict[str, Any] = {}
    token, label = 0, len(table) - 1
    while label - token > 1 and not _holds_labels(table[token + 1]):
        role = _numbering(table[token]) or ("sentence" if _names_sentences(table[token], table[token + 1]) else None)
        role = "counter" if is_numbered and token == 0 else role
        if role is None or role in roles:
            break
        roles[role] = token
        token += 1
    if label == token:
        return Layout(token, None, {})
    if _alternates(table[token:]):
        raise source.error(
            line,
            "tokens and labels alternate, as if each line were a sentence. Put each token and its label on a line of "
            f"their own, or name the columns with {COLUMNS_OPTION}.",
        )
    if source.options.task == "entities" and not any(map(looks_like_label, table[label])):
        for at in (at for at in reversed(range(label)) if _holds_labels(table[at])):
            names = [SKIPPED] * len(table)
            names[token + (at == token)], names[at] = "token", "label"
            raise source.error(
                line,
                f"the last column holds no label such as O or B-PER, and column {at + 1} does. "
                f"Name the columns with {COLUMNS_OPTION}, perhaps as {','.join(names)}.",
            )
    if label - token > 1 and _are_twins(source, table[label - 1], table[label]):
        label, roles["other_label"] = (label - 1, label) if source.options.side == "gold" else (label, label - 1)
    extras = {positional_name(at): at for at in range(token + 1, len(table)) if at not in (label, *roles.values())}
    return Layout(token, label, extras, **roles)


def _holds_labels(values: Sequence[str]) -> bool:
    return sum(map(looks_like_label, values)) > len(values) / 2


def _alternates(table: Sequence[Sequence[str]]) -> bool:
    """Whether every second column holds labels, and those between are like tokens."""
    return len(table) >= 4 and all(_holds_labels(values) == (at % 2 == 1) for at, values in enumerate(table))


def _are_twins(source: Source, first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether two columns are the same kind of label, as gold and predicted are, and chunks and entities are not."""
    if source.paired:
        return source.options.task == "tokens" or any(map(looks_like_label, first))
    if source.options.task == "tokens":
        return bool(source.options.side) and _mostly_in(first, set(second)) and _mostly_in(second, set(first))
    mine, theirs = ({re.sub("^.-", "", label) for label in set(values) - {"O"}} for values in (first, second))
    if mine & theirs:
        return _holds_labels(first) or _mostly_in(first, {"O", *second})
    return not (mine and theirs) and _mostly_in(first, {"O"})


def _mostly_in(values: Sequence[str], known: set[str]) -> bool:
    return sum(value in known for value in values) > len(values) / 2


def _names_sentences(values: Sequence[str], beside: Sequence[str]) -> bool:
    """Whether the values come in runs, as tokens never do, while those beside them vary."""
    return _comes_in_runs(values) and len(set(beside)) > len(values) ** 0.5 > 2


def _comes_in_runs(values: Sequence[str]) -> bool:
    runs = [name for name, _ in groupby(filter(None, values))]
    return len(runs) == len(set(runs)) <= len(values) / 2


def _numbering(values: Sequence[str]) -> str | None:
    """`counter` if the column numbers tokens, `sentence` if it numbers sentences, and None if it does neither."""
    numbers = []
    for value in filter(None, values):
        if not (found := _NUMBER.fullmatch(value)):
            return None
        numbers.append(int(found[1]))
    if not numbers or (len(values) == 1 and values[0].isdigit()):
        return None
    steps = list(pairwise(numbers))
    if len(numbers) == len(values) and values[0].isdigit() and any(after != before for before, after in steps):
        in_step = sum(after == before + 1 or (after <= 1 and after < before) for before, after in steps)
        if in_step > sum(after == before for before, after in steps) and all(a != b or a <= 1 for a, b in steps):
            return "counter"
    return "sentence" if all(after >= before for before, after in steps) else None
