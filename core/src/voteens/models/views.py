"""From what a learner found in each flat view to one answer, in which entities may nest."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from voteens.corpus.nesting import Nesting
from voteens.corpus.spans import Spans, concatenated
from voteens.voting.candidates import Candidates, settled


def join_views(views: Sequence[Sequence[Spans]], nesting: Nesting, token_count: int) -> list[Spans]:
    """For each variant, the entities of all the views that can stand together. `views` is `[view][variant]`.

    An entity's score is the mean of the views' scores. A view that found something else inside it or round it has no
    say, and one that found nothing there says 0.
    """
    # The variants are laid end to end, so that one pass serves them all.
    shifts = np.arange(len(views[0]) + 1) * token_count
    laid = [concatenated(each).moved(shifts[:-1].repeat([len(spans) for spans in each])) for each in views]
    found = Candidates.of(laid)
    spans, given = found.spans, np.append(found.proposals.scores, 0.0)[found.places]
    overlaps = np.append(spans.starts[1:] < spans.ends[:-1], False)[: len(spans)]
    overlaps[1:] |= spans.starts[1:] < np.maximum.accumulate(spans.ends)[:-1]
    scores = given.sum(axis=1) / np.where(overlaps, found.proposed_by.sum(axis=1), len(views))
    kept = settled(Spans(spans.starts, spans.ends, spans.type_ids, spans.types, scores), nesting)
    starts, ends, bounds = (
        kept.starts % token_count,
        (kept.ends - 1) % token_count + 1,
        kept.starts.searchsorted(shifts),
    )
    return [
        Spans(starts[a:b], ends[a:b], kept.type_ids[a:b], kept.types, kept.scores[a:b])
        for a, b in pairwise(bounds.tolist())
    ]
