"""Feature patterns in the notation of the MBT tagger, such as `ddfa`."""

import re
from typing import Literal, TypeAlias

Source: TypeAlias = Literal["label", "ambiguity", "word", "letter"]

MAX_LENGTH = 32
_PATTERN = re.compile(r"[dwps]*[fF]W?[awps]*")


def parse(pattern: str) -> list[tuple[Source, int]]:
    """What each letter reads, and at which offset. For a `letter` the number is its index in the token's own word."""
    if len(pattern) > MAX_LENGTH or not _PATTERN.fullmatch(pattern) or not pattern.strip("F"):
        raise ValueError(
            f"'{pattern}' is not a feature pattern like 'ddfa' or 'dFapsss'. Write the left context (d, w), the focus "
            f"(f or F, then perhaps W), the right context (a, w) and letters (p, s), at most {MAX_LENGTH} in all"
        )
    left, right = re.split("[fF]", pattern)
    counted: list[tuple[Source, int, int]] = [
        ("label", -left.count("d"), 0),
        ("ambiguity", 1 - pattern.count("f"), 1 + right.count("a")),
        ("word", -left.count("w"), pattern.count("W")),
        ("word", 1, 1 + right.count("w")),
        ("letter", -pattern.count("s"), pattern.count("p")),
    ]
    return [(source, offset) for source, first, stop in counted for offset in range(first, stop)]
