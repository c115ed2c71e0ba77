"""Every change of labels that the vote or the rest of the corpus speaks for, with the odds that it is needed."""

from typing import Self

import attrs
import numpy as np

from voteens import Corpus, Floats, Ints, Spans, Text
from voteens_loop.elsewhere import NO_TYPE, Uses

_PRIOR = 0.05
"""The odds that a label is wrong, before any evidence."""
_LEAST_CHANCE = 0.02
_REMOVAL = 0.25
"""Discounts the odds of a removal: an entity that the vote misses is more often a hard one than a wrong one."""
_ELSEWHERE = 0.75
"""The power that counts of the same words get. It is below 1 because the members have learned from them too."""


@attrs.frozen(eq=False)
class Edits:
    """Each replaces `gold[first:last]` by one span of `new`, or by nothing if that has `NO_TYPE`."""

    gold: Spans
    new: Spans
    firsts: Ints
    lasts: Ints
    odds: Floats
    witnesses: Ints
    """Where the same words stand with the new label, if they have that more often than the present one; or -1."""

    @classmethod
    def of(cls, corpus: Corpus, candidates: Spans, uses: Uses) -> Self:
        """`uses` are of this corpus's outermost entities, and all number their types alike."""
        gold = corpus.entities.outermost()
        usual = uses.usual()
        rivals = Spans.join([candidates, usual[~usual.found_in(candidates)]]).with_types(gold.types)
        rivals = rivals[~rivals.found_in(corpus.entities)]
        firsts, lasts = _overlapped(gold, rivals)
        held = np.maximum(_chances_of(gold, candidates), _plausibility(corpus.text, gold))
        bare = np.maximum(1 - _cover(len(corpus.text), candidates), _LEAST_CHANCE)
        standing = np.where(firsts < lasts, _least(held, firsts, lasts), _least(bare, rivals.starts, rivals.ends))
        unwanted = _REMOVAL * _least(bare, gold.starts, gold.ends)
        removals = attrs.evolve(gold, type_ids=np.full(len(gold), NO_TYPE), scores=unwanted)
        new, places = _chained(rivals, removals), np.arange(len(gold))
        for_it, against, witnesses = uses.counts(new)
        odds = np.maximum(new.scores, _LEAST_CHANCE) / np.append(standing, held)
        odds *= _PRIOR * ((for_it + 1) / (against + 1)) ** _ELSEWHERE
        firsts, lasts = np.append(firsts, places), np.append(lasts, places + 1)
        return cls(gold, new, firsts, lasts, odds, np.where(for_it > against, witnesses, -1))


def _chained(first: Spans, second: Spans) -> Spans:
    starts, ends, type_ids, scores = (
        np.append(getattr(first, name), getattr(second, name)) for name in ("starts", "ends", "type_ids", "scores")
    )
    return Spans(starts, ends, type_ids, first.types, scores, cuts=np.vstack([first.all_cuts(), second.all_cuts()]))


def _overlapped(flat: Spans, others: Spans) -> tuple[Ints, Ints]:
    (starts, ends), (other_starts, other_ends) = flat.extents(), others.extents()
    return np.searchsorted(ends, other_starts, side="right"), np.searchsorted(starts, other_ends)


def _chances_of(flat: Spans, candidates: Spans) -> Floats:
    right, chances = candidates[candidates.found_in(flat)], np.zeros(len(flat))
    chances[_overlapped(flat, right)[0]] = right.scores
    return chances


def _cover(length: int, spans: Spans) -> Floats:
    """For each token, the summed scores of the spans that hold it."""
    opened, closed = (np.bincount(edges, spans.scores, length + 1) for edges in (spans.starts, spans.ends))
    return np.cumsum(opened - closed)[:-1]


def _least(values: Floats, starts: Ints, ends: Ints) -> Floats:
    """Of each range. An empty one gives no meaningful value."""
    if not len(starts):
        return np.zeros(0)
    # The gaps between the ranges are reduced too, and thrown away.
    return np.minimum.reduceat(np.append(values, 0), np.column_stack([starts, ends]).ravel())[::2]


def _plausibility(text: Text, flat: Spans) -> Floats:
    """For each entity, from the share of its end words' other uses that are inside an entity of its type.

    Inner words are left out, since titles and long names hold any word. The root tempers shares from few uses.
    """
    type_at = _cover(len(text), attrs.evolve(flat, scores=flat.type_ids + 1.0)).round().astype(np.int64)
    words, kinds = text.word_ids.astype(np.int64), len(flat.types) + 1
    _, pairs, alike = np.unique(words * kinds + type_at, return_inverse=True, return_counts=True)
    uses = np.bincount(words)[words]
    # A word with no other use is taken to be like the other rare words of its shape.
    shapes = np.array([word[:1].isupper() + 2 * word[:1].isdigit() for word in text.words])[words]
    rare = np.ones((3, kinds))
    np.add.at(rare, (shapes[uses < 3], type_at[uses < 3]), 1)
    usual = (rare / rare.sum(axis=1, keepdims=True))[shapes, type_at]
    shares = (alike[pairs] - 1 + usual) / uses
    return np.asarray(np.sqrt(np.minimum(shares[flat.starts], shares[flat.ends - 1])))
