"""The names of systems, which are also the names of their files."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

import regex

from voteens.base.errors import VoteensError

BASELINE_NAMES = ("majority", "f1-weighted", "class-weighted", "greedy", "span-majority")
NAME_RULE = "use up to 40 letters, digits, _, + and -, starting with a letter or digit"
_MAX_LENGTH = 40
_MADE_LENGTH = 35
"""The greatest length of a name that is made from a path. It leaves room for a number."""
_NAME = regex.compile(rf"(?!(?i:con|prn|aux|nul|com\d|lpt\d)$)\w[\w+-]{{0,{_MAX_LENGTH - 1}}}")


def is_valid_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def names_of_files(paths: Sequence[Path], taken: Sequence[str] = ()) -> list[str]:
    """A distinct, valid name for each file: its stem, with as much of its path as tells it from the others."""
    whole = [regex.sub(r"[^\w+-]+", "-", _distinguishing_stem(path, paths)).strip("+-") or "output" for path in paths]
    used = {name.casefold() for name in (*BASELINE_NAMES, *taken)}
    names = []
    for base in (_shortened(name, whole) for name in whole):
        name, number = base, 1
        while name.casefold() in used or not is_valid_name(name):
            number += 1
            name = f"{base}-{number}"
        used.add(name.casefold())
        names.append(name)
    return names


def _distinguishing_stem(path: Path, paths: Sequence[Path]) -> str:
    twins = [other for other in paths if other.stem == path.stem and other != path]
    name = path.name if any(other.parent == path.parent for other in twins) else path.stem
    folders = [other.resolve().parent.parts[::-1] for other in twins if other.parent != path.parent]
    for depth, folder in enumerate(path.resolve().parent.parts[::-1]):
        still_alike = [parts for parts in folders if parts[depth : depth + 1] == (folder,)]
        name, folders = f"{folder}-{name}" if len(still_alike) < len(folders) else name, still_alike
    return name


def _shortened(name: str, names: Sequence[str]) -> str:
    """Where a cut would make two names alike, what they share gives way to what follows it."""
    rivals = [other for other in names if other != name and other[:_MADE_LENGTH] == name[:_MADE_LENGTH]]
    if not rivals:
        return name[:_MADE_LENGTH]
    forks = sorted({next(at for at in count() if name[at : at + 1] != other[at : at + 1]) for other in rivals})
    words = dict.fromkeys(
        regex.search(r"[^-_+]{0,4}$", name[:at])[0] + regex.match(r".?[^-_+]{0,8}", name[at:])[0] for at in forks
    )
    difference = "-".join(words)[: _MADE_LENGTH - 10]
    return f"{name[: _MADE_LENGTH - len(difference) - 1]}-{difference}".strip("+-")


def match_files(names: Sequence[str], outputs: Sequence[tuple[str | None, Path]]) -> dict[str, Path]:
    """Which file is which tagger's: as the user named them, by the files' own names where those tell, else by order."""
    if not names:
        raise VoteensError("this model has no outside taggers to vote over. Use `voteens tag`.")
    if len(outputs) != len(names):
        raise VoteensError(f"this model needs {len(names)} files, not {len(outputs)}: those of {', '.join(names)}.")
    named = {name: path for name, path in outputs if name}
    if len(named) < sum(bool(name) for name, _ in outputs) or not set(named) <= set(names):
        raise VoteensError(f"name each file once, as one of this model's taggers: {', '.join(names)}.")
    left, paths = [name for name in names if name not in named], [path for name, path in outputs if not name]
    owners = iter(_owners(left, paths))
    return {name or next(owners): path for name, path in outputs}


def _owners(names: Sequence[str], paths: Sequence[Path]) -> list[str]:
    # `spacy-dev` was tuned on, and `spacy-test` is now given: what tells them apart is what the others lack.
    wanted, given = _unshared_words(names), _unshared_words(names_of_files(paths))
    if sorted(wanted) == sorted(given) and len(set(given)) == len(given):
        return [names[wanted.index(words)] for words in given]
    likeliest = [_likeliest(words, wanted) for words in _unshared_words([str(path.resolve()) for path in paths])]
    if set(likeliest) == set(range(len(names))):
        return [names[place] for place in likeliest if place is not None]
    for name, place, path in zip(names, likeliest, paths, strict=True):
        if place is not None and names[place] != name:
            raise VoteensError(
                f"{path} looks like the output of {names[place]}, but stands in the place of {name}. "
                f"Give the files in this order: {', '.join(names)}. Or name each, as in {name}={path}."
            )
    return list(names)


def _likeliest(words: Sequence[str], wanted: Sequence[Sequence[str]]) -> int | None:
    """The one name that shares most words with a path. A bare number says too little."""
    shared = [len({word for word in words if not word.isdecimal()} & set(other)) for other in wanted]
    return shared.index(max(shared)) if max(shared) and shared.count(max(shared)) == 1 else None


def _unshared_words(names: Sequence[str]) -> list[tuple[str, ...]]:
    words = [regex.findall(r"[^\W_]+", name.casefold()) for name in names]
    return [tuple(word for word in name if not all(word in other for other in words)) for name in words]
