"""Types that look like another output's under a different name. With no labels, only the user can say."""

from collections import Counter
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from voteens import Ballots, Notice, Spans
from voteens_consensus.poll import Mask

_LEAST_COINCIDENCES = 3
_LEAST_SHARE = 0.25
"""Of a type's entities. Numbers, say, now and then coincide with another tagger's names by chance."""


def naming_notices(ballots: Ballots, narrow: Mask) -> Iterator[Notice]:
    outputs = dict(zip(ballots.names, ballots.members, strict=True))
    types = {name: entities.type_counts() for name, entities in outputs.items()}
    users = Counter(kind for counts in types.values() for kind in counts)
    advice: dict[tuple[str, str], tuple[int, str]] = {}
    for name, other in permutations(outputs, 2):
        # A name that most outputs use is no private one.
        if any(kind not in types[other] and users[kind] <= max(len(outputs) / 2, 1) for kind in types[name]):
            for kind, (count, twin) in _twins(outputs[name], outputs[other]).items():
                if (users[kind], twin) < (users[twin], kind) and kind not in types[other]:
                    advice[name, kind] = max(advice.get((name, kind), (0, "")), (count, twin))
    for name in dict.fromkeys(name for name, _ in advice):
        options = " ".join(
            f"--map {name}:{kind}={twin}" for (owner, kind), (_, twin) in advice.items() if owner == name
        )
        yield Notice(
            f"{name} seems to have other names for the others' types, so they vote apart. If so, add {options}"
        )
    for name in (name for name, is_narrow in zip(outputs, narrow, strict=True) if not is_narrow):
        if alone := [kind for kind in types[name] if users[kind] == 1 and (name, kind) not in advice]:
            yield Notice(
                f"only {name} has {', '.join(alone[:20])}. To rename or drop a type: --map {name}:{alone[0]}=O"
            )


def _twins(entities: Spans, other: Spans) -> dict[str, tuple[int, str]]:
    """For each type, the other's type that most of its entities with the same extent have, and how many do."""
    mine, theirs = (np.column_stack(each.extents()).view("V16").ravel() for each in (entities, other))
    _, here, there = np.intersect1d(mine, theirs, return_indices=True)
    table = np.zeros((len(entities.types), len(other.types)), dtype=np.int64)
    np.add.at(table, (entities.type_ids[here], other.type_ids[there]), 1)
    rows = zip(entities.types, table, np.bincount(entities.type_ids, minlength=len(entities.types)), strict=True)
    return {
        kind: (int(row.max()), other.types[row.argmax()])
        for kind, row, count in rows
        if row.max() >= max(_LEAST_COINCIDENCES, row.sum() / 2, _LEAST_SHARE * count)
    }
