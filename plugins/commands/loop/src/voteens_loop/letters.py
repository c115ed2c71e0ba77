"""The letters of a text: what its copies share, and its script."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

_UNSEEN = re.compile(r"[\s\u200b-\u200f\ufeff]+")


def sentence_key(text: str) -> str:
    """What two copies of a sentence share, however each was spaced, cut into tokens or encoded."""
    return unicodedata.normalize("NFC", _UNSEEN.sub("", text)).casefold()


@lru_cache(maxsize=4096)
def script_of(character: str) -> str | None:
    """A letter's script, as `Model.script` names it. None for a character that is no letter."""
    return unicodedata.name(character, "unknown").partition(" ")[0].title() if character.isalpha() else None


def main_script(words: Iterable[str]) -> str | None:
    uses = Counter(next(filter(None, map(script_of, word)), None) for word in words)
    return max(filter(None, uses), key=uses.__getitem__, default=None)
