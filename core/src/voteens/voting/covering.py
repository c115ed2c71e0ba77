"""Settling overlaps so that nothing which an entity covered is left bare."""

import numpy as np

from voteens.base.arrays import Bools, ranges
from voteens.corpus.nesting import Nesting
from voteens.corpus.scoring import Match
from voteens.corpus.spans import Spans
from voteens.voting.candidates import Overlaps


def winners(spans: Spans, nesting: Nesting | None, match: Match = "nested") -> Bools:
    """The likeliest of the spans, given in order, that can stand together. They nest only if the match can tell."""
    may_nest = nesting and match in ("nested", "lexical-inner", "covered")
    overlaps = Overlaps.among(spans, "nested", nesting.pairs) if nesting and may_nest else Overlaps.among(spans)
    return overlaps.resolve(spans.scores)


def widened(spans: Spans, wins: Bools) -> Spans:
    """The winners among spans that are in order. The outermost are widened to cover what the losers did too."""
    if wins.all():
        return spans
    starts, ends = spans.extents()
    reach = np.maximum.accumulate(ends)
    opens = starts >= np.append(0, reach[:-1])
    lefts, rights, clusters = starts[opens], reach[np.roll(opens, -1)], np.cumsum(opens) - 1
    outer = np.flatnonzero(wins)
    outer = outer[starts[outer] >= np.append(0, np.maximum.accumulate(ends[outer])[:-1])]
    is_first = np.diff(clusters[outer], prepend=-1) > 0
    ends[outer] = np.where(np.roll(is_first, -1), rights[clusters[outer]], np.roll(starts[outer], -1))
    starts[outer] = np.where(is_first, lefts[clusters[outer]], starts[outer])
    return spans.with_extents(starts, ends)[wins]


def laid_over(top: Spans, others: Spans, nesting: Nesting | None = None) -> Spans:
    """`top`, which do not overlap, and of each other entity the parts outside them, or all if it can nest with them."""
    if not len(top):
        return others
    if nesting:
        clashes = Overlaps.among(both := Spans.join([top, others]), "nested", nesting.pairs)
        is_cut = others.found_in(both[np.union1d(clashes.firsts, clashes.seconds)])
        return Spans.join([laid_over(top, others[is_cut]), others[~is_cut]]).distinct()
    (top_starts, top_ends), (starts, ends) = top.extents(), others.extents()
    gap_starts, gap_ends = np.append(0, top_ends), np.append(top_starts, np.iinfo(np.int64).max)
    firsts, lasts = gap_ends.searchsorted(starts, side="right"), gap_starts.searchsorted(ends)
    owners, gaps = np.repeat(np.arange(len(others)), lasts - firsts), ranges(firsts, lasts)
    starts, ends = np.maximum(starts[owners], gap_starts[gaps]), np.minimum(ends[owners], gap_ends[gaps])
    return Spans.join([top, others[owners].with_extents(starts, ends)[starts < ends]])
