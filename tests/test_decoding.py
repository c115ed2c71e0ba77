"""The decoders, against trying every sequence and, with many labels, against decoding over every step."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import slow_decoding
from voteens import LabelSet
from voteens.base.arrays import offsets_of
from voteens.toolkit import decoding
from voteens.toolkit.lattice import Lattice

chains = st.tuples(st.lists(st.integers(1, 4), min_size=1, max_size=5), st.integers(1, 5), st.integers(0, 10**6))


def random_chain(lengths, size, seed):
    rng = np.random.default_rng(seed)
    scores, transitions = (rng.standard_normal(shape, np.float32) for shape in ((sum(lengths), size), (size + 1,) * 2))
    return scores, transitions, offsets_of(lengths)


def every_path(scores, transitions):
    length, size = scores.shape
    paths = list(product(range(size), repeat=length))
    steps = [sum(transitions[step] for step in pairwise((size, *path, size))) for path in paths]
    return np.array(paths), scores[np.arange(length), paths].sum(axis=1) + steps


@given(chains)
def test_viterbi_finds_the_best_path_under_each_bias(chain):
    scores, transitions, offsets = random_chain(*chain)
    biases = np.tile(np.random.default_rng(0).standard_normal(scores.shape[1], np.float32), (5, 1))
    biases[:, 0] = [0, 2, -1.5, 0.5, -0.5]
    for bias, found in zip(biases, Lattice.of(transitions).viterbi(scores, offsets, biases), strict=True):
        for start, end in pairwise(offsets):
            paths, totals = every_path(scores[start:end] + bias, transitions)
            assert found[start:end].tolist() == paths[totals.argmax()].tolist()


@given(chains)
def test_marginals_sum_the_chances_of_the_paths_through_a_label(chain):
    scores, transitions, offsets = random_chain(*chain)
    found = Lattice.of(transitions).marginals(scores, offsets)
    for start, end in pairwise(offsets):
        paths, totals = every_path(scores[start:end], transitions)
        expected = np.tensordot(np.exp(totals) / np.exp(totals).sum(), np.eye(scores.shape[1])[paths], axes=1)
        assert found[start:end] == pytest.approx(expected, abs=1e-5)


@given(chains)
def test_greedy_decoding_equals_a_loop_over_tokens(chain):
    scores, transitions, offsets = random_chain(*chain)
    size = scores.shape[1]
    two_back = np.random.default_rng(1).normal(size=(size + 1, size))
    found = decoding.greedy(lambda tokens, previous: scores[tokens] + two_back[previous[:, 1]], transitions, offsets, 2)
    for start, end in pairwise(offsets):
        path = [size, size]
        for token in range(start, end):
            closing = transitions[:-1, -1] if token == end - 1 else 0
            path.append((scores[token] + two_back[path[-2]] + transitions[path[-1], :-1] + closing).argmax())
        assert found[start:end].tolist() == path[2:]


@pytest.mark.parametrize("scheme", ["bio", "iob1", "io", "bioes", "plain"])
@pytest.mark.parametrize("types", [1, 4, 20])
@pytest.mark.parametrize("share_seen", [1, 0.4])
def test_skipping_illegal_and_hopeless_steps_changes_nothing(scheme, types, share_seen):
    """Training may have seen so few labels that no sequence is legal."""
    label_set, rng = LabelSet(tuple(map(str, range(types))), scheme), np.random.default_rng(types)
    size = max(round(share_seen * len(label_set)), 1)
    seen = np.append(np.sort(rng.permutation(len(label_set))[:size]), len(label_set))
    scores, steps, offsets = random_chain(rng.integers(1, 15, 20).tolist(), size, types)
    steps += np.where(label_set.legal[np.ix_(seen, seen)], 0, decoding.FORBIDDEN).astype(np.float32)
    lattice, scores, biases = Lattice.of(steps), 4 * scores, np.float32(-np.outer([0, -3, 2, 3], np.arange(size) == 0))
    paths = lattice.viterbi(scores, offsets, biases)
    assert np.array_equal(paths, slow_decoding.viterbi(scores, steps, offsets, biases))
    assert lattice.marginals(scores, offsets) == pytest.approx(
        slow_decoding.marginals(scores, steps, offsets), abs=1e-6
    )
    assert lattice.softmax_at(scores, paths) == pytest.approx(decoding.softmax(scores)[range(len(scores)), paths], 1e-4)


@pytest.mark.parametrize("outside", [0, 3, 8])
def test_work_that_is_spared_on_label_0_changes_no_other_labels_score(outside):
    scores, steps, offsets = random_chain([1, 2, 3, 5, 9] * 20, 5, seed=outside)
    scores[:, 0] += outside / 2
    lattice, biases = Lattice.of(steps), np.float32(-np.outer([0, -1, 1, 2], np.arange(5) == 0))
    history = np.random.default_rng(0).normal(size=(2, 6, 5))
    paths, chances = lattice.greedy(scores, offsets, biases, history, 0)
    for bias, path, own in zip(biases, paths, chances, strict=True):
        [expected], [every] = lattice.greedy(scores, offsets, bias[None], history)
        assert np.array_equal(path, expected)
        assert np.array_equal(own[path > 0], every[path > 0])
    paths = lattice.viterbi(scores, offsets, biases)
    for found, every in (
        (lattice.marginals_at(scores, offsets, paths, 0), slow_decoding.marginals(scores, steps, offsets)),
        (lattice.softmax_at(scores, paths, 0), decoding.softmax(scores)),
    ):
        assert found[paths > 0] == pytest.approx(every[range(len(scores)), paths][paths > 0], abs=1e-5)


def test_a_sentence_gets_the_same_bits_alone_as_in_a_batch():
    scores, transitions, offsets = random_chain([1, 7, 3] * 12 + [40], 150, seed=0)
    lattice, no_bias = Lattice.of(transitions), np.zeros((1, 150), dtype=np.float32)
    for decode in (lambda *part: lattice.viterbi(*part, no_bias)[0], lattice.marginals):
        alone = [decode(scores[start:end], np.array([0, end - start])) for start, end in pairwise(offsets)]
        assert np.array_equal(decode(scores, offsets), np.concatenate(alone))


def test_marginals_do_not_underflow_in_a_very_long_sentence():
    scores, transitions, offsets = random_chain([3000], 3, seed=0)
    assert Lattice.of(5 * transitions).marginals(20 * scores, offsets).sum(axis=1) == pytest.approx(1)


def test_scores_of_the_wrong_shape_never_reach_a_compiled_loop():
    scores, transitions, offsets = random_chain([3, 2], 4, seed=0)
    for wrong in (scores[:-1], scores[:, :-1]):
        with pytest.raises(ValueError, match="do not fit"):
            Lattice.of(transitions).marginals(wrong, offsets)
