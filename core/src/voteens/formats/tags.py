"""From the labels in a file, in any scheme and with the slips that people make, to entities."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import attrs
import regex

from voteens.base.errors import VoteensError
from voteens.base.limits import MAX_TYPES
from voteens.base.repairs import shown
from voteens.corpus.corpus import Entity, Sentence
from voteens.corpus.labels import Scheme
from voteens.corpus.spans import OUTSIDE
from voteens.interfaces.format import Source

UNTYPED = "ENTITY"

_LABEL = re.compile(r"[Oo]|[BIESLUMbi]-.+")
_PREFIXED = re.compile(r"([BIESLUM])\s*[-_\u2010-\u2015\u2212]\s*(.+)", re.IGNORECASE | re.ASCII | re.DOTALL)
_SUFFIXED = re.compile(r"(.+)[-_]([BIES])")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Cc}]")
_LIST_MARKS = re.compile(r"""[\s,;|'"\[\]]+""")
# BILOU and BMES are BIOES under other letters.
_ROLES = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}
_LETTERS = {"bio": "BI", "iob1": "BI", "io": "I", "bioes": "BIESM", "bilou": "BILU"}

_HIDDEN = ("a label holds an invisible character", "it is read without it")
_NO_LABEL = ("a label is empty or only a mark", "it is read as O")
_ODD_OUTSIDE = ("the label O is misspelt", "it is read as O")
_LOST_PREFIX = ("a label has lost its prefix", "it is read as the start of an entity")
_ODD_PREFIX = ("a label's prefix is not written as in B-TYPE", "it is read as if it were")
_NO_TYPE = ("a label has a prefix and no type", f"its type is read as {UNTYPED}")
_NO_PREFIX = ("a label has no prefix though others have", "each run of it is read as one entity")
_OTHER_CASE = ("a type is written in more than one case", "it is read as its usual spelling")
_NEVER_BEGUN = ("a label continues an entity that was not begun", "it is read as the start of one")
_NEVER_ENDED = ("an entity lacks the label that ends it", "it is read as ending with its last token")


class _Tag(NamedTuple):
    role: str
    """B, I, E, S or O; or empty for a type that has no prefix."""
    type: str = ""
    faults: tuple[tuple[str, str], ...] = ()


def looks_like_label(cell: str) -> bool:
    """Whether it is `O` or has a prefix. Any other text may be a label too, but is no sign of one."""
    return _LABEL.fullmatch(cell) is not None


def with_entities(source: Source, labelled: Sequence[tuple[Sentence, Sequence[str]]]) -> Iterator[Sentence]:
    """The sentences of a whole file, each given the entities that its labels stand for."""
    if source.options.task == "tokens" or source.options.scheme == "plain":
        return (with_token_labels(source, sentence, labels) for sentence, labels in labelled)
    tags = _parse_all(source, labelled)
    scheme = source.options.scheme or _scheme_of(tags, (labels for _, labels in labelled))
    return (
        attrs.evolve(sentence, entities=_entities(source, sentence.lines, labels, tags, scheme))
        for sentence, labels in labelled
    )


def with_token_labels(source: Source, sentence: Sentence, labels: Sequence[str]) -> Sentence:
    """The sentence with each token as an entity of its own."""
    entities = []
    for index, (label, line) in enumerate(zip(labels, sentence.lines, strict=True)):
        if not (name := trimmed_type(source, line, label)):
            raise source.error(line, f"the token {shown(sentence.tokens[index])} has no label. Give it one.")
        entities.append(Entity(name, index, index + 1))
    return attrs.evolve(sentence, entities=tuple(entities))


def too_many_types(source: Source, line: int, label: str) -> VoteensError:
    return source.error(
        line,
        f"{shown(label)} takes the labels past the limit of {MAX_TYPES} types. If they are read from the wrong "
        "column, name the right one with --columns (data.columns), as in token,label,_.",
    )


def trimmed_type(source: Source, line: int, typed: str) -> str:
    if (name := _visible(typed)) != typed:
        source.repair(line, *_HIDDEN, typed)
    return name


def _visible(label: str) -> str:
    return (label if label.isprintable() else str(_INVISIBLE.sub("", label))).strip()


def _parse_all(source: Source, labelled: Sequence[tuple[Sentence, Sequence[str]]]) -> dict[str, _Tag]:
    counts = Counter(label for _, labels in labelled for label in labels)
    tags, types = {}, {""}

    def line_of(label: str) -> int:
        return next(sentence.lines[labels.index(label)] for sentence, labels in labelled if label in labels)

    for label in counts:
        try:
            tags[label] = _parse(label, source.options.scheme)
        except ValueError as error:
            raise source.error(line_of(label), f"the label {shown(label)} {error}") from None
        types.add(tags[label].type.casefold())
        if len(types) > MAX_TYPES + 1:
            raise too_many_types(source, line_of(label), label)

    if tags and source.options.scheme != "io" and not any(tag.role for tag in tags.values()):
        source.repair(
            labelled[0][0].lines[0],
            "no label is O or has a prefix, as happens with a wrong column (--columns) or with labels such as parts "
            "of speech (--task tokens, or data.task)",
            "each run of a label is read as one entity",
        )
    usual = _usual_spellings(tags, counts)
    prefixed = source.options.scheme != "io" and any(tag.role not in ("", OUTSIDE) for tag in tags.values())
    for label, (role, name, faults) in tags.items():
        spelling = usual[name.casefold()]
        faults += (_OTHER_CASE,) * (spelling != name) + (_NO_PREFIX,) * (prefixed and not role)
        tags[label] = _Tag(role, spelling, faults)
    return tags


def _usual_spellings(tags: dict[str, _Tag], counts: Counter[str]) -> dict[str, str]:
    """The commonest case of each type. A label such as `b-per` is no evidence, and of equals the capitals win."""
    votes: Counter[str] = Counter()
    for label, tag in tags.items():
        votes[tag.type] += 0 if _ODD_PREFIX in tag.faults else counts[label]
    return {name.casefold(): name for name in sorted(votes, key=lambda name: (-votes[name], name), reverse=True)}


def _parse(label: str, scheme: Scheme | None) -> _Tag:
    if (visible := _visible(label)) != label:
        tag = _parse(visible, scheme)
        return tag._replace(faults=(_HIDDEN, *tag.faults))
    if label == OUTSIDE:
        return _Tag(OUTSIDE)
    if not label.strip("-_"):
        return _Tag(OUTSIDE, faults=(_NO_LABEL,))
    if label.upper() in ("O", "0", "B-O", "I-O", "O-", "-O", "O-O"):
        return _Tag(OUTSIDE, faults=(_ODD_OUTSIDE,))
    if re.fullmatch(r"-?\d+(\.\d+)?", label):
        raise ValueError(
            "is a number, and the file does not say what it stands for. Put names such as B-PER in place of the "
            "numbers or, if the labels are in another column, name it with --columns (data.columns)."
        )
    if sum(map(looks_like_label, _LIST_MARKS.split(label))) > 1:
        raise ValueError("is several labels. Give each token a row and one label, or use JSONL.")
    if label.startswith("-"):
        return _Tag("B", label[1:].strip(), (_LOST_PREFIX,))
    if label in ("B", "I", "B-", "I-"):
        return _Tag(label[0], UNTYPED, (_NO_TYPE,))
    if found := _PREFIXED.fullmatch(label):
        letter, name = found[1].upper(), found[2]
    elif found := _SUFFIXED.fullmatch(label):
        name, letter = found.groups()
    else:
        return _Tag("", label)
    if scheme == "io" and letter not in "BI":
        return _Tag("", label)  # A type such as E-MAIL.
    if scheme and letter not in _LETTERS[scheme]:
        raise ValueError(f"is not of the scheme {scheme}. Name the file's own with --scheme (data.scheme), or none.")
    return _Tag(_ROLES[letter], name, () if label == f"{letter}-{name}" else (_ODD_PREFIX,))


def _scheme_of(tags: dict[str, _Tag], sentences: Iterable[Sequence[str]]) -> Scheme:
    """Labels are decoded alike in every scheme. The scheme only says which sequences deserve a warning."""
    roles = {tag.role for tag in tags.values()}
    if roles & {"E", "S"} and roles & {"B", "S"}:
        return "bioes"
    for labels in sentences:
        previous = ""
        for role, name, _ in map(tags.__getitem__, labels):
            if role == "B" and name != previous:
                return "bio"
            previous = name
    return "iob1"


def _entities(
    source: Source, lines: Sequence[int], labels: Sequence[str], tags: dict[str, _Tag], scheme: Scheme
) -> tuple[Entity, ...]:
    marks_ends = scheme in ("bioes", "bilou")
    entities = []
    start, current = 0, ""
    for index, label in enumerate((*labels, OUTSIDE)):
        if label == OUTSIDE and not current:
            continue
        role, name, faults = tags.get(label) or _Tag(OUTSIDE)
        for fault in faults:
            source.repair(lines[index], *fault, label)
        if current and (name != current or role in ("B", "S")):
            entities.append(Entity(current, start, index))
            current = ""
            if marks_ends:
                source.repair(lines[index - 1], *_NEVER_ENDED, labels[index - 1])
        if name and not current:
            start, current = index, name
            if role in ("I", "E") and (marks_ends or scheme == "bio"):
                source.repair(lines[index], *_NEVER_BEGUN, label)
        if role in ("E", "S"):
            entities.append(Entity(current, start, index + 1))
            current = ""
    return tuple(entities)
