"""The stacker's compiled loops give what plain numpy does."""

import attrs
import numpy as np
import pytest
import slow_stacking

from support import toy_corpus
from voteens import Ballots, LabelSet, Spans
from voteens_stacker.evidence import Evidence, TypedCandidates
from voteens_stacker.learning import Lesson
from voteens_stacker.logistic import fit_logistic, logistic_logits
from voteens_stacker.record import Record, blocks_of
from voteens_stacker.trees import fit_trees, tree_logits

CORPUS = toy_corpus(60)
TEXT, GOLD = CORPUS.text, CORPUS.entities


def careless_member(rng, has_cuts):
    starts = np.flatnonzero(rng.random(len(TEXT)) < 0.2)
    ends = np.minimum(starts + rng.integers(1, 9, len(starts)), TEXT.offsets[TEXT.sentence_ids[starts] + 1])
    guesses = Spans(starts, ends, rng.integers(len(GOLD.types), size=len(starts)), GOLD.types)
    found = Spans.join([guesses, GOLD[rng.random(len(GOLD)) < 0.8]]).outermost().with_types(GOLD.types)
    cuts = (rng.random((len(found), 2)) < 0.2) * np.array([1, 2]) if has_cuts else None
    return attrs.evolve(found, scores=rng.choice([0, 0.2, 0.7, 1], len(found)), cuts=cuts)


@pytest.mark.parametrize("seed", range(8))
def test_evidence_and_logits_are_those_of_numpy(seed):
    rng, has_cuts, abstains, is_tuning = np.random.default_rng(seed), seed & 1, seed & 2, seed & 4
    members = tuple(careless_member(rng, has_cuts) for _ in range(1 + seed))
    abstained = rng.random((len(members), len(TEXT))) < 0.3 if abstains else None
    ballots = Ballots(members, TEXT.offsets, LabelSet(GOLD.types), TEXT, abstained=abstained)
    lesson = Lesson.of(ballots, GOLD, blocks := blocks_of(TEXT.offsets, TEXT))
    given = lesson.proposals, lesson.counts.meanings(without_each_block=True), blocks[lesson.proposals.spans.starts]
    candidates, slow = (make(*given, ballots, GOLD.types) for make in (TypedCandidates.of, slow_stacking.candidates_of))
    assert list(candidates.spans) == list(slow.spans)

    record = Record.of(TEXT, lesson.proposals.spans, GOLD, blocks)
    record = record if is_tuning else Record(record.keys, record.counts)
    for text, spelt in ((None, True), (TEXT, False), (TEXT, True)):
        evidence = Evidence.of(candidates, text, record, spelt=spelt)
        expected = slow_stacking.evidence_of(slow, text, record, spelt=spelt)
        np.testing.assert_allclose(evidence.numbers, expected.numbers, atol=2e-4)
        np.testing.assert_array_equal(evidence.votes, expected.votes)
        np.testing.assert_array_equal(evidence.words, expected.words)

    linear, trees = fit_logistic(evidence, lesson.right), fit_trees(evidence.numbers, lesson.right, rng)
    for found, wanted in (
        (logistic_logits(linear, evidence), slow_stacking.logistic_logits(linear, evidence)),
        (tree_logits(trees, evidence.numbers), slow_stacking.tree_logits(trees, evidence.numbers)),
    ):
        np.testing.assert_allclose(found, wanted, atol=1e-4)
