"""Between a document and the record of `Doc.to_json()`."""

import re
from bisect import bisect_right
from itertools import pairwise
from typing import Any

from voteens import Document, Mention, Source, other_fields

GROUP = "sc"
"""The span categoriser's default key. Entities that overlap go here, as `ents` cannot hold them."""

OWN_KEYS = ("ents", "spans", "sents", "underscore_token", "underscore_span")
_SHAPE = '{"text": "Mira left.", "ents": [{"start": 0, "end": 4, "label": "PER"}]}'
# A longer document with no sentence marked is better cut afresh than read as one sentence.
_LONGEST_UNMARKED = 200
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~]+|\S")


def from_record(source: Source, line: int, record: Any) -> Document:
    if not isinstance(record, dict) or "text" not in record:
        raise source.error(line, f'this record has no "text". A line is like {_SHAPE}')
    groups = record.get("spans") or {}
    if not isinstance(groups, dict):
        raise source.error(line, '"spans" must be an object with a list for each group.')
    found: dict[str, Mention] = {}
    for items in (record.get("ents", []), groups.get(GROUP, [])):
        for item in _extents(source, line, items):
            mention = Mention(
                item.get("label", ""), item["start"], item["end"], item.get("text", ""), item.get("score")
            )
            found.setdefault(repr((mention.type, mention.start, mention.end)), mention)
    if others := [name for name, items in groups.items() if name != GROUP and items]:
        source.repair(line, f"a document has a span group other than '{GROUP}'", "it is not read", others[0])
    tokens = [(each["start"], each["end"]) for each in _extents(source, line, record.get("tokens", []))]
    starts = [each["start"] for each in _extents(source, line, record.get("sents", []))]
    sentences: dict[int, list[tuple[int, int]]] = {}
    for token in tokens if starts or len(tokens) <= _LONGEST_UNMARKED else ():
        sentences.setdefault(bisect_right(starts, token[0]), []).append(token)
    abstains = "ents" not in record and GROUP not in groups
    entities, cut = tuple(found.values()), list(sentences.values()) or None
    known_id, fields = record.get("id"), other_fields(record, OWN_KEYS)
    return Document(record["text"], entities, known_id, abstains=abstains, sentences=cut, line=line, fields=fields)


def _extents(source: Source, line: int, items: Any) -> list[dict[str, Any]]:
    if isinstance(items, list) and all(
        isinstance(each, dict) and type(each.get("start")) is type(each.get("end")) is int for each in items
    ):
        return items
    raise source.error(
        line, f'each entity, token and sentence needs whole numbers as "start" and "end". A line is like {_SHAPE}'
    )


def to_record(document: Document) -> dict[str, Any]:
    tokens = _tokens(document)
    record: dict[str, Any] = {} if document.id is None else {"id": document.id}
    record["text"] = document.text
    if not document.abstains:
        ordered = sorted(document.entities, key=lambda each: (each.start, -each.end))
        spans: list[dict[str, Any]] = [{"start": each.start, "end": each.end, "label": each.type} for each in ordered]
        outer: list[dict[str, Any]] = []
        record["ents"] = outer
        for span in spans:
            if not outer or span["start"] >= outer[-1]["end"]:
                outer.append(span)
        if len(outer) < len(spans):
            record["spans"] = {GROUP: [span | {"kb_id": ""} for span in spans]}
    if sentences := document.given_sentences():
        firsts = {0, *(sentence[0][0] for sentence in sentences[1:] if sentence)}
        breaks = [at for at, (start, _) in enumerate(tokens) if start in firsts]
        record["sents"] = [
            {"start": tokens[a][0], "end": tokens[b - 1][1]} for a, b in pairwise([*breaks, len(tokens)])
        ]
    record["tokens"] = [{"id": at, "start": start, "end": end} for at, (start, end) in enumerate(tokens)]
    return record | other_fields(document.fields, OWN_KEYS)


def _tokens(document: Document) -> list[tuple[int, int]]:
    """In spaCy an entity is whole tokens, and all but one space after a token is a token too."""
    text = document.text
    given = [place for each in document.given_sentences() or () for place in each]
    words = given or [found.span() for found in _WORD.finditer(text)]
    starts, ends = {each.start for each in document.entities}, {each.end for each in document.entities}
    edges = {0, len(text), *starts, *ends, *(edge for word in words for edge in word)}
    tokens: list[tuple[int, int]] = []
    for start, end in pairwise(sorted(edges)):
        follows_a_token = bool(tokens) and tokens[-1][1] == start
        start += follows_a_token and text[start] == " " and start not in starts and start + 1 not in ends
        if start < end:
            tokens.append((start, end))
    return tokens
