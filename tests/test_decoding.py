"""The decoders, against trying every sequence."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voteens.base.arrays import offsets_of
from voteens.toolkit import decoding

chains = st.tuples(st.lists(st.integers(1, 4), min_size=1, max_size=5), st.integers(1, 3), st.integers(0, 10**6))


def random_chain(lengths, size, seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(sum(lengths), size)), rng.normal(size=(size + 1, size + 1)), offsets_of(lengths)


def every_path(scores, transitions):
    length, size = scores.shape
    paths = list(product(range(size), repeat=length))
    steps = [sum(transitions[step] for step in pairwise((size, *path, size))) for path in paths]
    return np.array(paths), scores[np.arange(length), paths].sum(axis=1) + steps


@given(chains)
def test_viterbi_finds_the_best_path_under_each_bias(chain):
    scores, transitions, offsets = random_chain(*chain)
    biases = np.random.default_rng(0).normal(size=(3, scores.shape[1]))
    for bias, found in zip(biases, decoding.viterbi(scores, transitions, offsets, biases), strict=True):
        for start, end in pairwise(offsets):
            paths, totals = every_path(scores[start:end] + bias, transitions)
            assert found[start:end].tolist() == paths[totals.argmax()].tolist()


@given(chains)
def test_marginals_sum_the_chances_of_the_paths_through_a_label(chain):
    scores, transitions, offsets = random_chain(*chain)
    found = decoding.marginals(scores, transitions, offsets)
    for start, end in pairwise(offsets):
        paths, totals = every_path(scores[start:end], transitions)
        expected = np.tensordot(np.exp(totals) / np.exp(totals).sum(), np.eye(scores.shape[1])[paths], axes=1)
        assert found[start:end] == pytest.approx(expected)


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


def test_a_sentence_gets_the_same_bits_alone_as_in_a_batch_of_many_groups():
    scores, transitions, offsets = random_chain([1, 7, 3] * 12 + [40], 150, seed=0)
    scores, transitions = scores.astype(np.float32), transitions.astype(np.float32)
    for decode in (
        lambda *part: decoding.viterbi(part[0], transitions, part[1], np.zeros((1, 150), dtype=np.float32))[0],
        lambda *part: decoding.marginals(part[0], transitions, part[1]),
    ):
        alone = [decode(scores[start:end], np.array([0, end - start])) for start, end in pairwise(offsets)]
        assert np.array_equal(decode(scores, offsets), np.concatenate(alone))


def test_marginals_do_not_underflow_in_a_very_long_sentence():
    scores, transitions, offsets = random_chain([3000], 3, seed=0)
    assert decoding.marginals(20 * scores, 5 * transitions, offsets).sum(axis=1) == pytest.approx(1)
