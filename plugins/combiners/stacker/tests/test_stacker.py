import attrs
import numpy as np
import pytest

from support import toy_corpus
from voteens import Ballots, LabelSet, Spans
from voteens.base.archive import pack, unpack
from voteens_stacker import Stacker, learning
from voteens_stacker.record import blocks_of

TYPES = ("LOC", "ORG", "PER")
TUNING, NEW = toy_corpus(300), toy_corpus(150, seed=1)


def tagger(corpus, seed, errors=0.25):
    """It mistypes some entities, starts others a word early, and misses others."""
    gold, rng = corpus.entities.with_types(TYPES), np.random.default_rng([seed, len(corpus.text)])
    mistyped, early, missed = rng.random((3, len(gold))) < errors / 2
    return attrs.evolve(gold, type_ids=(gold.type_ids + mistyped) % 3, starts=gold.starts - early)[~missed]


def ballots_of(corpus, members=None, **more):
    members = members or [tagger(corpus, seed) for seed in range(3)]
    ballots = Ballots.of(members, corpus.text.offsets, LabelSet(TYPES), corpus.text)
    return attrs.evolve(ballots, own=tuple(members), **more)


def learned(ballots, gold=TUNING.entities, **params):
    return Stacker(**params).learn(ballots, gold, np.random.default_rng(0))


def voted(rule, ballots):
    return Stacker().vote(rule, ballots.of_members(rule.members))


def f1(found, gold=NEW.entities):
    return 200 * len(set(found) & set(gold)) / (len(found) + len(gold))


@pytest.fixture(scope="module")
def rule():
    return learned(ballots_of(TUNING))


@pytest.mark.parametrize("folds", [None, np.arange(300) // 100])
def test_nothing_that_is_seen_of_a_candidate_comes_from_the_labels_around_it(folds, monkeypatch):
    seen, fit = [], learning.fit_logistic
    monkeypatch.setattr(
        learning, "fit_logistic", lambda evidence, right: seen.append((evidence, right)) or fit(evidence, right)
    )
    ballots, gold = ballots_of(TUNING, folds=folds), TUNING.entities.with_types(TYPES)
    blocks = blocks_of(ballots.offsets, ballots.text)
    relabelled = attrs.evolve(gold, type_ids=(gold.type_ids + (blocks[gold.starts] == 0)) % 3)
    for labels in (gold, relabelled):
        learned(ballots, labels, prune=False, trees=False)
    (first, first_right), (second, second_right) = seen
    inside = np.count_nonzero(blocks[learning.Lesson.of(ballots, gold, blocks).candidates.spans.starts] == 0)
    assert inside > 20
    assert not np.array_equal(first_right[:inside], second_right[:inside])
    for field in ("numbers", "votes", "words"):
        assert np.array_equal(getattr(first, field)[:inside], getattr(second, field)[:inside])
    assert not np.array_equal(first.numbers[inside : 2 * inside], second.numbers[inside : 2 * inside])


def test_a_sentence_gets_the_very_same_scores_alone_as_in_a_batch(rule):
    ballots = ballots_of(NEW)
    whole = voted(rule, ballots)
    for sentence in range(40):
        alone, expected = ballots.of_sentences(np.array([sentence]), whole)
        found = voted(rule, alone)
        assert (list(found), found.scores.tolist()) == (list(expected), expected.scores.tolist())


def test_a_rule_read_back_from_arrays_gives_the_very_same_scores(rule):
    assert all(rule.state[part] for part in ("record", "logistic", "trees"))
    read = attrs.evolve(rule, state=unpack(pack(rule.state)))
    before, after = (voted(each, ballots_of(NEW)) for each in (rule, read))
    assert (list(before), before.scores.tolist()) == (list(after), after.scores.tolist())


def test_one_name_may_stand_for_two_types_and_two_names_for_one():
    def own(corpus):
        gold = corpus.entities.with_types(TYPES)
        names = np.where(gold.type_ids == 2, 1 + (gold.ends - gold.starts > 1), 0)
        return [attrs.evolve(gold, type_ids=names, types=("THING", "NAME", "FULL_NAME"))]

    rule = learned(ballots_of(TUNING, own(TUNING)))
    mapping = rule.mapping[0]
    assert mapping["NAME"] == mapping["FULL_NAME"] == {"PER": 1}
    counts = TUNING.entities.type_counts()
    shares = {kind: counts[kind] / (counts["LOC"] + counts["ORG"]) for kind in ("LOC", "ORG")}
    assert mapping["THING"] == pytest.approx(shares, abs=1e-3)
    assert f1(voted(rule, ballots_of(NEW, own(NEW)))) == 100
    blind = learned(ballots_of(TUNING, own(TUNING)), words=False)
    assert f1(voted(blind, ballots_of(NEW, own(NEW)))) < 80


def test_a_type_that_the_user_mapped_stands_for_no_other():
    def own(corpus):
        return [corpus.entities.with_types(TYPES, {"LOC": "ORG"})]

    free, pinned = (learned(ballots_of(TUNING, own(TUNING), pinned=(frozenset(each),))) for each in ([], ["ORG"]))
    assert set(free.mapping[0]["ORG"]) == {"LOC", "ORG"}
    assert set(pinned.mapping[0]["ORG"]) == {"ORG"}
    assert set(voted(pinned, ballots_of(NEW, own(NEW))).type_counts()) == {"ORG", "PER"}


def test_scores_that_tell_right_from_wrong_are_used():
    def f1_with(score):
        def members(corpus):
            plain = [tagger(corpus, seed, errors=0.6) for seed in range(2)]
            return [attrs.evolve(each, scores=score(each.found_in(corpus.entities))) for each in plain]

        rule = learned(ballots_of(TUNING, members(TUNING)), words=False)
        found = voted(rule, ballots_of(NEW, members(NEW)))
        return f1(found), found.found_in(NEW.entities).mean()

    (without, _), (with_scores, precision) = (
        f1_with(score) for score in (lambda right: np.zeros(len(right)), lambda right: np.where(right, 0.9, 0.2))
    )
    assert with_scores > without + 10
    assert precision > 0.9


def test_an_abstention_is_no_vote_against():
    def with_inventions(corpus, seed):
        ends = corpus.text.offsets[1:]
        ends = ends[np.random.default_rng(seed).random(len(ends)) < 0.2]
        invented = Spans(ends - 1, ends, np.full(len(ends), seed), TYPES)
        return Spans.join([corpus.entities.with_types(TYPES), invented]).in_order()

    rule = learned(ballots_of(TUNING, [with_inventions(TUNING, seed) for seed in range(3)]), words=False, prune=False)
    right = NEW.entities.with_types(TYPES)
    members = [right, right[right.starts < 0], right[right.starts < 0]]
    abstained = np.repeat([[False], [True], [True]], len(NEW.text), axis=1)
    assert not len(voted(rule, ballots_of(NEW, members)))
    assert f1(voted(rule, ballots_of(NEW, members, abstained=abstained))) == 100


def test_fifty_sentences_are_enough_to_beat_every_member():
    few, gold = ballots_of(TUNING).of_sentences(np.arange(50), TUNING.entities)
    ballots = ballots_of(NEW)
    assert f1(voted(learned(few, gold), ballots)) > max(map(f1, ballots.members)) + 10


def test_a_member_that_finds_nothing_right_is_left_out():
    ends = TUNING.text.offsets[1:]
    useless = Spans(ends - 1, ends, np.zeros(len(ends), dtype=np.int64), TYPES)
    ballots = ballots_of(TUNING, [tagger(TUNING, 0), useless, tagger(TUNING, 1)])
    assert learned(ballots).members == (0, 2)
    assert learned(ballots, prune=False).members == (0, 1, 2)
