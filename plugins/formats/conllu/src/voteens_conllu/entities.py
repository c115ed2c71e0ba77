"""The entity labels that CoNLL-U keeps in its MISC field, such as `NER=B-PER`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

from voteens import Source

Row: TypeAlias = tuple[int, list[str]]

ESCAPED_BAR = r"\p"
NO_VALUE = "_"

_OUTSIDE = "O"
_LABEL = re.compile(r"O|[BIESLUMbi]-.+")
_CHUNK = re.compile(r"[BIES]-(NP|VP|PP|ADJP|ADVP|SBAR|VG|VGF|VGNF|JJP|RBP|CCP|BLK)")
_MISC = 9
_ENTITY_KEY = re.compile(r"(ner?|ent|entity|entities|named_?entity)(_?(tag|type|label)s?)?|name", re.IGNORECASE)
_USUAL_KEYS = ("NER", "NE", "ner", "name")
_BARE_TYPE = re.compile(r"[A-Z][A-Z_]+")
# What a label on a range of words makes of its first word and its last.
_RANGE_ENDS = {"B": "BI", "I": "II", "E": "IE", "L": "IL", "S": "BE", "U": "BL"}


def are_labels(values: Sequence[str]) -> bool:
    """Whether most are `O` or have a prefix."""
    return sum(bool(_LABEL.fullmatch(value)) for value in values) > len(values) / 2


def _are_chunks(labels: Sequence[str]) -> bool:
    marked = [label for label in labels if label != _OUTSIDE]
    return sum(bool(_CHUNK.fullmatch(label)) for label in marked) > len(marked) / 2


def move_entity_labels(source: Source, rows: Sequence[Row]) -> bool:
    """If MISC holds entity labels, move each word's to an eleventh cell. `rows` include ranges and empty nodes."""
    lines = [(line, cells) for line, cells in rows if len(cells) > _MISC]
    if (key := _entity_key(source, lines)) is None:
        return False
    for _, cells in lines:
        cells.append(_attributes(cells).get(key, _OUTSIDE).replace(ESCAPED_BAR, "|"))
        _remove(cells, key)
    for index, (line, cells) in enumerate(lines):
        if "." in cells[0] and cells[-1] != _OUTSIDE:
            source.repair(line, "an empty node, which is no word, has an entity label", "it is ignored", cells[-1])
        elif "-" in cells[0] and cells[-1] != _OUTSIDE:
            first, last = (int(number[:9]) for number in cells[0].split("-"))
            words = [word for _, word in lines[index + 1 : index + 2 + min(last - first, 50)] if word[0].isdigit()]
            if all(word[-1] == _OUTSIDE for word in words):
                source.repair(line, "an entity label is on a range of words", "it is given to those words", cells[-1])
                _spread(cells[-1], words)
    return True


def without_entity_label(row: Row) -> Row:
    if len(cells := row[1]) > _MISC:
        for key, value in _attributes(cells).items():
            if (not key or _ENTITY_KEY.fullmatch(key)) and _LABEL.fullmatch(value):
                _remove(cells, key)
    return row


def _entity_key(source: Source, lines: Sequence[Row]) -> str | None:
    """The attribute whose values are labels, by its name or else by their look. It is empty for a label alone."""
    values: dict[str, list[str]] = defaultdict(list)
    first_lines: dict[str, int] = {}
    for line, cells in lines:
        for key, value in _attributes(cells).items():
            values[key].append(value)
            first_lines.setdefault(key, line)
    named = [key for key in values if _ENTITY_KEY.fullmatch(key)]
    readable = [
        key for key in named if any(map(_LABEL.fullmatch, values[key])) or all(map(_BARE_TYPE.fullmatch, values[key]))
    ]
    alike = [key for key, found in values.items() if are_labels(found) and not _are_chunks(found)]
    keys = [key for key in readable if key in _USUAL_KEYS] or readable or alike
    if len(keys) > 1 and set(keys) <= set(_USUAL_KEYS):  # Joined files may differ in their spelling.
        for _, cells in lines:
            cells[_MISC] = re.sub(rf"(?<![^|])({'|'.join(keys)})=", f"{keys[0]}=", cells[_MISC])
    elif len(keys) > 1:
        fault = f"MISC has labels under both {keys[0][:60]!r} and {keys[1][:60]!r}. Rename the one to read to NER."
        raise source.error(first_lines[keys[1]], fault)
    if named and not keys:
        example = f"{named[0]}={values[named[0]][0][:60]}"
        raise source.error(
            first_lines[named[0]],
            f"{example!r} marks entities in a notation that cannot be read. Write "
            "them as NER=B-PER or, for parts of speech, use --task tokens (data.task).",
        )
    return next(iter(keys), None)


def _attributes(cells: Sequence[str]) -> dict[str, str]:
    return {} if cells[_MISC] == NO_VALUE else dict(map(_key_and_value, cells[_MISC].split("|")))


def _key_and_value(attribute: str) -> tuple[str, str]:
    key, equals, value = attribute.partition("=")
    return (key, value) if equals else ("", key)


def _remove(cells: list[str], key: str) -> None:
    cells[_MISC] = "|".join(each for each in cells[_MISC].split("|") if _key_and_value(each)[0] != key) or NO_VALUE


def _spread(label: str, words: Sequence[list[str]]) -> None:
    ends = _RANGE_ENDS.get(label[0]) if label[1:2] == "-" and len(words) > 1 else None
    for index, word in enumerate(words):
        prefix = ends and (ends[0] if index == 0 else ends[1] if word is words[-1] else "I")
        word[-1] = prefix + label[1:] if prefix else label
