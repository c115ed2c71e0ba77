"""Numbers under keys that no known shape has. They may say where an entity is, so its string is not just sought."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import attrs

from voteens import Mention, Source

Numbers: TypeAlias = Mapping[tuple[str, ...], tuple[int, ...]]
"""The whole numbers under each path of keys."""

_NO_OFFSET = re.compile(
    r"(.*[a-z](Id|ID)|(.*_)?id)s?|(?i:.*(count|score|confidence|probability|frequency|salience|relevance|rank|attributes"
    r"|metadata)|(extraction|group)_index)"
)
_OFFSET = re.compile(
    "pos|off|start|end|begin|stop|ind|idx|span|range|loc|char|tok|from|^to$|interval|bound|place|^[se]$", re.IGNORECASE
)
_SPELT_OUT = re.compile(r"[\[(]?([0-9]{1,9})(?:\s*[-:, ]\s*([0-9]{1,9}))?[\])]?")
_DEEPEST = 4


def possible_offsets(item: Any, words: str) -> Numbers:
    """The numbers that may be the offsets of an entity that has a string and no offsets under a known key."""
    found: dict[tuple[str, ...], tuple[int, ...]] = {}
    for path, number in _numbers(item, (), 0) if isinstance(item, dict) else ():
        found[path] = (*found.get(path, ()), number)
    return {path: numbers for path, numbers in found.items() if item[path[0]] != words}


def _numbers(value: Any, path: tuple[str, ...], depth: int) -> Iterator[tuple[tuple[str, ...], int]]:
    match value:
        case bool():
            pass
        case int() | float() if value >= 0 and value % 1 == 0:
            yield path, int(value)
        case str() if _OFFSET.search(path[-1]) and (found := _SPELT_OUT.fullmatch(value)):
            yield from ((path, int(each)) for each in found.groups() if each)
        case list() if depth < _DEEPEST:
            yield from (pair for each in value for pair in _numbers(each, path, depth + 1))
        case dict() if depth < _DEEPEST:
            keys = (key for key in value if not _NO_OFFSET.fullmatch(key))
            yield from (pair for key in keys for pair in _numbers(value[key], (*path, key), depth + 1))


def placed_by(source: Source, line: int, text: str, mention: Mention, numbers: Numbers) -> list[Mention]:
    """Where the numbers prove the entity to be. It stays a bare string if they are something else, such as a year."""
    named = {path: values for path, values in numbers.items() if len(values) > 1 or any(map(_OFFSET.search, path))}
    if not named and len(numbers) < 2:
        return [mention]
    suspects, length = named or numbers, len(mention.text)
    given = {number for values in suspects.values() for number in values}
    starts = sorted(number for number in given if text.startswith(mention.text, number))
    if starts and given <= {length, *(start + step for start in starts for step in (0, length - 1, length))}:
        return [attrs.evolve(mention, start=start, end=start + length) for start in starts]
    keys = ", ".join(repr(key[:40]) for key in list(dict.fromkeys(key for path in suspects for key in path))[:6])
    raise source.error(
        line,
        f"the entity {mention.text[:60]!r} has numbers under {keys}, which may be offsets but do not count characters "
        'to it. Give it a "start" and an "end" in characters, or remove those keys to have it found by its words.',
    )
