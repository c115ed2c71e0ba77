"""The compiled loops of `TypedCandidates`, which describes their results."""

import math

import numpy as np

from voteens import Floats, Ints, compiled
from voteens_stacker.proposals import NO_KIND

_SURE = 1e-4
"""A score is kept this far from 0 and 1."""
SUPPORT, LOGIT, PROPOSED, RIVAL_SUPPORT, RIVAL_PROPOSED = range(5)
_OF_MEMBER, _OF_RIVALS, _OTHERS = 5, 6, 7
OVERALL = _OF_MEMBER + _OF_RIVALS + _OTHERS
_GIVEN = "int64[:, ::1], float32[:, ::1], float32[:, :, ::1], int64[::1], int64[:], int64[:]"


@compiled("int64[:, ::1], float32[:, :, ::1], int64[::1]", "float32[:, ::1]", checked=True)
def add_backing(kinds: Ints, meanings: Floats, blocks: Ints, backing: Floats) -> None:
    """`[extents, types]`: the support of all members for each."""
    for extent in range(len(kinds)):
        for kind in kinds[extent]:
            for type_id in range(backing.shape[1]):
                backing[extent, type_id] += meanings[blocks[extent], kind, type_id]


@compiled(
    f"int64[::1], int64[::1], {_GIVEN}",
    "float32[:, :, ::1], float32[:, ::1]",
    checked=True,
)
def of_rivals(
    lefts: Ints,
    rights: Ints,
    kinds: Ints,
    scores: Floats,
    meanings: Floats,
    blocks: Ints,
    extents: Ints,
    type_ids: Ints,
    by_member: Floats,
    overall: Floats,
) -> None:
    """Each fact is the greatest among the other extents that overlap the candidate's."""
    members, first = kinds.shape[1], 0
    for row, extent in enumerate(extents):
        left, right = lefts[extent], rights[extent]
        while first < extent and rights[first] <= left:
            first += 1
        for rival in range(first, len(lefts)):
            if lefts[rival] >= right:
                break
            if rival == extent or rights[rival] <= left:
                continue
            share = support = score = 0.0
            for member in range(members):
                if kinds[rival, member] != NO_KIND:
                    meaning = meanings[blocks[extent], kinds[rival, member], type_ids[row]]
                    by_member[row, RIVAL_SUPPORT, member] = max(by_member[row, RIVAL_SUPPORT, member], meaning)
                    by_member[row, RIVAL_PROPOSED, member] = 1
                    share, support, score = share + 1, support + meaning, score + scores[rival, member]
            before, after = lefts[rival] - left, rights[rival] - right
            facts = share * (before < 0), share * (before > 0), share * (after > 0), share * (after < 0), support, score
            for fact in range(_OF_RIVALS):
                overall[row, _OF_MEMBER + fact] = max(overall[row, _OF_MEMBER + fact], facts[fact] / members)


@compiled(
    f"{_GIVEN}, float32[:, ::1], boolean[:, :]",
    "float32[:, :, ::1], float32[:, ::1]",
    checked=True,
)
def of_proposers(
    kinds: Ints,
    scores: Floats,
    meanings: Floats,
    blocks: Ints,
    extents: Ints,
    type_ids: Ints,
    backing: Floats,
    absent: np.ndarray,
    by_member: Floats,
    overall: Floats,
) -> None:
    """The rest, after `of_rivals`."""
    members = kinds.shape[1]
    for row, extent in enumerate(extents):
        logits = proposers = surest = sureness = answering = top = total = 0.0
        for member in range(members):
            answering += not absent[row, member]
            if kinds[extent, member] != NO_KIND:
                support, score = meanings[blocks[extent], kinds[extent, member], type_ids[row]], scores[extent, member]
                bounded = min(max(score, _SURE), 1 - _SURE)
                logit = math.log(bounded / (1 - bounded)) / 4 if score > 0 else 0.0
                by_member[row, SUPPORT, member], by_member[row, LOGIT, member] = support, support * logit
                by_member[row, PROPOSED, member] = 1
                logits, proposers = logits + logit, proposers + 1
                surest, sureness = max(surest, support * score), sureness + support * score
        answering = max(answering, 1)
        for fact in range(_OF_MEMBER):
            mean = 0.0
            for member in range(members):
                mean += by_member[row, fact, member]
            overall[row, fact] = mean / answering
            for member in range(members):
                if absent[row, member]:  # A member that gave no answer is taken to think as the others do.
                    by_member[row, fact, member] = mean / answering
        for each in backing[extent]:
            top, total = max(top, each), total + each
        backed = backing[extent, type_ids[row]]
        shares = backed / top, (top - backed) / members, answering / members, backed / total
        for fact, value in enumerate(shares + (logits / proposers, surest, sureness / members)):  # noqa: RUF005
            overall[row, _OF_MEMBER + _OF_RIVALS + fact] = value
