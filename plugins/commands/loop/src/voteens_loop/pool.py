"""Unlabelled text, read a line at a time and checked before any long work."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Literal, Self, TypeAlias, get_args

import attrs

from voteens import Document, VoteensError

Kind: TypeAlias = Literal["text", "tokens", "spans"]

_OPENING_LINES = 1000
_LONGEST_LINE = 5_000_000
# A no-break space may be part of a token.
_TOKEN = re.compile(r"[^ \t\n\r\f\v]+")
_UNSEEN = re.compile(r"[\s\u200b-\u200f\ufeff]+")
_ROW = re.compile(r"\S+([\t ]+\S+){0,3}[\t ]+(O|[BIES]-\S+)\s*|\d+(\t[^\t]+){9}|\S+\t\S+\s*")
_SURROGATE = re.compile("[\ud800-\udfff]")


@attrs.frozen
class Pool:
    """It can be read once."""

    name: str
    lines: Iterable[str | Document]
    kind: Kind | None

    @classmethod
    def typed(cls, path: Path, lines: Iterable[str], kind: Kind | None) -> Self:
        return cls("standard input" if str(path) == "-" else str(path), lines, kind)

    @classmethod
    def of(cls, given: "Unlabelled", kind: Kind | None) -> "Pool":
        if kind not in (None, *get_args(Kind)):
            raise VoteensError(f"from_ cannot be '{kind}'. Choose from: {', '.join(get_args(Kind))}.")
        if isinstance(given, str | PathLike):
            return cls(str(given), _lines(Path(given)), kind)
        return given if isinstance(given, Pool) else cls("the pool", given, kind or "text")

    def documents(self, script: str | None) -> Iterator[Document]:
        """One for each line that has text, with that `line`. The opening is read and checked at once."""
        filled = ((at, line) for at, line in enumerate(self.lines, 1) if not isinstance(line, str) or line.strip())
        opening = list(islice(filled, _OPENING_LINES))
        kind = self._settled([line for _, line in opening if isinstance(line, str)])
        documents = (self._document(at, line, kind) for at, line in chain(opening, filled))
        documents = (each for each in documents if each.text.strip())
        if not (first := list(islice(documents, _OPENING_LINES))):
            raise VoteensError(f"{self.name}: this is empty: there is no text in it. Name a file of unlabelled text.")
        found = main_script(word for each in first for word in each.text[:10_000].split())
        if script and found and found != script and {found, script} - {"Cjk", "Hiragana", "Katakana"}:
            raise VoteensError(
                f"{self.name}:{first[0].line}: this is mostly in the {found} script, and the model learned from "
                f"{script}. Give text in the corpus's language and script, or check the encoding."
            )
        return chain(first, documents)

    def _settled(self, opening: list[str]) -> Kind:
        if self.kind is None and opening and re.match(r'\s*(\[\s*)?\{\s*"|\s*\[\s*$', opening[0]):
            return "spans"
        if self.kind != "spans" and sum(bool(_ROW.fullmatch(line)) for line in opening) > 0.8 * len(opening) > 0:
            raise VoteensError(
                f"{self.name}: this looks like columns, with a token to a line. A pool has a sentence or a document to "
                "a line. Convert it with `voteens convert FILE --to spans`."
            )
        return self.kind or "text"

    def _document(self, number: int, line: str | Document, kind: Kind) -> Document:
        place, known_as = f"{self.name}:{number}", None
        if isinstance(line, Document):
            return Document(line.text, id=line.id, sentences=line.sentences, line=number)
        if not isinstance(line, str):
            raise VoteensError(f"{place}: this is {type(line).__name__}, not a string or a Document.")
        text = line.removesuffix("\n")
        if kind == "spans":
            text, known_as = _record(place, line)
        if len(text) > _LONGEST_LINE:
            raise VoteensError(f"{place}: this is over the limit of {_LONGEST_LINE:,} characters. Cut it into lines.")
        if _SURROGATE.search(f"{text}{known_as}"):
            raise VoteensError(f"{place}: this holds half of a character (a lone surrogate). Remove it.")
        places = [[token.span() for token in _TOKEN.finditer(text)]] if kind == "tokens" else None
        return Document(text, id=known_as, sentences=places, line=number)


Unlabelled: TypeAlias = str | PathLike[str] | Iterable[str | Document] | Pool


def _lines(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from file
    except OSError as error:
        raise VoteensError(f"{path}: cannot read it: {error.strerror}.") from None
    except UnicodeError:
        raise VoteensError(f"{path}: this is not UTF-8 text. Open it in its own encoding, and pass that.") from None


def _record(place: str, line: str) -> tuple[str, int | str | None]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not (isinstance(record, dict) and isinstance(record.get("text"), str)):
        raise VoteensError(
            f'{place}: this is not a JSON object like {{"text": "Mira left."}}. For raw text, say --from text; convert '
            "another format with `voteens convert FILE --to spans`."
        )
    return record["text"], record["id"] if isinstance(record.get("id"), int | str) else None


def sentence_key(text: str) -> str:
    """What two copies of a sentence share, however each was spaced, cut into tokens or encoded."""
    return unicodedata.normalize("NFC", _UNSEEN.sub("", text)).casefold()


@lru_cache(maxsize=4096)
def script_of(character: str) -> str | None:
    """As `Model.script` names it. None for what is no letter."""
    return unicodedata.name(character, "unknown").partition(" ")[0].title() if character.isalpha() else None


def main_script(words: Iterable[str]) -> str | None:
    uses = Counter(next(filter(None, map(script_of, word)), None) for word in words)
    return max(filter(None, uses), key=uses.__getitem__, default=None)
