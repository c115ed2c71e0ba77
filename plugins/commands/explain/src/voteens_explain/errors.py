"""A model's errors on labelled text, each with its place and its reason."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import attrs

from voteens import Decision, Document, Explanation, Mention, TypeMap
from voteens_explain.records import ByPlace, Evidence, Record

_MATCHES_OF_ALL = ("nested", "lexical-inner", "covered")


def errors_in(
    batches: Iterable[tuple[Iterable[Document], Iterable[Explanation]]],
    is_scored: Iterable[bool],
    type_map: TypeMap,
    match: str,
    min_confidence: float,
) -> Iterator[Record]:
    """Each gold entity that was missed and each entity that is wrong, in the sentences that `is_scored` marks.

    A batch is gold documents, and the model's explanation of each.

    With `covered`, an error is an entity with a letter or a digit outside all those of the other side. With any other
    match, it is one that the other side does not have exactly.
    """
    flags = iter(is_scored)
    for gold, given in (pair for batch in batches for pair in zip(*batch, strict=True)):
        decisions = tuple(_as_scored(given.decisions, type_map, min_confidence))
        evidence, sentences = Evidence(attrs.evolve(given, decisions=decisions)), given.document.sentences or ()
        starts, scored = [each[0][0] for each in sentences], list(islice(flags, len(sentences)))
        right, found = list(gold.entities), [each.entity for each in decisions if each.is_in_answer]
        if match not in _MATCHES_OF_ALL:
            right, found = _outermost(right), _claims(found, right)
        compare = _not_covered if match == "covered" else _not_among
        missed = [("missed", each) for each in compare(gold.text, right, found)]
        wrong = [("wrong", each) for each in compare(gold.text, found, right)]
        gold_by_place = ByPlace((each, each) for each in gold.entities)
        for kind, entity in sorted([*missed, *wrong], key=lambda error: (error[1].start, error[1].end)):
            if scored and scored[max(bisect_right(starts, entity.start) - 1, 0)]:
                labelled = [{"type": each.type, **evidence.place(each)} for each in gold_by_place.on(entity)]
                yield {**_place(gold, entity), "error": kind, **_reason(entity, evidence), "gold": labelled}


def _as_scored(decisions: Iterable[Decision], type_map: TypeMap, least: float) -> Iterator[Decision]:
    for each in decisions:
        if (name := type_map.new_type(each.entity.type)) != "O" or each.entity.type == "O":
            renamed = attrs.evolve(each, entity=attrs.evolve(each.entity, type=name))
            is_dropped = each.reason == "replaced" and (each.entity.confidence or 0) < least
            yield attrs.evolve(renamed, reason="below", threshold=least) if is_dropped else renamed


def _key(entity: Mention) -> tuple[str, int, int]:
    return entity.type, entity.start, entity.end


def _outermost(entities: Iterable[Mention]) -> list[Mention]:
    kept: list[Mention] = []
    for each in sorted(entities, key=lambda each: (each.start, -each.end)):
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
    return kept


def _claims(found: Sequence[Mention], gold: Sequence[Mention]) -> list[Mention]:
    """The outermost, and those that give one of them a second type, unless gold has that as an inner entity."""
    outermost = _outermost(found)
    extents, inner = {(e.start, e.end) for e in outermost}, {*map(_key, gold)} - {*map(_key, _outermost(gold))}
    inner -= {*map(_key, outermost)}
    return [each for each in found if (each.start, each.end) in extents and _key(each) not in inner]


def _not_among(_: str, entities: Iterable[Mention], others: Iterable[Mention]) -> list[Mention]:
    keys = set(map(_key, others))
    return [each for each in entities if _key(each) not in keys]


def _not_covered(text: str, entities: Iterable[Mention], others: Iterable[Mention]) -> list[Mention]:
    covered = {at for each in others for at in range(each.start, each.end)}
    return [
        each
        for each in entities
        if any(at not in covered and unicodedata.category(text[at])[0] in "LMN" for at in range(each.start, each.end))
    ]


def _place(gold: Document, entity: Mention) -> Record:
    """The line is that of the entity's first token in a file of tokens, and else that on which its record starts."""
    line = entity.line or gold.line
    if gold.tokenized and gold.tokenized.lines and gold.sentences:
        line = gold.tokenized.lines[bisect_right([start for start, _ in gold.sentences[0]], entity.start) - 1]
    return {"file": gold.file, "line": line, "id": gold.id}


def _reason(entity: Mention, evidence: Evidence) -> Record:
    """That of the very candidate, if there was one. The others that overlap it are listed."""
    decisions = evidence.decisions.on(entity)
    others = [evidence.candidate(each) for each in decisions if _key(each.entity) != _key(entity)]
    if own := [each for each in decisions if _key(each.entity) == _key(entity)]:
        return evidence.candidate(own[0]) | {"rivals": others}
    why = "No member proposed it with this type and these edges." if others else evidence.why_no_candidate(entity)
    unproposed = {"chance": None, "threshold": None, "kept": False, "reason": "unproposed", "why": why}
    members = evidence.members_on(entity)
    return {"type": entity.type, **evidence.place(entity), **unproposed, "members": members, "rivals": others}
