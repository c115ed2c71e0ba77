"""Finding names as whole words, in a time that does not grow with their number."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, Self

import attrs
import regex

from voteens import Mention, VoteensError

MAX_NAME_WORDS = 100

_UNSPACED = r"\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=SA}"
_LETTER = rf"[\w--[\p{{Cf}}{_UNSPACED}]]"
_INVISIBLE = "\u200c\u200d\u00ad\u2060"
_ALIKE = {"’": "'", "‘": "'", "\u2010": "-", **dict.fromkeys(_INVISIBLE, "")}
_NAMES_AT_ONCE = 20_000


@cache
def _word() -> Any:
    """A run of letters, or one other character with its marks. So is each letter of a script that has no spaces."""
    rest = rf"[{_LETTER}\p{{M}}{_INVISIBLE}]"
    return regex.compile(rf"(?V1)[A-Za-z0-9]+{rest}*|{_LETTER}{rest}*|[^\s\p{{Cf}}][\p{{M}}\p{{Grapheme_Extend}}]*")


def _folded(words: str, ignore_case: bool) -> str:
    words = unicodedata.normalize("NFKC", words)
    for written, plain in _ALIKE.items():
        words = words.replace(written, plain)
    return unicodedata.normalize("NFKC", words.casefold().replace("i\u0307", "i") if ignore_case else words)


@attrs.frozen(eq=False)
class NameIndex:
    types_of: dict[str, tuple[str, ...]]
    """By a name's folded words, with a tab between them: folding may put a space inside a word."""
    lengths_of: dict[str, int]
    """For each first word, a mask in which bit n is set if the word starts a name of n words."""
    ignore_case: bool

    @classmethod
    def of(cls, names_by_type: Mapping[str, Sequence[str]], ignore_case: bool) -> Self:
        types_of: dict[str, tuple[str, ...]] = {}
        lengths_of: dict[str, int] = {}
        for kind, names in names_by_type.items():
            alone = (kind,)
            for key in filter(None, _keys(names, ignore_case)):
                if (length := key.count("\t") + 1) > MAX_NAME_WORDS:
                    opening = " ".join(key.split()[:8])
                    raise VoteensError(f"the name '{opening} ...' has over {MAX_NAME_WORDS} words. Write one a line.")
                if kind not in (known := types_of.setdefault(key, alone)):
                    types_of[key] = known + alone
                first = key.partition("\t")[0]
                lengths_of[first] = lengths_of.get(first, 0) | 1 << length
        return cls(types_of, lengths_of, ignore_case)

    def find(self, text: str) -> Iterator[Mention]:
        """Every name, overlapping or not. One may run over a line break, but not two."""
        places = [each.span() for each in _word().finditer(text)] if self.types_of else []
        words = _folded("\t".join([text[start:end] for start, end in places]), self.ignore_case).split("\t")
        for first, word in enumerate(words):
            if lengths := self.lengths_of.get(word):
                for count in range(1, min(lengths.bit_length(), len(words) - first + 1)):
                    if lengths >> count & 1 and (kinds := self.types_of.get("\t".join(words[first : first + count]))):
                        start, end = places[first][0], places[first + count - 1][1]
                        if text.count("\n", start, end) < 2:
                            yield from (Mention(kind, start, end, text[start:end]) for kind in kinds)


def _keys(names: Sequence[str], ignore_case: bool) -> Iterator[str]:
    words_of = _word().findall
    for at in range(0, len(names), _NAMES_AT_ONCE):
        cut = (
            name.split() if name.isascii() and name.replace(" ", "").isalnum() else words_of(name)
            for name in names[at : at + _NAMES_AT_ONCE]
        )
        yield from _folded("\n".join(map("\t".join, cut)), ignore_case).split("\n")
