"""Lists of known names, and where in a name each token stands."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import attrs
import numpy as np

import voteens
from voteens import Corpus, InputFile, Ints, Language, Notice, State, Task, Text, TokenFeature, VoteensError

VOTEENS_INTERFACE = 1

MAX_NAME_WORDS = 30

_WHOLE, _FIRST, _INNER, _LAST = 1, 2, 4, 8
# Names overlap, so a token may stand in several of these places at once.
_VALUES = ["+".join(role for bit, role in enumerate("SBIE") if mask >> bit & 1) for mask in range(16)]

_TYPE = r"([BI]-[A-Z]+|PER|PERSON|LOC|LOCATION|ORG|ORGANI[SZ]ATION|GPE|MISC|NE[PLO])"
# A name may look so, as Washington,D.C. does. A file is refused when most of its lines do.
_NO_NAMES = {
    "has a second column": re.compile(rf"[^\d\s][,;|](\S|$)|\d[,;|][^\d\s]|[\s,;|:=/]{_TYPE}$|^{_TYPE}[\s,;|:=]"),
    "lists several names": re.compile(r"\w[,;] .*\w[,;] "),
    "is in quotation marks or brackets": re.compile(r"""^(["'].*["'],?$|[\[{]["'{])"""),
    "has lost its letters, as when a file is saved in an encoding that lacks them": re.compile(r"\?\?|\ufffd"),
}


def _check_files(_: object, field: "attrs.Attribute[Any]", files: tuple[InputFile, ...]) -> None:
    # A saved model keeps the files' names alone.
    for file in (file for file in files if file.content):
        try:
            _names(file)
        except VoteensError as error:
            raise ValueError(str(error)) from None


@attrs.frozen
class Gazetteer:
    """Whether the token is part of a name in each of some files, which list one name a line."""

    files: tuple[InputFile, ...] = attrs.field(default=(), validator=_check_files)
    ignore_case: bool = False
    context: tuple[int, int] = attrs.field(default=(-1, 1), validator=voteens.check_window)

    @staticmethod
    def recommend(request: voteens.RecipeRequest) -> list[voteens.RecipePart]:
        return [voteens.RecipePart("lists of names, one a line", '{ files = ["places.txt"] }', order=10)]

    def fit(self, text: Text, language: Language) -> State:
        return {"lists": [_names(file).casefold() if self.ignore_case else _names(file) for file in self.files]}

    def notices(self, train: Corpus, task: Task) -> Iterator[Notice]:
        for file, names in zip(self.files, self.fit(train.text, Language())["lists"], strict=True):
            if not _roles(train.text, names, self.ignore_case).any():
                yield Notice(
                    "no name in this gazetteer is in the training text, so it will do nothing. Check that it is UTF-8, "
                    "with one name a line and no other column, spelt and split into words as the corpus is.",
                    file.name,
                )

    def features(self, text: Text, state: State) -> Iterator[TokenFeature]:
        for number, names in enumerate(state["lists"], start=1):
            roles = text.memo(("gazetteer", names, self.ignore_case), partial(_roles, text, names, self.ignore_case))
            yield TokenFeature(f"list{number}", _VALUES, roles, range(self.context[0], self.context[1] + 1))


@lru_cache(maxsize=16)
def _names(file: InputFile) -> str:
    """The file's names in NFC, one a line, with one space between words."""
    names = []
    text = file.text(remedy="Save the file as UTF-8.").replace("\ufeff", "")
    for number, line in enumerate(unicodedata.normalize("NFC", text).split("\n"), start=1):
        if "\0" in line:
            raise VoteensError(f"{file.name}:{number}: this holds a NUL, as UTF-16 does. Save the file as UTF-8.")
        if "\t" in line.strip() or len(line.split()) > MAX_NAME_WORDS:
            raise VoteensError(
                f"{file.name}:{number}: a gazetteer has one name a line, of at most {MAX_NAME_WORDS} words with spaces "
                "between them, and no other column. Put each type of name in a file of its own."
            )
        names.append(" ".join(line.split()))
    if not any(names):
        raise VoteensError(f"{file.name}: this gazetteer is empty. Write one name a line.")
    for fault, pattern in _NO_NAMES.items():
        found = [number for number, name in enumerate(names, start=1) if pattern.search(name[:500])]
        if len(found) > (len(names) - names.count("")) / 2:
            raise VoteensError(
                f"{file.name}:{found[0]}: {names[found[0] - 1][:60]!r} {fault}. A gazetteer is a UTF-8 file with one "
                "name a line and no other column. Put each type of name in a file of its own."
            )
    return "\n".join(sorted(set(filter(None, names))))


@lru_cache(maxsize=16)
def _openings(names: str) -> dict[str, bool]:
    """Every run of words that a name starts with, and whether it is a whole name."""
    whole = names.split("\n")
    partial_names = (name.rsplit(" ", cut)[0] for name in whole for cut in range(1, name.count(" ") + 1))
    return dict.fromkeys(partial_names, False) | dict.fromkeys(whole, True)


def _roles(text: Text, names: str, ignore_case: bool) -> Ints:
    openings = _openings(names)
    distinct = [" ".join((word.casefold() if ignore_case else word).split()) for word in text.words]
    words = [distinct[index] for index in text.word_ids.tolist()]
    roles = np.zeros(len(text), dtype=np.int32)
    for start, end in pairwise(text.offsets.tolist()):
        for first in (first for first in range(start, end) if words[first] in openings):
            for last in range(first, end):
                if (whole := openings.get(" ".join(words[first : last + 1]))) is None:
                    break
                if whole:
                    roles[first : last + 1] |= (
                        [_FIRST, *[_INNER] * (last - first - 1), _LAST] if last > first else _WHOLE
                    )
    return roles


@voteens.hookimpl
def voteens_feature_sets() -> dict[str, type[voteens.FeatureSet]]:
    return {"gazetteer": Gazetteer}
