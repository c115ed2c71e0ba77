"""Where entities nest: which gold entities a suggested one would replace. Most can stand beside it."""

import numpy as np

from voteens import Candidates, Floats, Ints, Nesting, Overlaps, Spans

_DOUBTED = 0.5


def displaced(gold: Spans, chances: Floats, rivals: Spans) -> tuple[Ints, Ints]:
    """Pairs of a rival's place and a gold entity's, by rival. `chances` are those of the gold entities.

    A rival replaces what it cannot stand beside. If there is nothing, it replaces the most doubted entity that it may
    correct: one with its extent, or with its type and one of its ends.
    """
    listed = Candidates.of([gold, rivals])
    clashing = _pairs(listed, Overlaps.among(listed.spans, "nested", Nesting.of(gold).pairs))
    rival, other = _pairs(listed, Overlaps.among(listed.spans))
    same_start, same_end = (a[rival] == b[other] for a, b in zip(rivals.extents(), gold.extents(), strict=True))
    is_alike = (same_start & same_end) | ((same_start | same_end) & (rivals.type_ids[rival] == gold.type_ids[other]))
    is_doubted = chances[other] < np.minimum(rivals.scores[rival], _DOUBTED)
    alike = np.flatnonzero(is_alike & is_doubted & ~np.isin(rival, clashing[0]))
    alike = alike[np.argsort(chances[other[alike]], kind="stable")]
    worst = alike[np.unique(rival[alike], return_index=True)[1]]
    rival, other = np.append(clashing[0], rival[worst]), np.append(clashing[1], other[worst])
    order = np.lexsort((other, rival))
    return rival[order], other[order]


def _pairs(listed: Candidates, overlaps: Overlaps) -> tuple[Ints, Ints]:
    """The overlaps between a rival and a gold entity, as places among the rivals and among the gold entities."""
    one, other = np.append(overlaps.firsts, overlaps.seconds), np.append(overlaps.seconds, overlaps.firsts)
    rival, gold = listed.places[one, 1], listed.places[other, 0]
    is_mixed = (rival >= 0) & (gold >= 0)
    return rival[is_mixed] - listed.proposed_by[:, 0].sum(), gold[is_mixed]
