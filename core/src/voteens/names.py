"""The names of systems, which are also the names of their files."""

from collections.abc import Sequence
from pathlib import Path

import regex

BASELINE_NAMES = ("majority", "f1-weighted", "class-weighted", "greedy", "span-majority")
NAME_RULE = "use up to 40 letters, digits, _, + and -, starting with a letter or digit"
_MAX_LENGTH = 40
_NAME = regex.compile(rf"(?!(?i:con|prn|aux|nul|com\d|lpt\d)$)\w[\w+-]{{0,{_MAX_LENGTH - 1}}}")


def is_valid_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def names_of_files(paths: Sequence[Path], taken: Sequence[str] = ()) -> list[str]:
    """A distinct, valid name for each file: its stem, with its folder's name where stems are alike."""
    stems = [path.stem for path in paths]
    used = {name.casefold() for name in (*BASELINE_NAMES, *taken)}
    names = []
    for path, stem in zip(paths, stems, strict=True):
        if stems.count(stem) > 1:
            siblings = [other.parent for other in paths if other.stem == stem].count(path.parent) > 1
            stem = path.name if siblings else f"{path.absolute().parent.name}-{stem}"
        name = base = regex.sub(r"[^\w+-]+", "-", stem).strip("+-")[: _MAX_LENGTH - 5] or "output"
        number = 1
        while name.casefold() in used or not is_valid_name(name):
            number += 1
            name = f"{base}-{number}"
        used.add(name.casefold())
        names.append(name)
    return names
