"""The lenient matches of SemEval-2013 task 9.1, counted as nervaluate counts them."""

from typing import Literal, TypeAlias

import numpy as np

from voteens.base.arrays import Floats
from voteens.corpus.spans import Spans

Lenient: TypeAlias = Literal["partial", "type", "boundaries"]
"""Any type, with half credit for an overlap; the right type, with any overlap; any type, with the same ends."""


def lenient_credits(gold: Spans, predicted: Spans, match: Lenient) -> Floats:
    """What each predicted entity earns. From left to right, each uses up one gold entity. No gold one may nest."""
    (gold_starts, gold_ends), (starts, ends) = gold.extents(), predicted.extents()
    firsts, lasts = np.searchsorted(gold_ends, starts, side="right"), np.searchsorted(gold_starts, ends)
    wanted, used = list(zip(gold, gold_starts.tolist(), gold_ends.tolist(), strict=True)), -1
    credits = np.zeros(len(predicted))
    for index, ((kind, _, _), start, end) in enumerate(zip(predicted, starts.tolist(), ends.tolist(), strict=True)):
        overlapped = range(max(firsts[index], used + 1), lasts[index])
        if not overlapped:
            continue
        distances = {at: abs(wanted[at][1] - start) + abs(wanted[at][2] - end) for at in overlapped}
        used = overlapped[0]
        if match != "type":
            credits[index] = 1.0 if not distances[used] else 0.5 if match == "partial" else 0.0
        elif of_its_type := [at for at in overlapped if wanted[at][0][0] == kind]:
            credits[index], used = 1.0, min(of_its_type, key=distances.__getitem__)
    return credits
