"""A splitter changed so that a corpus's entities can be expressed: finer tokens, and longer sentences."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal, get_args

import attrs
import regex
from attrs import validators

from voteens import LineSplitter, TokenConventions

LineEnds = Literal["all", "unwrapped", "blank", "none"]
BEGINNING, ENDING = "beginning ", "ending "

# Unicode's grapheme clusters leave the conjuncts of some scripts in pieces. Tamil's virama makes none.
_CLUSTER = regex.compile(r"(?V1)\X(?:(?<=[\p{ccc=9}--\u0bcd]\u200d?)(?=\p{L})\X)*")
_ADDRESS = regex.compile(TokenConventions.ADDRESS, regex.V1)
_KINDS = {"Lu": "upper", "Lt": "upper", "Ll": "lower", "Nd": "digit"}
_LONGEST_AFFIX = 10
# A line of this many tokens is a text rather than a field, and may end at its next stop.
_LONG_LINE = 200


@attrs.frozen
class Refinement:
    """The defaults change nothing."""

    joints: list[str] = attrs.field(factory=list, validator=validators.deep_iterable(validators.instance_of(str)))
    """Where tokens are cut further, as `joints_of` names the places."""
    whole_lines: bool = False
    """Whether a sentence goes on past its stop, to the end of its line."""
    line_ends: LineEnds = attrs.field(default="unwrapped", validator=validators.in_(get_args(LineEnds)))
    """The line breaks that end a sentence. `unwrapped` is all but those at which the text looks wrapped."""
    whole_files: bool = False
    """Whether the documents had several lines, so that a text file is one document, not one for each line."""


def joints_of(token: str) -> Iterator[tuple[int, str]]:
    """Each place at which a token could be cut, once for each of its names, such as `upper .` and `ending s`."""
    for before, after in () if _ADDRESS.fullmatch(token) else pairwise(_CLUSTER.finditer(token)):
        at = after.start()
        yield at, f"{_kind(before[0][0])} {_kind(token[at])}"
        if before[0][0].isalpha() and token[at].isalpha():
            if at <= _LONGEST_AFFIX:
                yield at, BEGINNING + unicodedata.normalize("NFC", token[:at])
            if len(token) - at <= _LONGEST_AFFIX:
                yield at, ENDING + unicodedata.normalize("NFC", token[at:])


@lru_cache(maxsize=2**14)
def _kind(character: str) -> str:
    """Its case, or the script of a letter that has none. A mark is a kind of its own."""
    other = unicodedata.name(character, "letter").split()[0].lower() if character.isalpha() else character
    return _KINDS.get(unicodedata.category(character), other)


class Refiner:
    """A `LineSplitter` that refines what another gives."""

    def __init__(self, split: LineSplitter, refinement: Refinement) -> None:
        joints = frozenset(refinement.joints)
        self.refinement, self._split = refinement, split
        self.line_ends, self.whole_files = refinement.line_ends, refinement.whole_files
        self._cuts = lru_cache(2**16)(lambda token: sorted({at for at, name in joints_of(token) if name in joints}))

    def __call__(self, line: str) -> Iterator[list[tuple[int, int]]]:
        tokens: list[tuple[int, int]] = []
        for sentence in self._split(line):
            for start, end in sentence:
                if self.refinement.joints and (cuts := self._cuts(line[start:end])):
                    tokens += pairwise([start, *(start + at for at in cuts), end])
                else:
                    tokens.append((start, end))
            if not self.refinement.whole_lines or len(tokens) >= _LONG_LINE:
                yield tokens
                tokens = []
        if tokens:
            yield tokens
