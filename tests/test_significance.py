import json
from itertools import pairwise

import attrs
import numpy as np
import pytest
from scipy import stats

from support import toy_corpus
from voteens import Spans, Text
from voteens.corpus.scoring import score
from voteens.corpus.significance import Bootstrap, analyse_repeats, paired_bootstrap, resampling_units


def spoiled(gold, share, seed):
    """Some entities lost, and as many given the wrong type."""
    draws = np.random.default_rng(seed).random(len(gold))
    type_ids = np.where(draws < share, (gold.type_ids + 1) % len(gold.types), gold.type_ids)
    return attrs.evolve(gold, type_ids=type_ids)[draws < 1 - share]


def compare(corpus, first, second):
    return paired_bootstrap(corpus.entities, corpus.text, ("a", first), ("b", second), np.random.default_rng(0))


def test_the_interval_is_that_of_resampling_the_blocks_the_long_way():
    corpus = toy_corpus(150)
    corpus = attrs.evolve(corpus, text=attrs.evolve(corpus.text, tokens=tuple(map(str, range(len(corpus.text))))))
    systems = spoiled(corpus.entities, 0.1, 1), spoiled(corpus.entities, 0.2, 2)
    by_block = [
        [{each for each in spans if start <= each[1] < end} for spans in (corpus.entities, *systems)]
        for start, end in pairwise(corpus.text.offsets[::10])
    ]
    counts = np.array([[len(gold), len(a), len(a & gold), len(b), len(b & gold)] for gold, a, b in by_block])
    gold, a, a_right, b, b_right = counts[np.random.default_rng(5).integers(0, 15, (4000, 15))].sum(axis=1).T
    expected = np.percentile(200 * a_right / (a + gold) - 200 * b_right / (b + gold), [2.5, 97.5])

    found = compare(corpus, *systems)

    assert found.difference == pytest.approx(
        score(corpus.entities, systems[0]).f1 - score(corpus.entities, systems[1]).f1
    )
    for_few_blocks = (15 / 14) ** 0.5 * stats.t.ppf(0.975, 14) / stats.norm.ppf(0.975)
    expected = found.difference + for_few_blocks * (expected - found.difference)
    assert [found.low, found.high] == pytest.approx(expected, abs=0.7)
    assert found.p_value < 0.05


@pytest.mark.parametrize("documents", ["stories", "none", "sentences"])
def test_intervals_hold_the_truth_though_the_sentences_of_a_story_are_alike(documents, monkeypatch):
    monkeypatch.setattr("voteens.corpus.significance.RESAMPLES", 300)
    rng, sentences = np.random.default_rng(0), np.arange(900)
    stories = sentences // 14
    marked = {"stories": stories, "none": 0 * sentences, "sentences": sentences}[documents]
    text = Text(("word",) * 900, np.arange(901), {}, marked)
    gold = Spans(sentences, sentences + 1, 0 * sentences, ("RIGHT", "WRONG"))
    covered = []
    for _ in range(100):
        # Both taggers have a true F1 of 75. Resampling single sentences would cover about 60% of the time.
        first, second = (
            attrs.evolve(gold, type_ids=(rng.random(900) > rng.beta(1.5, 0.5, 65)[stories]).astype(int)) for _ in "ab"
        )
        gap = paired_bootstrap(gold, text, ("a", first), ("b", second), rng)
        low, high = Bootstrap.of(gold, text, [first], rng).interval(0)
        covered.append([gap.low <= 0 <= gap.high, low <= 75 <= high])
    assert np.mean(covered, axis=0) == pytest.approx([0.94, 0.94], abs=0.055)


def test_documents_are_resampled_whole_but_for_one_that_is_much_of_the_text():
    documents = np.repeat(np.arange(11), [2000] + [200] * 10)
    edges = np.flatnonzero(np.diff(resampling_units(Text(("word",) * 4000, np.arange(4001), {}, documents)))) + 1
    assert (edges < 2000).sum() > 10
    assert set(edges[edges > 2000] % 200) == {0}


def test_a_system_does_not_differ_from_itself_however_much_its_score_varies():
    corpus = toy_corpus(30)
    found = compare(corpus, *[spoiled(corpus.entities, 0.3, 1)] * 2)
    assert (found.difference, found.low, found.high, found.p_value) == (0, 0, 0, 1)


def test_inner_entities_are_not_scored():
    corpus = toy_corpus(30)
    inner = Spans.from_triples([*corpus.entities, *(("INNER", start, start + 1) for _, start, _ in corpus.entities)])
    assert compare(attrs.evolve(corpus, entities=inner), inner, corpus.entities).high == 0


def test_a_system_that_finds_nothing_loses_by_everything():
    corpus = toy_corpus(6)
    found = compare(corpus, Spans.from_triples([]), corpus.entities)
    assert (found.low, found.high) == (-100, -100)


@pytest.mark.parametrize("sentences", [1, 3, 5])
def test_a_few_sentences_prove_no_more_than_the_sign_test_allows(sentences):
    corpus = toy_corpus(sentences)
    found = compare(corpus, Spans.from_triples([]), corpus.entities)
    assert (found.high, found.p_value) == (0, pytest.approx(stats.binomtest(0, sentences).pvalue))


def test_each_pair_has_welchs_test_whatever_the_spread_of_the_others():
    rng = np.random.default_rng(0)
    groups = {
        "a": rng.normal(70, 1, 5),
        "steady": np.full(5, 69.0),
        "b": rng.normal(72, 0.3, 8),
        "fixed": np.full(5, 60.0),
    }

    found = analyse_repeats({name: group.tolist() for name, group in groups.items()})

    for pair in found.pairs:
        one, other = groups[pair.system], groups[pair.against]
        assert pair.difference == pytest.approx(one.mean() - other.mean())
        errors = np.array([each.var(ddof=1) / len(each) for each in (one, other)])
        if not errors.any():
            assert (pair.low, pair.high, pair.p_value) == (9, 9, None)
            continue
        student = stats.t(
            errors.sum() ** 2 / (errors**2 / [len(one) - 1, len(other) - 1]).sum(), 0, errors.sum() ** 0.5
        )
        assert pair.p_value == pytest.approx(min(1, 5 * 2 * student.sf(abs(pair.difference))))
        assert [pair.low, pair.high] == pytest.approx(pair.difference + student.ppf([0.005, 0.995]))
    assert found.p_value == min(pair.p_value for pair in found.pairs if pair.p_value is not None)


def test_equal_systems_are_seldom_told_apart_beside_some_that_never_vary():
    rng, spreads = np.random.default_rng(0), {"wide": 1, "narrow": 0.3, "steady": 0, "fixed": 0}
    trials = [{name: rng.normal(70, spread, 5) for name, spread in spreads.items()} for _ in range(150)]
    assert np.mean([analyse_repeats(trial).p_value < 0.05 for trial in trials]) < 0.08


@pytest.mark.parametrize(
    ("f1s", "tested"),
    [
        ({"a": [70.1] * 3, "b": [70.1] * 3, "c": [60.3] * 3}, False),
        ({"a": [70.1], "b": [60.3]}, False),
        ({"a": [70.1, 71.0]}, False),
        ({"a": [70.1] * 3, "b": [70.1] * 3, "c": [60.3, 61.0, 62.0]}, True),
    ],
)
def test_systems_that_do_not_vary_give_finite_json(f1s, tested):
    found = analyse_repeats(f1s)
    json.dumps(attrs.asdict(found), allow_nan=False)
    assert (found.p_value is not None) == tested
