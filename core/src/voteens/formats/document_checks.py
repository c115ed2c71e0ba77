"""What must hold of documents, whichever format gave them."""

import heapq
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from numbers import Integral
from typing import Any

import attrs

from voteens.base.limits import MAX_DOCUMENT_CHARACTERS, MAX_NESTING, MAX_SENTENCE_TOKENS, MAX_TYPES
from voteens.base.repairs import shown
from voteens.corpus.documents import Document, Mention, Places
from voteens.corpus.spans import OUTSIDE
from voteens.formats.label_parsing import trimmed_type
from voteens.interfaces.source import Source
from voteens.interfaces.steps import OffsetsStep
from voteens.plugins.registry import Registry

_SURROGATE = re.compile("[\ud800-\udfff]")
_WHOLE_NUMBER = re.compile(r"\s*-?[0-9]{1,18}\s*")


def checked_document(source: Source, document: Document, types: set[str], registry: Registry) -> Document:
    """With the file's name, and its entities in order and with their text. `types` gathers those seen so far."""
    line, options = document.line or 1, source.options
    if options.task == "tokens" and options.needs_labels and not document.tokenized:
        raise source.error(1, "this file has entities by offsets, and the tokens task needs a label for every token.")
    text = _string(source, line, "the text", document.text)
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise source.error(line, f"this text is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters. Split it.")
    is_labelled = options.needs_labels and not document.abstains
    mentions: Sequence[Mention] = (
        [_typed(source, each.line or line, each) for each in document.entities] if is_labelled else []
    )
    mentions = _recounted(source, line, text, mentions, registry) if mentions else mentions
    return attrs.evolve(
        document,
        entities=tuple(_placed(source, line, text, mentions, types)) if mentions else (),
        id=checked_id(source, line, document.id),
        abstains=not is_labelled,
        sentences=document.sentences and _sentences(source, line, text, document.sentences),
        file=source.name,
        line=line,
    )


def _recounted(
    source: Source, line: int, text: str, mentions: Sequence[Mention], registry: Registry
) -> Sequence[Mention]:
    step: OffsetsStep | None = registry.step("offsets")
    if not step and (misplaced := [each.text for each in mentions if not each.is_in_place(text)]):
        reason = registry.why_missing("step", "offsets")
        raise source.error(line, f"{shown(misplaced[0])} is not at its offsets. They may need recounting, but {reason}")
    return step.recounted(source, line, text, mentions) if step else mentions


def _brief(value: Any) -> str:
    return "a list or an object" if isinstance(value, list | dict) else json.dumps(value, default=str)[:60]


def _string(source: Source, line: int, what: str, value: Any) -> str:
    if not isinstance(value, str):
        raise source.error(line, f"{what} must be a string, and it is {'missing' if value is None else _brief(value)}.")
    if half := _SURROGATE.search(value):
        raise source.error(line, f"{what} holds {_brief(half[0])}, which is half of a UTF-16 pair. Mend or remove it.")
    return value


def checked_id(source: Source, line: int, value: Any) -> int | str | None:
    if _is_whole(value):
        return int(value)
    return None if value is None else _string(source, line, "an id that is no integer", value)


def _is_whole(value: Any) -> bool:
    return value.is_integer() if isinstance(value, float) else type(value) is not bool and isinstance(value, Integral)


def _offset(source: Source, line: int, what: str, value: Any) -> int:
    """Data frames write 4 as 4.0, and language models as "4"."""
    if _is_whole(value) or (isinstance(value, str) and _WHOLE_NUMBER.fullmatch(value)):
        return int(value)
    raise source.error(
        line, f"{what} must be a whole number, and it is {'missing' if value is None else _brief(value)}."
    )


def _score(source: Source, line: int, value: Any) -> float | None:
    """`json.dumps(..., default=str)` writes a float32 as a string."""
    if value is None:
        return None
    with suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(score := float(value)):
            return score
    raise source.error(line, f"an entity's score must be a number, and it is {_brief(value)}.")


def _typed(source: Source, line: int, mention: Mention) -> Mention:
    return Mention(
        trimmed_type(source, line, _string(source, line, "an entity's type", mention.type)),
        _offset(source, line, "an entity's start", mention.start),
        _offset(source, line, "an entity's end", mention.end),
        mention.text if isinstance(mention.text, str) else "",
        _score(source, line, mention.confidence),
        line=mention.line,
    )


def _placed(source: Source, first: int, text: str, mentions: Iterable[Mention], types: set[str]) -> Iterator[Mention]:
    open_ends: list[int] = []
    seen: set[tuple[str, int, int]] = set()
    for mention in sorted(mentions, key=lambda each: (each.start, -each.end)):
        name, start, end = key = mention.type, mention.start, mention.end
        line = mention.line or first
        while open_ends and open_ends[0] <= start:
            heapq.heappop(open_ends)
        types.add(name)
        if key in seen:
            source.repair(line, "an entity is given twice", "it is read once", text[start:end])
            continue
        if start >= end:
            problem = "does not end after it starts. Ends are exclusive"
        elif start < 0 or end > len(text):
            problem = f"is outside the text's {len(text)} characters. Offsets count code points from 0"
            problem += "" if text.isascii() else ", not UTF-16 units or bytes"
        elif len(open_ends) >= MAX_NESTING:
            problem = f"is nested deeper than the limit of {MAX_NESTING}"
        elif not name or (name == OUTSIDE and source.options.task != "tokens"):
            problem = "has no type. Give it one, or remove it"
        elif len(types) > MAX_TYPES:
            problem = f"takes the types past the limit of {MAX_TYPES}"
        else:
            seen.add(key)
            heapq.heappush(open_ends, end)
            if text[start:end].isspace():
                source.repair(line, "an entity is white space alone", "no tagger learns it and no score counts it")
            yield attrs.evolve(mention, text=text[start:end])
            continue
        raise source.error(line, f"the entity {shown(name)} from {_brief(start)} to {_brief(end)} {problem}.")


def _sentences(source: Source, line: int, text: str, sentences: Sequence[Places]) -> list[Places]:
    """Without tokens of white space. One that is over the limit is cut into pieces."""
    checked: list[Places] = []
    reach = 0
    for sentence in sentences:
        for start, end in sentence:
            if not (type(start) is type(end) is int and reach <= start <= end <= len(text)):
                problem = f"is out of order, or outside the text's {len(text)} characters"
                raise source.error(line, f"the token from {_brief(start)} to {_brief(end)} {problem}.")
            reach = end
        kept = [place for place in sentence if text[place[0] : place[1]].strip()]
        checked += (kept[at : at + MAX_SENTENCE_TOKENS] for at in range(0, len(kept), MAX_SENTENCE_TOKENS))
    return checked
