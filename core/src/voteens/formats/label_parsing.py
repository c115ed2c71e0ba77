"""The labels of a file, each as its role and its type, with the slips that people make mended."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import regex

from voteens.base.errors import VoteensError
from voteens.base.limits import MAX_TYPES
from voteens.base.repairs import shown
from voteens.corpus.labels import Scheme
from voteens.corpus.spans import OUTSIDE
from voteens.formats.markers import IGNORED_NUMBER, is_marker
from voteens.interfaces.source import Source

UNTYPED = "ENTITY"

_NAMES_OPTION = "--label-names (data.label_names)"
_LABEL = re.compile(r"[Oo]|[BIESLUMbi]-.+")
_PREFIXED = re.compile(r"([BIESLUM])\s*[-_\u2010-\u2015\u2212]\s*(.+)", re.IGNORECASE | re.ASCII | re.DOTALL)
_SUFFIXED = re.compile(r"(.+)[-_]([BIES])")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_INDEX = re.compile(r"([0-9]{1,6})(\.0)?")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Cc}]")
_LIST_MARKS = re.compile(r"""[\s,;|+'"\[\]]+""")
_NO_LABEL_AT_ALL = re.compile(r"^\[?\{|^\[[\[(]|\}\]$|^\(\w+\*|^\*\)+$|.[/|]O$")
_SCORED = re.compile(r"(.+)/[01]\.[0-9]+")
# BILOU and BMES are BIOES under other letters.
_ROLES = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}
_LETTERS = {"bio": "BI", "iob1": "BI", "io": "I", "bioes": "BIESM", "bilou": "BILU"}

_HIDDEN = ("a label holds an invisible character", "it is read without it")
_NO_LABEL = ("a label is empty or only a mark", "it is read as O")
_ODD_OUTSIDE = ("the label O is misspelt", "it is read as O")
_LOST_PREFIX = ("a label has lost its prefix", "it is read as the start of an entity")
_ODD_PREFIX = ("a label's prefix is not written as in B-TYPE", "it is read as if it were")
NO_TYPE = ("a label has a prefix and no type", f"it continues the entity before it, or starts one of type {UNTYPED}")
_NO_PREFIX = ("a label has no prefix though others have", "each run of it is read as one entity")
_OTHER_CASE = ("a type is written in more than one case", "it is read as its usual spelling")
_NO_HYPHEN = ("a label has no hyphen after its prefix", "it is read as if it had")
_WITH_SCORE = ("a label has its probability after a slash", "it is read without it")
MARKER = ("a label is a model's marker or stands for no value, and is no type", "it is read as O")


class Tag(NamedTuple):
    role: str
    """B, I, E, S or O; or empty for a type that has no prefix."""
    type: str = ""
    faults: tuple[tuple[str, str], ...] = ()


def looks_like_label(cell: str) -> bool:
    """Whether it is `O` or has a prefix. Any other text may be a label too, but is no sign of one."""
    return _LABEL.fullmatch(cell) is not None


def named_number(label: str, names: Sequence[str]) -> str | None:
    """What a label such as `3` stands for, if the names go that far."""
    found = _INDEX.fullmatch(label)
    return names[int(found[1])] if found and int(found[1]) < len(names) else None


def spelt_out(label: str, names: Sequence[str] | None) -> str:
    """The label, with its name in place of a number. Raises ValueError for a number that the names lack."""
    if not names or label in names or label == IGNORED_NUMBER or not _NUMBER.fullmatch(label):
        return label
    if (name := named_number(label, names)) is None:
        raise ValueError(f"is not one of 0 to {len(names) - 1}, which {_NAMES_OPTION} names. List them all, in order.")
    return name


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


def parse_labels(source: Source, counts: Counter[str], line_of: Callable[[str], int]) -> dict[str, Tag]:
    """`counts` has every label of a file, since what one means can depend on the others."""
    options = source.options
    tags, types = {}, {""}
    for label in counts:
        try:
            tags[label] = _parse(spelt_out(label, options.label_names), options.scheme)
        except ValueError as error:
            raise source.error(line_of(label), f"the label {shown(label)} {error}") from None
        types.add(tags[label].type.casefold())
        if len(types) > MAX_TYPES + 1:
            raise too_many_types(source, line_of(label), label)

    if options.scheme != "io":
        tags |= _with_hyphens(tags)
    if tags and options.scheme != "io" and not any(tag.role for tag in tags.values()):
        source.repair(
            line_of(next(iter(counts))),
            "no label is O or has a prefix, as happens with a wrong column (--columns) or with labels such as parts "
            "of speech (--task tokens, or data.task)",
            "each run of a label is read as one entity",
        )
    prefixed = _prefixed_types(tags.values()) if options.scheme != "io" else set()
    for label, tag in tags.items():
        if not tag.role and tag.type not in prefixed and is_marker(tag.type, bool(prefixed)):
            tags[label] = Tag(OUTSIDE, faults=(MARKER,))
        elif not tag.role and tag.type in ("M", "E", "L") and prefixed and tag.type not in prefixed:
            tags[label] = Tag(_ROLES[tag.type], UNTYPED, (NO_TYPE,))
    usual = _usual_spellings(tags, counts)
    for label, (role, name, faults) in tags.items():
        spelling = usual[name.casefold()]
        faults += (_OTHER_CASE,) * (spelling != name) + (_NO_PREFIX,) * (bool(prefixed) and not role)
        tags[label] = Tag(role, spelling, faults)
    return tags


def _prefixed_types(tags: Collection[Tag]) -> set[str]:
    return {tag.type for tag in tags if tag.role not in ("", OUTSIDE)}


def _with_hyphens(tags: dict[str, Tag]) -> dict[str, Tag]:
    """BNEP is B-NEP in a file that also has INEP or B-NEP. BRAND beside ITEM is a type."""
    bare = {tag.type for tag in tags.values() if not tag.role and not is_marker(tag.type, True)}
    paired = {name[1:] for name in bare if name[0] == "B" and {f"I{name[1:]}", f"E{name[1:]}"} & bare} - {""}
    prefixed = _prefixed_types(tags.values())
    # Where every label opens so, a type that is never longer than a token has a prefix too.
    letters = "BIES" if any(f"E{name}" in bare for name in paired) else "BI"
    is_general = bool(paired) and all(name[0] in letters or name[1:] in paired for name in bare)
    return {
        label: Tag(_ROLES[name[0]], name[1:].lstrip(".:/ ") or UNTYPED, (*faults, _NO_HYPHEN))
        for label, (_, name, faults) in tags.items()
        if name in bare - prefixed and name[0] in "BIES" and name[1:] and (is_general or name[1:] in paired | prefixed)
    }


def _usual_spellings(tags: dict[str, Tag], counts: Counter[str]) -> dict[str, str]:
    """The commonest case of each type. A label such as `b-per` is no evidence, and of equals the capitals win."""
    votes: Counter[str] = Counter()
    for label, tag in tags.items():
        votes[tag.type] += 0 if _ODD_PREFIX in tag.faults else counts[label]
    return {name.casefold(): name for name in sorted(votes, key=lambda name: (-votes[name], name), reverse=True)}


def _parse(label: str, scheme: Scheme | None) -> Tag:
    if (visible := _visible(label)) != label:
        tag = _parse(visible, scheme)
        return tag._replace(faults=(_HIDDEN, *tag.faults))
    if label == OUTSIDE:
        return Tag(OUTSIDE)
    if not label.strip("-_?*.—–"):
        return Tag(OUTSIDE, faults=(_NO_LABEL,))
    if label.upper() in ("O", "0", "\u041e", "\u039f", "B-O", "I-O", "O-", "-O", "O-O"):
        return Tag(OUTSIDE, faults=(_ODD_OUTSIDE,))
    if label == IGNORED_NUMBER:
        return Tag(OUTSIDE, faults=(MARKER,))
    if _NUMBER.fullmatch(label):
        raise ValueError(
            f"is a number, and the file does not say what it stands for. List the names in order with {_NAMES_OPTION}, "
            "as in O,B-PER,I-PER or, if the labels are in another column, name it with --columns (data.columns)."
        )
    if sum(map(looks_like_label, _LIST_MARKS.split(label))) > 1:
        raise ValueError("is several labels. Give each token a row and one label, or use JSONL.")
    if _NO_LABEL_AT_ALL.search(label):
        raise ValueError(
            "is JSON, brackets round a phrase, or a token with its label. Give each token a row and a label such as "
            "B-PER, or export the entities as JSON."
        )
    if (scored := _SCORED.fullmatch(label)) and looks_like_label(scored[1]):
        tag = _parse(scored[1], scheme)
        return tag._replace(faults=(_WITH_SCORE, *tag.faults))
    if label.startswith("-"):
        return Tag("B", label[1:].strip(), (_LOST_PREFIX,))
    if label.upper() in ("B", "I", "B-", "I-", "B_", "I_"):
        return Tag(label[0].upper(), UNTYPED, (NO_TYPE,))
    if found := _PREFIXED.fullmatch(label):
        letter, name = found[1].upper(), found[2]
    elif found := _SUFFIXED.fullmatch(label):
        name, letter = found.groups()
    else:
        return Tag("", label)
    if scheme == "io" and letter not in "BI":
        return Tag("", label)  # A type such as E-MAIL.
    if scheme and letter not in _LETTERS[scheme]:
        raise ValueError(f"is not of the scheme {scheme}. Name the file's own with --scheme (data.scheme), or none.")
    return Tag(_ROLES[letter], name, () if label == f"{letter}-{name}" else (_ODD_PREFIX,))
