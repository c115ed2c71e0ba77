"""Copies of a sentence or a document stay together, and boilerplate ties nothing together."""

import unicodedata

import attrs
import numpy as np
import pytest

import voteens
from support import write_columns
from voteens import Corpus, Document, Entity, Sentence, Spans, Text, VoteensError
from voteens.checks.leaks import leak_notices
from voteens.corpus.seen import Seen, hashes_of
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


def corpus_of(sentences):
    return Corpus.from_sentences(Sentence(tuple(each), (Entity("PER", 0, 1),), file="f") for each in sentences)


def test_check_counts_the_copies():
    (finding,) = leak_notices({"train": corpus_of(sentences(50) + list(map(respelt, sentences(30))))})
    assert "30 of the 80 sentences of train repeat earlier ones" in finding.message


def test_what_dev_repeats_is_not_trained_on(tmp_path):
    write_columns(tmp_path / "train.txt", corpus_of(sentences(40)))
    write_columns(tmp_path / "dev.txt", corpus_of([*map(respelt, sentences(40)[25:]), *sentences(10, 1)]))
    (tmp_path / "e.toml").write_text('data = {train = "train.txt", dev = "dev.txt"}\n[[classifiers]]\nplugin = "hmm"\n')
    run = voteens.run(tmp_path / "e.toml", tmp_path / "run", jobs=1, on_notice=lambda _: None)
    assert list(map(list, run.splits["train"].text.sentences())) == sentences(40)[:25]
    assert run.splits["dev"].text.sentence_count == 25
    assert run.results.judged_on == "cross_validated"
    with pytest.raises(VoteensError, match="all of train is also in dev"):
        voteens.run(tmp_path / "e.toml", tmp_path / "again", overrides={"data.dev": str(tmp_path / "train.txt")})


def test_a_new_form_is_unseen_for_all_its_boilerplate_and_an_old_one_is_seen_whole():
    def forms(seeds):
        lines = (["Patient data", " ".join(FOOTER), " ".join(sentences(1, seed)[0]), "Sex: M"] for seed in seeds)
        return Corpus.from_documents(Document("\n".join(each)) for each in lines)

    mixed = forms([30, 3, 31, 4])
    assert Seen.of([forms(range(20)).text]).among(mixed).tolist() == (mixed.text.documents % 2 == 1).tolist()


@pytest.mark.parametrize(
    "pair", [("ana@clinic.org", "gil@health.net"), ("4815162", "2342108"), ("28 114 903", "31 007 552")]
)
def test_the_record_cannot_confirm_a_guess_at_an_address_or_a_number(pair):
    first, second = hashes_of(Text.from_sentences(["The", "patient's", "contact", ":", *each.split()] for each in pair))
    assert first == second != 0
