import attrs
import numpy as np
import pytest

from support import batches
from voteens_testing import samples
from voteens_transformer import Encoder
from voteens_transformer.related import centred, related_by_epoch


def test_each_corpus_is_moved_onto_the_mean_of_the_users_own():
    corpora = np.repeat([0, 1, 2], [30, 50, 20])
    vectors = (np.random.default_rng(0).normal(size=(100, 4)) + 3 * corpora[:, None]).astype(np.float16)
    moved = centred(vectors, corpora)
    assert np.array_equal(moved[:30], vectors[:30])
    for corpus in (1, 2):
        assert moved[corpora == corpus].mean(axis=0) == pytest.approx(vectors[:30].mean(axis=0), abs=0.01)


@pytest.mark.parametrize(("own", "total"), [(10, 11), (10, 1000), (500, 700)])
def test_all_related_examples_are_seen_before_the_last_epochs(own, total):
    epochs = related_by_epoch(own, total, 8, np.random.default_rng(0))
    assert set(np.concatenate(epochs)) == set(range(own, total))
    assert [bool(len(each)) for each in epochs] == [True] * 6 + [False] * 2


@pytest.mark.parametrize("head", ["token", "sentence"])
def test_a_head_learns_from_the_related_sentences(tiny_encoder, head):
    corpus = samples.learnable_corpus(60, seed=0)
    batch, labels, _ = batches(corpus, corpus, {})
    batch = attrs.evolve(batch, corpus_of_sentence=(np.arange(60) >= 10).astype(int))
    related = slice(batch.text.offsets[10], None)
    blanked = labels.copy()
    blanked[related] = 0

    def recall(taught):
        found = (
            Encoder(tiny_encoder, hidden=64, head=head).fit(batch, taught, np.random.default_rng(0)).tag(batch).labels
        )
        return (found == labels)[related][labels[related] > 0].mean()

    assert recall(labels) > recall(blanked) + 0.1
