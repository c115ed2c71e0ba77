"""Lists of names and regular expressions as a recognizer."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import attrs

import voteens
from voteens import Document, InputFile, Mention
from voteens_patterns.expressions import Expression
from voteens_patterns.lists import read_list
from voteens_patterns.names import NameIndex

VOTEENS_INTERFACE = 1
MAX_SECONDS = 60

T = TypeVar("T", str, InputFile)


def _each(by_type: dict[str, T | tuple[T, ...]]) -> Iterator[tuple[str, T]]:
    for kind, given in by_type.items():
        yield from ((kind, value) for value in (given if isinstance(given, tuple | list) else (given,)))


def _check_expressions(_: object, field: object, expressions: dict[str, str | tuple[str, ...]]) -> None:
    for kind, source in _each(expressions):
        Expression.compile(kind, source)


@attrs.frozen
class Patterns:
    """The names in some lists, as whole words, and the matches of regular expressions."""

    file: InputFile | None = None
    files: dict[str, InputFile | tuple[InputFile, ...]] = attrs.field(factory=dict)
    names: dict[str, str | tuple[str, ...]] = attrs.field(factory=dict)
    expressions: dict[str, str | tuple[str, ...]] = attrs.field(factory=dict, validator=_check_expressions)
    ignore_case: bool = False
    encoding: str = "utf-8"
    seconds: float = attrs.field(default=1.0, validator=[attrs.validators.gt(0), attrs.validators.le(MAX_SECONDS)])

    def __attrs_post_init__(self) -> None:
        if not (self.file or self.files or self.names or self.expressions):
            raise ValueError("there is nothing to look for. Give file, files, names or expressions")
        if not all(kind.strip() for kind in (*self.files, *self.names, *self.expressions)):
            raise ValueError("a type has no name")

    def fingerprint(self) -> str:
        self._names_by_type()  # A faulty list is reported before any training.
        return "1"

    def answer_params(self) -> dict[str, Any]:
        """The time limit is held at one value, since passing it stops the work and changes no answer."""
        return attrs.asdict(self) | {"seconds": 1.0}

    def types(self) -> list[str]:
        return sorted({*self._names_by_type(), *self.expressions})

    def load(self) -> Callable[[Sequence[str]], Iterator[Document]]:
        index = NameIndex.of(self._names_by_type(), self.ignore_case)
        expressions = [Expression.compile(kind, source) for kind, source in _each(self.expressions)]

        def recognize(texts: Sequence[str]) -> Iterator[Document]:
            for text in texts:
                matches = [match for each in expressions for match in each.find(text, self.seconds)]
                yield Document(text, tuple(_first_and_longest([*index.find(text), *matches])))

        return recognize

    def _names_by_type(self) -> dict[str, list[str]]:
        by_type = read_list(self.file, None, self.encoding) if self.file else {}
        for kind, file in _each(self.files):
            by_type.setdefault(kind, []).extend(read_list(file, kind, self.encoding)[kind])
        for kind, name in _each(self.names):
            by_type.setdefault(kind, []).append(name)
        return by_type


def _first_and_longest(found: Iterable[Mention]) -> Iterator[Mention]:
    """Nothing overlaps, except that one stretch of text may have several types."""
    start = end = 0
    for each in sorted(set(found), key=lambda each: (each.start, -each.end, each.type)):
        if each.start >= end or (each.start, each.end) == (start, end):
            start, end = each.start, each.end
            yield each


@voteens.hookimpl
def voteens_recognizers() -> dict[str, type]:
    return {"patterns": Patterns}
