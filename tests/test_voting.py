from collections import Counter

import attrs
import numpy as np
import pytest
from ballots import random_ballots, slow_token_vote
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.metrics import f1_score

from voteens import Ballots, LabelSet, Score, Spans
from voteens.corpus.scoring import score
from voteens.models.confidence import Calibration, reliability
from voteens.plugins.registry import Registry
from voteens.voting.baselines import baselines
from voteens.voting.encodings import BinaryVote, RealVote, SpanVote, SparseVote
from voteens.voting.search import Pick

BASELINES = {spec.name: spec for spec in baselines("entities", Registry.discover())}
seeds = st.integers(0, 10**6)


def tuned(name, ballots, gold, seed=0):
    return BASELINES[name].learn(ballots, gold, np.random.default_rng(seed))


def f1s(ballots, gold):
    return np.array([score(gold, member).f1 / 100 for member in ballots.members])


@given(
    seeds,
    st.integers(1, 6),
    st.sampled_from(["bio", "iob1"]),
    st.sampled_from([BinaryVote(), RealVote(), SparseVote()]),
)
def test_token_fitness_and_vote_equal_a_plain_vote_scored_by_seqeval(seed, members, scheme, encoding):
    ballots, gold = random_ballots(seed, members, scheme)
    space, f1 = encoding.space(ballots, gold), f1s(ballots, gold)
    population = np.random.default_rng(seed).uniform(space.lower, space.upper, (4, len(space.lower)))
    population = population.round() if space.binary else population
    population[0] = 0
    for genes, correct, proposed in zip(population, *space.count(population), strict=True):
        expected = slow_token_vote(ballots, genes.clip(0).reshape(members, -1) * f1[:, None], f1)
        assert (correct, proposed) == (len(set(expected) & set(gold)), len(expected))
        assert list(encoding.vote(space.rule(genes), ballots)) == expected


def slow_span_vote(ballots, rule):
    members, types = [set(member) for member in ballots.members], ballots.label_set.types

    def overlap(one, other):
        return one != other and one[1] < other[2] and other[1] < one[2]

    def logit(span):
        total = rule.state["bias"][types.index(span[0])]
        for index, own in enumerate(members):
            total += rule.weights[index, types.index(span[0])] * (span in own)
            for kind, rivals in zip((True, False), rule.state["rivals"].reshape(2, -1), strict=True):
                total += rivals[index] * any(overlap(span, x) and (x[0] == span[0]) == kind for x in own)
        return total

    kept = []
    for span in sorted(set().union(*members), key=lambda span: (-round(logit(span), 9), span[1], -span[2], span[0])):
        if logit(span) > rule.state["threshold"] and not any(overlap(span, other) for other in kept):
            kept.append(span)
    return sorted(kept, key=lambda span: span[1])


@given(seeds, st.integers(1, 6))
def test_span_fitness_and_vote_equal_taking_the_best_first(seed, members):
    ballots, gold = random_ballots(seed, members)
    space = SpanVote().space(ballots, gold)
    population = np.random.default_rng(seed).normal(size=(3, len(space.lower)))
    for genes, correct, proposed in zip(population, *space.count(population), strict=True):
        expected = slow_span_vote(ballots, space.rule(genes))
        assert (correct, proposed) == (len(set(expected) & set(gold)), len(expected))
        assert list(SpanVote().vote(space.rule(genes), ballots)) == expected


def test_the_span_losss_gradient_matches_finite_differences():
    space = SpanVote().space(*random_ballots(0))
    genes = np.random.default_rng(0).normal(size=len(space.lower))
    assert space.loss(genes)[1] == pytest.approx(approx_fprime(genes, lambda x: space.loss(x)[0]), abs=1e-5)


@pytest.mark.parametrize("encoding", [BinaryVote(), RealVote(), SpanVote()])
@given(seeds)
def test_in_the_tokens_task_every_token_gets_one_label(encoding, seed):
    ballots, gold = random_ballots(seed, scheme="plain")
    space = encoding.space(ballots, gold)
    genes = np.random.default_rng(seed).uniform(space.lower, space.upper).round()
    voted = encoding.vote(space.rule(genes), ballots)
    assert voted.starts.tolist() == list(range(ballots.offsets[-1]))
    assert [each[0] for each in space.count(genes[None])] == [voted.found_in(gold).sum(), len(voted)]


@pytest.mark.parametrize("name", BASELINES)
def test_members_that_find_nothing_vote_for_nothing(name):
    ballots, gold = random_ballots(0)
    silent = Ballots.of([Spans.from_triples([])] * 3, ballots.offsets, ballots.label_set)
    assert list(tuned(name, silent, gold).apply(silent)) == []


@given(seeds, st.integers(2, 6))
def test_span_majority_keeps_what_more_than_half_proposed(seed, members):
    ballots, gold = random_ballots(seed, members)
    counts = Counter(span for member in ballots.members for span in member)
    assert set(tuned("span-majority", ballots, gold).apply(ballots)) == {
        s for s, n in counts.items() if 2 * n > members
    }


def test_majority_picks_at_random_only_where_all_differ():
    label_set, offsets = LabelSet(("A", "B", "C"), "plain"), np.array([0, 60])
    rows = [[0] * 60, [1] * 60, [1] * 30 + [2] * 30]
    ballots = Ballots(tuple(label_set.decode(np.array(row), offsets) for row in rows), offsets, label_set)
    one, same, other = (
        tuned("majority", ballots, ballots.members[0], seed).apply(ballots).type_ids for seed in (0, 0, 1)
    )
    assert set(one[:30]) == {1}
    assert set(one[30:]) == {0, 1, 2}
    assert one.tolist() == same.tolist() != other.tolist()


def test_the_weighted_baselines_use_overall_and_per_label_f1():
    ballots, gold = random_ballots(3, sentences=60)
    assert tuned("f1-weighted", ballots, gold).rule.weights[:, 0] == pytest.approx(f1s(ballots, gold))
    truth = LabelSet(gold.types).encode(gold, ballots.offsets)
    for member, weights in zip(ballots.members, tuned("class-weighted", ballots, gold).rule.weights, strict=True):
        labels = ballots.label_set.encode(member, ballots.offsets)
        assert weights == pytest.approx(f1_score(truth, labels, labels=range(len(ballots.label_set)), average=None))


@given(seeds)
def test_greedy_selection_is_no_worse_than_the_best_member_where_it_was_tuned(seed):
    ballots, gold = random_ballots(seed, members=5)
    assert score(gold, tuned("greedy", ballots, gold).apply(ballots)).f1 / 100 >= f1s(ballots, gold).max() - 1e-9


@pytest.mark.parametrize(
    ("pick", "expected"),
    [(Pick(), 1), (Pick(beta=3), 2), (Pick(beta=0.2), 0), (Pick(min_precision=75), 1), (Pick(min_precision=99), 0)],
)
def test_picking_from_a_front(pick, expected):
    front = [Score.from_counts(*counts, 100) for counts in ((38, 40), (72, 90), (90, 180))]
    assert max(front, key=pick.merit) is front[expected]


def test_calibration_recovers_the_chances_that_made_the_data():
    rng, positions = np.random.default_rng(0), np.arange(20_000)
    found = Spans(positions, positions + 1, positions % 2, ("A", "B"), rng.normal(size=len(positions)))
    chance = 1 / (1 + np.exp(-(2 * found.scores + found.type_ids - 0.5)))
    gold = found[rng.random(len(positions)) < chance]
    calibrated = Calibration.fit(found, gold, found.types).apply(found)
    assert calibrated.scores == pytest.approx(chance, abs=0.03)
    assert all(abs(each.confidence - each.precision) < 0.05 for each in reliability(calibrated, gold))
    assert reliability(attrs.evolve(found, scores=np.ones(len(found))), gold)[0].precision == len(gold) / len(found)
