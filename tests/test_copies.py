"""Copies of a sentence or a document stay together, and boilerplate ties nothing together."""

import unicodedata

import attrs
import numpy as np
import pytest

from voteens import Spans, Text, VoteensError
from voteens.corpus.significance import Bootstrap, resampling_units
from voteens.corpus.splits import deal_folds, hold_out
from voteens_stacker.record import blocks_of

FOOTER = ["Strictly", "confidential", "information", "intended", "exclusively", "for", "registered", "practitioners"]


def sentences(count, seed=0):
    letters = np.random.default_rng(seed).choice(list("abcdéfgh"), (count, 8, 5))
    return [["".join(word) for word in sentence] for sentence in letters]


def text_of(*documents):
    text = Text.from_sentences(sentence for document in documents for sentence in document)
    return attrs.evolve(text, documents=np.repeat(np.arange(len(documents)), list(map(len, documents))))


def respelt(sentence):
    return [unicodedata.normalize("NFD", word).upper() for word in (sentence[0] + sentence[1], *sentence[2:])]


def held(text):
    return np.isin(
        np.arange(text.sentence_count), hold_out(text, text.sentence_count // 5, np.random.default_rng(0))[1]
    )


DEALERS = {
    "folds": lambda text: deal_folds(text, 5, np.random.default_rng(0)),
    "share": held,
    "bootstrap": resampling_units,
    "stacker": lambda text: blocks_of(text.offsets, text)[text.offsets[:-1]],
}
every_dealer = pytest.mark.parametrize("deal", DEALERS.values(), ids=DEALERS)


@every_dealer
@pytest.mark.parametrize("length", [1, 10, 50, 400])
@pytest.mark.parametrize("times", [2, 12])
def test_a_file_given_again_is_dealt_as_it_is_once(deal, length, times):
    documents = [sentences(length, seed) for seed in range(400 // length)]
    again = [list(map(respelt, document)) for document in documents]
    assert deal(text_of(*documents, *again * (times - 1))).tolist() == deal(text_of(*documents)).tolist() * times


@every_dealer
@pytest.mark.parametrize("length", [1, 8, 400])
def test_shuffled_copies_go_with_their_originals(deal, length):
    originals, order = sentences(400), np.random.default_rng(1).permutation(400)
    everything = originals + [originals[at] for at in order]
    parts = deal(text_of(*(everything[start : start + length] for start in range(0, 800, length))))
    assert parts[400:].tolist() == parts[order].tolist()
    assert np.bincount(parts).max() <= 0.85 * 800


@every_dealer
def test_boilerplate_does_not_tie_documents_together(deal):
    plain = [sentences(5, seed) for seed in range(60)]
    forms = [[["Patient", "data", "."], *document[:1], FOOTER, FOOTER[::-1], ["."]] for document in plain]
    assert deal(text_of(*forms)).tolist() == deal(text_of(*plain)).tolist()


@every_dealer
def test_a_revision_an_excerpt_and_a_quotation_go_with_their_source(deal):
    documents = [[["Signed", "."], *sentences(9, seed)] for seed in range(60)]
    revision, excerpt = [*documents[3][:7], *sentences(2, 100)], documents[30][2:4]
    quoting = [documents[15][4], *sentences(6, 101)]
    text = text_of(excerpt, *documents, revision, quoting)
    parts = deal(text)
    of_document = [set(parts[text.documents == number]) for number in range(63)]
    assert all(len(each) == 1 for each in of_document)
    assert [of_document[at] for at in (0, 61, 62)] == [of_document[at] for at in (31, 4, 16)]


def test_an_interval_is_no_narrower_for_a_text_given_twice():
    once, is_right = sentences(200), np.random.default_rng(0).random(200) < 0.7

    def interval(times):
        text = text_of(once * times)
        gold = Spans.from_triples(("PER", start, start + 1) for start in text.offsets[:-1])
        return Bootstrap.of(gold, text, [gold[np.tile(is_right, times)]], np.random.default_rng(0)).interval(0)

    assert interval(2) == pytest.approx(interval(1))


@pytest.mark.parametrize("name", ["folds", "share"])
def test_copies_of_one_sentence_cannot_be_dealt(name):
    with pytest.raises(VoteensError, match="copies of one text"):
        DEALERS[name](text_of([FOOTER] * 30))
