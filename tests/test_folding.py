"""Scores from cached rows for each word, against the product of the feature matrix and the weights."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import attrs
import numpy as np
import pytest

from support import toy_corpus
from voteens import Batch, Decoder, InputFile, LabelSet, Language, LinearTagger, Text, WordFeature
from voteens.features import row_cache
from voteens.features.coding import FeatureCoder
from voteens.features.folding import FoldedWeights
from voteens.features.ngrams import Ngrams
from voteens.features.paper import PaperFeatures
from voteens.features.shape import Shape
from voteens.models.fit import Fit
from voteens_gazetteer import Gazetteer

TRAIN = toy_corpus(60).text
ODD = [["aaaaaa"], ["x" * 300, "1,5", "É", "E\u0301", "\ud800", "\0"], ["the", "the", "the"]]
TEST = Text.from_sentences([*toy_corpus(30, seed=1).text.sentences(), *ODD])


@attrs.frozen
class Letters:
    """Its values repeat, may be empty, and come from a table that is made for each text."""

    def fit(self, text, language):
        return {}

    def features(self, text, state):
        yield WordFeature("letters", {word: [*word[1:], ""] for word in text.words}.__getitem__, (3, -1))


SETS = [
    {"paper": PaperFeatures(affix_context=(-1, 0)), "ngrams": Ngrams(sizes=(1, 4), context=(0, 1))},
    {"ngrams": Ngrams(sizes=(1, 4)), "shape": Shape(), "letters": Letters()},
    {"gazetteer": Gazetteer((InputFile("cues.txt", b"dr\nthe saw\n"),))},
    {},
]


def member(sets, size=5, more_rows=0):
    coder = FeatureCoder.fit(sets, TRAIN, Language())
    shape = coder.features(TRAIN).width + more_rows + 1, size
    return coder, np.random.default_rng(size).standard_normal(shape, np.float32)


@pytest.fixture(scope="module")
def members():
    return [member(sets, size) for size, sets in enumerate(SETS, start=1)]


def alone(folded, sentence):
    return np.hstack(list(folded.scores(Text.from_sentences([sentence]))))


def test_folded_scores_are_the_matrix_times_the_weights(members):
    for (coder, weights), scores in zip(members, FoldedWeights(members).scores(TEST), strict=True):
        assert scores == pytest.approx(coder.features(TEST).matrix() @ weights[:-1] + weights[-1], abs=1e-4)


def test_the_bits_depend_neither_on_the_other_members_nor_on_the_batch_nor_on_the_cache(members):
    expected, folded = np.hstack([next(FoldedWeights([each]).scores(TEST)) for each in members]), FoldedWeights(members)
    assert np.array_equal(np.vstack([alone(folded, sentence) for sentence in TEST.sentences()]), expected)
    assert np.array_equal(np.hstack(list(folded.scores(TEST))), expected)


def test_threads_share_a_cache_that_keeps_filling_up_and_stays_within_its_bound(members, monkeypatch):
    monkeypatch.setattr(row_cache, "CACHE_BYTES", 10_000)
    expected, folded = np.hstack(list(FoldedWeights(members).scores(TEST))), FoldedWeights(members)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(lambda sentence: alone(folded, sentence), list(TEST.sentences()) * 6))
    finally:
        sys.setswitchinterval(interval)
    assert np.array_equal(np.vstack(found), np.tile(expected, (6, 1)))
    list(folded.scores(TRAIN))
    table = folded._layout.cache._table
    assert 0 < sum(map(sys.getsizeof, table.place_of)) <= 10_000 - table.rows.nbytes


def test_a_copy_for_another_process_leaves_the_cache_behind(members):
    folded = FoldedWeights(members[:1])
    expected, packed = next(folded.scores(TEST)), pickle.dumps(folded)
    assert len(packed) < 10**6
    assert np.array_equal(next(pickle.loads(packed).scores(TEST)), expected)


def test_too_few_weights_never_reach_a_compiled_loop():
    coder, weights = member(SETS[0])
    with pytest.raises(ValueError, match="fewer weights"):
        next(FoldedWeights([(coder, weights[1:])]).scores(TEST))


@attrs.frozen
class Unfolded:
    """Tags through the features' tables and, if it has a history, by the decoder that is written in numpy."""

    tagger: LinearTagger

    def tag(self, batch: Batch):
        weights, decoder = self.tagger.weights, self.tagger.decoder
        if not decoder.history:
            return self.tagger.tag(batch)
        scores, of_history = batch.features.dot(weights) + weights[-1], weights[batch.features.width : -1]
        return decoder.greedy(batch, lambda at, previous, bias: scores[at] + of_history[previous].sum(axis=1) + bias)


@pytest.mark.parametrize("scheme", ["bio", "iob1", "bioes", "plain"])
@pytest.mark.parametrize(("history", "marginals"), [(0, False), (0, True), (2, False)])
def test_a_linear_fit_gives_the_entities_that_any_other_tagger_would(scheme, history, marginals):
    label_set = LabelSet(("A", "B", "C"), scheme)
    classes = np.arange(len(label_set) - (scheme == "bio"))
    coder, weights = member(SETS[0], len(classes), history * (len(classes) + 1))
    decoder, transitions = Decoder(classes, history, (-4, 4)), weights[: len(classes)]
    tagger = LinearTagger(decoder, weights, transitions, scores_marginals=marginals)
    found, expected = (Fit(coder, (each,), label_set).outputs(TEST) for each in (tagger, Unfolded(tagger)))
    assert list(found) == list(expected)
    for name, entities in expected.items():
        assert list(found[name]) == list(entities) != []
        assert found[name].scores == pytest.approx(entities.scores, abs=1e-4)
