import attrs
import numpy as np
import pytest

from voteens import Ballots, LabelSet, Spans
from voteens_consensus.consensus import Consensus

TYPES = ("LOC", "PER")
STARTS = np.arange(400) * 4
GOLD = Spans(STARTS, STARTS + 2, np.arange(400) % 2, TYPES)


def tagger(seed, misses=(0.2, 0.2)):
    """It misses this share of each type, and finds as many that are not there."""
    rng = np.random.default_rng(seed)
    missed, invented = rng.random((2, 400)) < np.array(misses)[GOLD.type_ids]
    return Spans.join([GOLD[~missed], GOLD[invented].moved(2)])


def combined(members, scheme="bio", abstained=None):
    ballots = Ballots.of(members, np.arange(401) * 4, LabelSet(TYPES, scheme))
    ballots = attrs.evolve(ballots, abstained=abstained)
    rule = Consensus().learn(ballots, Spans.from_triples([]), np.random.default_rng(0))
    return rule, Consensus().vote(rule, ballots)


def f1(found):
    return 2 * len(set(found) & set(GOLD)) / (len(found) + len(GOLD))


def test_trust_follows_each_members_skill_on_each_type_and_the_vote_beats_the_best():
    members = [tagger(0, (0.1, 0.5)), tagger(1, (0.5, 0.1)), *map(tagger, (2, 3, 4)), tagger(5, (0.7, 0.7))]
    rule, voted = combined(members)
    assert rule.weights[0, 0] > rule.weights[0, 1]
    assert rule.weights[1, 0] < rule.weights[1, 1]
    assert rule.weights.argmin(axis=0).tolist() == [5, 5]
    assert 0 < rule.weights.min() < rule.weights.max() < 1
    assert f1(voted) > max(map(f1, members))
    right = voted.found_in(GOLD)
    assert 0 < voted.scores[~right].mean() < voted.scores[right].mean() < voted.scores.max() == 1
    assert not rule.warnings


def test_copies_of_a_poor_output_change_nothing():
    members = [tagger(0, (0.6, 0.6)), tagger(1), tagger(2), tagger(3)]
    (_, once), (rule, thrice) = combined(members), combined([*members, members[0], members[0]])
    assert list(thrice) == list(once)
    assert thrice.scores == pytest.approx(once.scores)
    assert [warning[:18] for warning in rule.warnings] == ["Outputs 1, 5 and 6"]


def test_a_near_copy_counts_once_but_good_taggers_that_all_agree_closely_do_not():
    members = [tagger(0), tagger(1), tagger(2)]
    rule, _ = combined([*members, members[1][np.arange(5, len(members[1]))]])
    assert "2 and 4, in the order given, are near duplicates" in rule.warnings[0]
    assert not combined([tagger(seed, (0.012, 0.012)) for seed in range(5)])[0].warnings


def test_an_abstention_is_no_vote_against_and_costs_no_trust():
    whole = [tagger(seed) for seed in range(5)]
    members = [whole[0], *(each[each.starts < 800] for each in whole[1:])]
    abstained = np.zeros((5, 1600), dtype=bool)
    abstained[1:, 800:] = True
    rule, voted = combined(members, abstained=abstained)
    assert list(voted[voted.starts >= 800]) == list(whole[0][whole[0].starts >= 800])
    assert rule.weights == pytest.approx(combined(whole)[0].weights, abs=0.05)
    assert combined(members)[1].starts.max() < 800


def test_entities_inside_one_token_are_told_apart_by_their_characters():
    halves = Spans(np.array([0, 0]), np.array([1, 1]), np.array([0, 0]), TYPES, cuts=np.array([[0, 3], [4, 0]]))
    _, voted = combined([Spans.from_triples([("LOC", 0, 1)]), halves, halves])
    assert voted.cuts.tolist() == [[0, 3], [4, 0]]


def test_two_outputs_are_too_few_to_judge():
    assert "fewer than three" in combined([tagger(0), tagger(1)])[0].warnings[0]


def test_beside_general_members_a_rule_keeps_its_own_type_and_its_silence_costs_nothing():
    taggers = [tagger(seed).with_types(["PER"]) for seed in range(3)]
    rule = GOLD[(GOLD.type_ids == 0) & (GOLD.starts < 200)]
    (learned, voted), (_, alone) = combined([*taggers, rule]), combined(taggers)
    assert learned.state["narrow"].tolist() == [False, False, False, True]
    assert set(voted) == set(rule) | set(alone)
