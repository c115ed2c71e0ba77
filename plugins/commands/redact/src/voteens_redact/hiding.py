"""A text and what was found in it, to the text with placeholders. No model is needed here."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from typing import Literal, TypeAlias

import attrs

from voteens import Document, Entity, Mention, Sentence

Style: TypeAlias = Literal["type", "numbered", "mask"]

MASK = "*"
_MASKED = re.compile("[^\r\n]")
_LINE_END = re.compile("\r\n?|\n")
# An initial or a digit is no name: it would be found all over the text.
_TOO_SHORT = re.compile(r"[\W_]*+[A-Za-z0-9]?[\W_]*+")


@attrs.frozen
class Hidden:
    """A stretch of a text that is hidden."""

    type: str
    start: int
    end: int
    name: str
    """The name that it is a mention of, as that was first written."""


def hide(document: Document, style: Style = "type") -> Document:
    """With each of its entities, and each other mention of their words, replaced. They may nest and overlap.

    The result's entities are the placeholders. Of all else it keeps only the id, as any other part may repeat the text.
    """
    return replaced(document, to_hide(document.text, document.entities), style)


def to_hide(text: str, entities: Iterable[Mention]) -> list[Hidden]:
    """Stretches in order that do not overlap. They cover the entities, and other mentions of those.

    Where entities overlap, the longest with no confidence gives its type, and after those the likeliest.
    """
    ranked = sorted(entities, key=lambda e: (e.confidence is not None, -(e.confidence or 0), e.start - e.end))
    found = _settled(text, [Hidden(each.type, each.start, each.end, text[each.start : each.end]) for each in ranked])
    inner = [Hidden(e.type, e.start, e.end, text[e.start : e.end]) for e in ranked if e.confidence is None]
    names: dict[str, Hidden] = {}
    spellings: dict[str, str] = {}
    for each in (*found, *inner):
        written = text[each.start : each.end], each.name
        first = next((names[key] for key in map(_folded, written) if key in names), each)
        for string in written:
            names.setdefault(_folded(string), first)
            if not _TOO_SHORT.fullmatch(string):
                spellings |= dict.fromkeys(_in_each_case(string), _folded(string))
    mentions = [attrs.evolve(each, name=names[_folded(text[each.start : each.end])].name) for each in found]
    if spellings:
        repeats, _ = Document(text).with_strings((key, string) for string, key in spellings.items())
        mentions += [Hidden(names[e.type].type, e.start, e.end, names[e.type].name) for e in repeats.entities]
    return _settled(text, sorted(mentions, key=lambda each: each.start - each.end))


def replaced(document: Document, hidden: Sequence[Hidden], style: Style) -> Document:
    text, pieces, entities, reach, length = document.text, [], [], 0, 0
    for each, (kind, label) in zip(hidden, _labels(hidden, style), strict=True):
        words = text[each.start : each.end]
        shown = label or _MASKED.sub(MASK, words)
        start = length + each.start - reach
        entities.append(Mention(kind, start, start + len(shown), shown))
        # A name may run over the end of a line, and the lines keep their numbers.
        line_ends = "".join(_LINE_END.findall(words)) if label else ""
        pieces += [text[reach : each.start], shown, line_ends]
        reach, length = each.end, start + len(shown) + len(line_ends)
    return Document(
        "".join([*pieces, text[reach:]]), tuple(entities), document.id, file=document.file, line=document.line
    )


def replaced_tokens(parts: Sequence[Document], hidden: Sequence[Hidden], style: Style) -> Iterator[Document]:
    """The sentences of one document, whose text was theirs with line feeds between. Each token stays one token."""
    ends, labels, base = [each.end for each in hidden], list(_labels(hidden, style)), 0
    for part in parts:
        assert part.tokenized
        tokens, owners = [], []
        for token in part.tokenized.tokens:
            at = bisect_left(ends, base + 1)
            is_hidden = at < len(hidden) and hidden[at].start < base + len(token)
            tokens.append(labels[at][1] or MASK * len(token) if is_hidden else token)
            owners.append(at if is_hidden else None)
            base += len(token) + 1
        edges = [0, *accumulate(len(list(run)) for _, run in groupby(owners))]
        entities = tuple(
            Entity(labels[owner][0], start, end)
            for start, end in pairwise(edges)
            if (owner := owners[start]) is not None
        )
        kept = part.tokenized
        yield Document.of_sentence(
            Sentence(tuple(tokens), entities, {}, kept.starts_document, file=kept.file, lines=kept.lines, id=kept.id)
        )


def _labels(hidden: Sequence[Hidden], style: Style) -> Iterator[tuple[str, str]]:
    """Each one's type and placeholder, which is empty for a mask. A numbered name keeps the type that it had first."""
    numbered: dict[str, tuple[str, str]] = {}
    counts: Counter[str] = Counter()
    for each in hidden:
        if style != "numbered":
            yield each.type, f"[{each.type}]" if style == "type" else ""
            continue
        if each.name not in numbered:
            counts[each.type] += 1
            numbered[each.name] = each.type, f"[{each.type}-{counts[each.type]}]"
        yield numbered[each.name]


def _settled(text: str, ranked: Sequence[Hidden]) -> list[Hidden]:
    """Each that overlaps none before it, widened over those that do. The white space between two winners stays."""
    taken, covered, winners = bytearray(len(text)), bytearray(len(text) + 1), []
    for each in ranked:
        covered[each.start : each.end] = ones = b"\1" * (each.end - each.start)
        if taken.find(1, each.start, each.end) < 0:
            taken[each.start : each.end] = ones
            winners.append(each)
    winners.sort(key=lambda each: each.start)
    settled, reach = [], 0
    for each, limit in zip(winners, [*(later.start for later in winners[1:]), len(text)], strict=False):
        start = max(covered.rfind(0, reach, each.start) + 1, reach)
        reach = bare if (bare := covered.find(0, each.end, limit)) >= 0 else limit
        end = each.end + len(text[each.end : reach].rstrip())
        settled.append(Hidden(each.type, start, end, each.name))
    return settled


def _in_each_case(string: str) -> list[str]:
    """One word in small letters is left, since `will` and `may` are seldom the names that `Will` and `May` are."""
    return [string, string.upper(), string.title(), *([string.lower()] if len(string.split()) > 1 else [])]


def _folded(string: str) -> str:
    return " ".join(unicodedata.normalize("NFC", string.casefold()).split())
