"""Regular expressions, with limits on their size and their time."""

from typing import Any, Self

import attrs
import regex

from voteens import Mention, VoteensError

MAX_UNROLLED = 2_000_000
"""Compiling writes each counted repeat out in full, at about 100 bytes a character."""

CHARACTERS_PER_LIMIT = 100_000

_PIECE = regex.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]|\{(?P<least>\d+)(?:,\d*)?\}|\S", regex.DOTALL)


@attrs.frozen
class Expression:
    kind: str
    pattern: Any

    @classmethod
    def compile(cls, kind: str, source: str) -> Self:
        named = f"the expression {source[:60]!r} for {kind}"
        if "\b" in source:
            raise VoteensError(f"{named} holds a backspace, which is what \\b is in double quotes. Use single quotes.")
        if _unrolled_size(source) > MAX_UNROLLED:
            raise VoteensError(f"{named} is too large once its counted repeats are written out. Use + or *.")
        try:
            return cls(kind, regex.compile(source))
        except (regex.error, RecursionError, OverflowError, ValueError) as error:
            raise VoteensError(f"{named} is not valid: {error}.") from None

    def find(self, text: str, seconds: float) -> list[Mention]:
        limit = seconds * max(1, len(text) / CHARACTERS_PER_LIMIT)
        try:
            matches = self.pattern.finditer(text, timeout=limit)
            return [Mention(self.kind, each.start(), each.end(), each[0]) for each in matches if each[0].strip()]
        except (TimeoutError, MemoryError):
            raise VoteensError(
                f"the expression {self.pattern.pattern[:60]!r} for {self.kind} did not finish in {limit:g} s on the "
                f"text that starts {text[:40]!r}. Look for a repeat inside a repeat, or raise params.seconds."
            ) from None


def _unrolled_size(source: str) -> int:
    """Roughly how many characters it has with each counted repeat written out."""
    open_groups, last = [0], 0
    for piece in _PIECE.finditer(source):
        if piece[0] == "(":
            open_groups.append(0)
        elif piece["least"]:
            repeated = last * max(int(piece["least"][:20]), 1)
            open_groups[-1] += repeated - last
            last = min(repeated, MAX_UNROLLED + 1)
        else:
            last = open_groups.pop() if piece[0] == ")" and len(open_groups) > 1 else 1
            open_groups[-1] += last
    return sum(open_groups)
