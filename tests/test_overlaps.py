"""Listing candidates and choosing among those that overlap, against the same done with sets and loops."""

import attrs
import numpy as np
import pytest
from ballots import random_ballots
from hypothesis import given
from hypothesis import strategies as st

from voteens import Candidates, Overlaps

seeds = st.integers(0, 10**6)


@given(seeds, st.booleans())
def test_each_proposal_is_listed_once_with_those_who_made_it(seed, by_type):
    members = random_ballots(seed)[0].members
    candidates = Candidates.of(members, by_type=by_type)

    def keys(spans):
        return [(start, -end, kind if by_type else "") for kind, start, end in spans]

    listed = keys(candidates.spans)
    assert listed == sorted({key for member in members for key in keys(member)})
    assert candidates.proposed_by.tolist() == [[key in keys(member) for member in members] for key in listed]
    for member, places in zip(members, candidates.places.T, strict=True):
        assert list(candidates.proposals[places[places >= 0]]) == list(member)


@pytest.mark.parametrize("policy", ["flat", "nested"])
@given(seeds)
def test_the_best_are_kept_first_unless_they_clash(policy, seed):
    spans = Candidates.of(random_ballots(seed, members=6)[0].members).spans
    scores = np.random.default_rng(seed).integers(5, size=(len(spans), 3)).astype(float)
    tokens = [set(range(start, end)) for _, start, end in spans]

    def clash(one, other):
        return one & other and not (policy == "nested" and (one < other or other < one))

    overlaps = Overlaps.among(spans, policy)
    for column, together in zip(scores.T, overlaps.resolve(scores, 0.5).T, strict=True):
        kept = []
        for place in sorted(np.flatnonzero(column > 0.5), key=lambda place: -column[place]):
            kept += [] if any(clash(tokens[place], tokens[other]) for other in kept) else [place]
        assert np.flatnonzero(overlaps.resolve(column, 0.5)).tolist() == sorted(kept)
        assert np.flatnonzero(together).tolist() == sorted(kept)


def test_parts_of_one_token_overlap_only_if_their_characters_do():
    token = random_ballots(0)[1][np.array([0, 0, 0])]
    parts = attrs.evolve(token, ends=token.starts + 1, cuts=np.array([[0, 3], [2, 5], [5, 0]]))
    assert Overlaps.among(parts).resolve(np.array([3.0, 2.0, 1.0])).tolist() == [True, False, True]
