"""How far each label is from what the vote and the rest of the corpus say, and the changes that they speak for."""

from typing import Self

import attrs
import numpy as np

from voteens import Candidates, Corpus, Floats, Ints, Spans
from voteens_loop.displacing import displaced
from voteens_loop.elsewhere import NO_TYPE, Uses

_REMOVAL = 0.25
"""Discounts the case for a removal: an entity that the vote misses is more often a hard one than a wrong one."""


def doubt_by_sentence(corpus: Corpus, candidates: Spans, uses: Uses, *, nested: bool = False) -> Floats:
    """What ranks the sentences. The powers let one wide gap outweigh many narrow ones.

    Each gold entity and each candidate adds the fourth power of the gap between its label, 1 or 0, and its chance. Each
    place where an entity's words stand adds the square of the share of all their places that are labelled otherwise.
    """
    gold, rivals = _judged(corpus, nested), candidates[~candidates.found_in(corpus.entities)]
    starts = np.concatenate([gold.starts, rivals.starts, uses.places.starts])
    doubts = np.concatenate([(1 - _chances_of(gold, candidates)) ** 4, rivals.scores**4, uses.dissent() ** 2])
    return np.bincount(corpus.text.sentence_ids[starts], doubts, corpus.text.sentence_count).astype(float)


@attrs.frozen(eq=False)
class Edits:
    """Each replaces `gold[first:last]` by one span of `new`, or by nothing if that has `NO_TYPE`."""

    gold: Spans
    new: Spans
    firsts: Ints
    lasts: Ints
    margins: Floats
    """From -2 to 2: the chance of the new label and its share among the same words, less those of the present one."""
    witnesses: Ints
    """Where the same words stand with the new label, if they have that more often than the present one; or -1."""

    @classmethod
    def of(cls, corpus: Corpus, candidates: Spans, uses: Uses, *, nested: bool = False) -> Self:
        """`uses` are of this corpus's outermost entities, and all number their types alike."""
        gold = _judged(corpus, nested)
        usual = uses.usual()
        rivals = Spans.join([candidates, usual[~usual.found_in(candidates)]]).with_types(gold.types)
        rivals = rivals[~rivals.found_in(corpus.entities)]
        held = _chances_of(gold, candidates)
        firsts: Ints
        lasts: Ints
        if nested:
            # The entities that a rival replaces need not be neighbours, so each rival gets a copy of its own.
            owners, replaced = displaced(gold, held, rivals)
            bounds = len(gold) + owners.searchsorted(np.arange(len(rivals) + 1))
            firsts, lasts, listed = bounds[:-1], bounds[1:], np.append(np.arange(len(gold)), replaced)
            absent, unwanted = 1 - rivals.scores, 1 - held
        else:
            (firsts, lasts), listed = overlapped(gold, rivals), np.arange(len(gold))
            bare = np.maximum(1 - _cover(len(corpus.text), candidates), 0)
            absent, unwanted = _least(bare, rivals.starts, rivals.ends), _least(bare, gold.starts, gold.ends)
        standing = np.where(firsts < lasts, _least(held[listed], firsts, lasts), absent)
        removals = attrs.evolve(gold, type_ids=np.full(len(gold), NO_TYPE), scores=_REMOVAL * unwanted)
        new, places = _chained(rivals, removals), np.arange(len(gold))
        for_it, against, witnesses = uses.counts(new)
        margins = new.scores - np.append(standing, held) + (for_it - against) / (for_it + against + 1)
        firsts, lasts = np.append(firsts, places), np.append(lasts, places + 1)
        return cls(gold[listed], new, firsts, lasts, margins, np.where(for_it > against, witnesses, -1))


def overlapped(flat: Spans, others: Spans) -> tuple[Ints, Ints]:
    """For each of the others, the range of the flat spans that it overlaps."""
    (starts, ends), (other_starts, other_ends) = flat.extents(), others.extents()
    return np.searchsorted(ends, other_starts, side="right"), np.searchsorted(starts, other_ends)


def _chained(first: Spans, second: Spans) -> Spans:
    starts, ends, type_ids, scores = (
        np.append(getattr(first, name), getattr(second, name)) for name in ("starts", "ends", "type_ids", "scores")
    )
    return Spans(starts, ends, type_ids, first.types, scores, cuts=np.vstack([first.all_cuts(), second.all_cuts()]))


def _judged(corpus: Corpus, nested: bool) -> Spans:
    """The entities that the run learned."""
    return corpus.entities.distinct() if nested else corpus.entities.outermost()


def _chances_of(gold: Spans, candidates: Spans) -> Floats:
    listed, chances = Candidates.of([gold, candidates]), np.zeros(len(gold))
    own, proposed = listed.places[listed.proposed_by.all(axis=1)].T
    chances[own] = listed.proposals.scores[proposed]
    return chances


def _cover(length: int, spans: Spans) -> Floats:
    """For each token, the summed scores of the spans that hold it."""
    opened, closed = (np.bincount(edges, spans.scores, length + 1) for edges in (spans.starts, spans.ends))
    return np.cumsum(opened - closed)[:-1]


def _least(values: Floats, starts: Ints, ends: Ints) -> Floats:
    """The least value in each range. An empty range gives no meaningful value."""
    if not len(starts):
        return np.zeros(0)
    # The gaps between the ranges are reduced too, and thrown away.
    return np.minimum.reduceat(np.append(values, 0), np.column_stack([starts, ends]).ravel())[::2]
