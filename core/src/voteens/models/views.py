"""From what a learner found in each flat view to one answer, in which entities may nest."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from voteens.base.arrays import Ints
from voteens.corpus.nesting import Nesting
from voteens.corpus.spans import Spans, concatenated
from voteens.voting.candidates import Candidates, settled


def join_views(views: Sequence[Sequence[Spans]], nesting: Nesting, token_count: int) -> list[Spans]:
    """For each variant, the entities of all the views that can stand together. `views` is `[view][variant]`.

    An entity's score is the mean over the views, in which one that did not find it counts as 0. Where entities overlap
    the views are meant to differ, so only those that found it count.
    """
    if not any(len(spans.starts) for view in views for spans in view):
        return list(views[0])
    # The variants are laid end to end, so that one pass serves them all.
    shifts = np.arange(len(views[0]) + 1) * token_count
    found = Candidates.of([_end_to_end(view, shifts[:-1]) for view in views])
    spans, given = found.spans, np.append(found.proposals.scores, 0.0)[found.places]
    overlaps = np.zeros(len(spans), dtype=bool)
    overlaps[:-1] = spans.starts[1:] < spans.ends[:-1]
    overlaps[1:] |= spans.starts[1:] < np.maximum.accumulate(spans.ends)[:-1]
    scores = given.sum(axis=1) / np.where(overlaps, found.proposed_by.sum(axis=1), len(views))
    kept = Spans(spans.starts, spans.ends, spans.type_ids, spans.types, scores)
    kept = settled(kept, nesting) if overlaps.any() else kept
    starts, ends = kept.starts % token_count, (kept.ends - 1) % token_count + 1
    return [
        Spans(starts[a:b], ends[a:b], kept.type_ids[a:b], kept.types, kept.scores[a:b])
        for a, b in pairwise(kept.starts.searchsorted(shifts).tolist())
    ]


def _end_to_end(variants: Sequence[Spans], shifts: Ints) -> Spans:
    joined, shift = concatenated(variants), shifts.repeat([len(spans.starts) for spans in variants])
    return Spans(joined.starts + shift, joined.ends + shift, joined.type_ids, joined.types, joined.scores)
