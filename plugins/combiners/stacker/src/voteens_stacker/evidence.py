"""The candidates, and what is known of each: who is for it and who against, its words, and their record."""

from functools import cached_property
from typing import Self

import attrs
import numpy as np

from voteens import Ballots, Floats, Ints, Spans, Text
from voteens_stacker import member_facts, place_facts, word_facts
from voteens_stacker.keys import Keys, mixed, word_keys
from voteens_stacker.proposals import NO_KIND, Proposals
from voteens_stacker.record import Record, cut_keys

_LENGTH, _FIRST, _LAST, _BEFORE, _AFTER = 0, 3, 4, 6, 8
_EDGE_PAIRS = np.array(
    [(_BEFORE, _FIRST), (_LAST, _AFTER), (_FIRST, _AFTER), (_BEFORE, _AFTER), (_LENGTH, _FIRST), (_LENGTH, _AFTER)]
)
"""Columns of a candidate's spelling that are also weighed together, where entities nest."""


@attrs.frozen(eq=False)
class TypedCandidates:
    """Each proposed extent, once for every type that one of its proposers' names may stand for."""

    spans: Spans
    kinds: Ints
    by_member: Floats
    """`[candidates, 5, members]`: its support for this type; that times its score's logit; whether it proposed the
    extent; and its support for this type on an overlapping extent, and whether it proposed one."""
    overall: Floats
    """`[candidates, facts]`, of all the members together."""
    may_nest: bool = False

    @classmethod
    def of(cls, proposals: Proposals, meanings: Floats, blocks: Ints, ballots: Ballots, types: tuple[str, ...]) -> Self:
        """`blocks` says which of `meanings` each extent goes by."""
        kinds, scores, members = proposals.kinds, proposals.scores, proposals.kinds.shape[1]
        meanings, blocks = np.ascontiguousarray(meanings, np.float32), np.ascontiguousarray(blocks, np.int64)
        backing = np.zeros((len(blocks), len(types)), dtype=np.float32)
        member_facts.add_backing(kinds, meanings, blocks, backing)
        if twins := proposals.twins:
            member_facts.add_backing(twins.kinds, meanings, blocks, backing)
        extents, type_ids = backing.nonzero()
        among = proposals.spans
        cuts = None if among.cuts is None else among.cuts[extents]
        spans = Spans(
            among.starts[extents], among.ends[extents], type_ids.copy(), types, among.scores[extents], cuts=cuts
        )

        by_member = np.zeros((len(extents), 5, members), dtype=np.float32)
        overall = np.zeros((len(extents), member_facts.OVERALL), dtype=np.float32)
        given = kinds, scores, meanings, blocks, extents, type_ids
        lefts, rights = (among.starts, among.ends) if cuts is None else among.extents()
        member_facts.of_rivals(lefts, rights, *given, by_member, overall)
        kinds = kinds.take(extents, axis=0)
        if twins:  # Of a member's two entities on the extent, the one that is more like the candidate speaks.
            blocks, backing = blocks[extents], backing[extents]
            own, other = (meanings[blocks[:, None], each, type_ids[:, None]] for each in (kinds, twins.kinds[extents]))
            kinds = np.where(other > own, twins.kinds[extents], kinds)
            scores = np.where(other > own, twins.scores[extents], scores[extents])
            given = kinds, scores, meanings, blocks, np.arange(len(extents)), type_ids
        member_facts.of_proposers(*given, backing, ballots.abstained_on(spans), by_member, overall)
        return cls(spans, kinds, by_member, overall, ballots.nesting is not None)

    @cached_property
    def proposed(self) -> Floats:
        """`[candidates, members]`: 1 where the member proposed the extent."""
        return np.asarray(self.kinds != NO_KIND, dtype=np.float32)


@attrs.frozen(eq=False)
class Evidence:
    numbers: Floats
    """`[candidates, facts]`."""
    votes: Keys
    """`[candidates, facts]`: the type, and each member's name for the extent together with the type."""
    words: Keys
    """`[candidates, facts]`: its words, shape and neighbours, each alone and together with the type."""

    @classmethod
    def of(cls, candidates: TypedCandidates, text: Text | None, record: Record | None, *, spelt: bool) -> Self:
        """`words` is empty unless it is to be `spelt`."""
        spans, count = candidates.spans, len(candidates.spans)
        of_members, overall = candidates.by_member.reshape(count, -1), candidates.overall
        known = of_members.shape[1] + overall.shape[1]
        has_words = text is not None and record is not None
        numbers = np.zeros((count, known + 3 + word_facts.NUMBERS * has_words), dtype=np.float32)
        spelling = np.empty((count, 1 + word_facts.KEYS * has_words), dtype=np.int64)
        word_facts.with_lengths(of_members, overall, spans.starts, spans.ends, numbers, spelling)
        if spans.cuts is not None:
            numbers[:, known + 1 : known + 3] = spans.cuts > 0
        if text is not None and record is not None:
            _add_words(spans, text, record, numbers[:, known + 3 :], spelling[:, 1:])
        votes = np.empty((count, candidates.kinds.shape[1] + 1), dtype=np.int64)
        words = np.empty((count, 2 * spelling.shape[1] * spelt), dtype=np.int64)
        word_facts.with_types(candidates.kinds, spans.type_ids, spelling, NO_KIND, votes, words)
        if candidates.may_nest:
            more_numbers, more_votes = _places(candidates)
            numbers, votes = np.hstack([numbers, more_numbers]), np.hstack([votes, more_votes])
            if has_words and spelt:
                pairs = mixed(*words[:, _EDGE_PAIRS].transpose(2, 0, 1))
                words = np.ascontiguousarray(np.hstack([words, pairs]))
        return cls(numbers, votes, words)


def _places(candidates: TypedCandidates) -> tuple[Floats, Keys]:
    spans = candidates.spans
    numbers = np.zeros((len(spans), place_facts.NUMBERS), dtype=np.float32)
    keys = np.zeros((len(spans), place_facts.KEYS), dtype=np.int64)
    support = candidates.by_member[:, member_facts.SUPPORT]
    place_facts.describe(*spans.extents(), spans.type_ids, support, candidates.overall[:, -1], numbers, keys)
    return numbers, keys


def _add_words(spans: Spans, text: Text, record: Record, numbers: Floats, spelling: Keys) -> None:
    words, word_ids, places = text.words, text.word_ids, (spans.starts, spans.ends)
    rows, wanted = np.zeros(len(words), dtype=np.int64), np.empty(len(words), dtype=np.int64)
    count = word_facts.number_words(word_ids, *places, rows, wanted)
    described = word_keys(map(words.__getitem__, wanted[:count].tolist()))
    of_text = np.ascontiguousarray(text.offsets, np.int64), word_ids, rows, described
    word_facts.describe(
        *record.tables(spans.starts), *of_text, *places, spans.type_ids, cut_keys(spans), numbers, spelling
    )
