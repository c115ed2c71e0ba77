"""The names of systems, which are also the names of their files."""

from collections.abc import Sequence
from pathlib import Path

import regex

from voteens.base.errors import VoteensError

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


def match_files(names: Sequence[str], paths: Sequence[Path]) -> dict[str, Path]:
    """Which file is which tagger's: by their names where those tell, and else by their order."""
    if not names:
        raise VoteensError("this model has no outside taggers to vote over. Use `voteens tag`.")
    if len(paths) != len(names):
        raise VoteensError(f"this model needs {len(names)} files, not {len(paths)}: those of {', '.join(names)}.")
    # `spacy-dev` was tuned on, and `spacy-test` is now given: what tells them apart is what the others lack.
    wanted, given = _telling_words(names), _telling_words(names_of_files(paths))
    if sorted(wanted) == sorted(given) and len(set(given)) == len(given):
        return {names[wanted.index(words)]: path for words, path in zip(given, paths, strict=True)}
    for name, own, words, path in zip(names, wanted, given, paths, strict=True):
        if words and words != own and words in wanted:
            raise VoteensError(
                f"{path} looks like the output of {names[wanted.index(words)]}, but stands in the place of {name}. "
                f"Give the files in this order: {', '.join(names)}."
            )
    return dict(zip(names, paths, strict=True))


def _telling_words(names: Sequence[str]) -> list[tuple[str, ...]]:
    words = [regex.split(r"[-_+]", name.casefold()) for name in names]
    return [tuple(word for word in own if not all(word in other for other in words)) for own in words]
