import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import batches, round_trip, toy_corpus
from voteens import Batch, InputFile, LabelSet, Text, VoteensError
from voteens_hmm import Hmm, viterbi
from voteens_hmm.interpolation import interpolate

RNG = np.random.default_rng(0)
THREE = LabelSet(("A", "B", "C"), "plain")
NAMES = LabelSet(("LOC", "NUM"), "io")


def batch_of(sentences, label_set):
    return Batch(Text.from_sentences(sentences), None, label_set)


def fit(classifier, tagged, label_set):
    batch = batch_of([[word for word, _ in sentence] for sentence in tagged], label_set)
    return classifier.fit(batch, np.array([label for sentence in tagged for _, label in sentence]), RNG)


def ratio(part, whole):
    return part / whole if whole else 0


def mixture(events, views):
    """Deleted interpolation written out. A view gives an event's (outcome, condition)."""
    counted = [(Counter(map(view, events)), Counter(view(event)[1] for event in events)) for view in views]

    def estimates(event, left_out):
        return [
            ratio(joint[view(event)] - left_out, given[view(event)[1]] - left_out)
            for view, (joint, given) in zip(views, counted, strict=True)
        ]

    wins = Counter(int(np.argmax(estimates(event, 1))) for event in events)
    return lambda event: sum(wins[index] / len(events) * value for index, value in enumerate(estimates(event, 0)))


def paper_model(tagged, order, context_emission):
    def events_of(sentence):
        labels = ["$", "$", *(label for _, label in sentence)]
        return [(word, *labels[index : index + 3]) for index, (word, _) in enumerate(sentence)]

    events = [event for sentence in tagged for event in events_of(sentence)]
    transition = mixture(events, [lambda e: (e[3], ()), lambda e: (e[3], e[2]), lambda e: (e[3], e[1:3])][:order])
    emission = mixture(events, [lambda e: (e[0], e[3]), lambda e: (e[0], e[2:])][: 1 + context_emission])
    return lambda sentence: sum(math.log(max(p(e), 1e-30)) for e in events_of(sentence) for p in (transition, emission))


corpora = st.lists(st.lists(st.tuples(st.sampled_from("xyz"), st.integers(0, 2)), min_size=1, max_size=6), min_size=1)


@given(corpora, st.sampled_from([2, 3]), st.booleans(), st.data())
def test_labels_are_the_likeliest_of_all_sequences(tagged, order, context_emission, data):
    seen = {pair for sentence in tagged for pair in sentence}
    words = st.sampled_from(sorted({word for word, _ in seen}))
    sentences = data.draw(st.lists(st.lists(words, min_size=1, max_size=4), min_size=1, max_size=4))
    batch = batch_of(sentences, THREE)
    found = fit(Hmm(order, context_emission), tagged, THREE).tag(batch).labels
    likelihood = paper_model(tagged, order, context_emission)
    for sentence, labels in zip(sentences, np.split(found, batch.text.offsets[1:-1]), strict=True):
        paths = itertools.product(*([pair for pair in seen if pair[0] == word] for word in sentence))
        assert likelihood(list(zip(sentence, labels, strict=True))) == pytest.approx(max(map(likelihood, paths)))


def test_interpolation_of_a_worked_example():
    # Left out, (0, 0) rates 2/3 as a bigram and 3/5 as a unigram; the three other events do better as unigrams.
    bigrams = np.array([[3, 1], [1, 1]])
    assert interpolate(bigrams)[0, 0] == pytest.approx(0.5 * 4 / 6 + 0.5 * 3 / 4)


def test_sentences_searched_in_groups_get_the_same_labels(monkeypatch):
    train, labels, test = batches(toy_corpus(), toy_corpus(30, seed=1), {})
    tagger = Hmm().fit(train, labels, RNG)
    together = tagger.tag(test).labels
    monkeypatch.setattr(viterbi, "_MAX_STEP_SIZE", 1)
    assert (tagger.tag(test).labels == together).all()


PLACES = [
    *([(stem + "pur", 1)] for stem in ("ram", "jai", "kan", "nag", "sol", "rai")),
    *([(str(number), 2)] for number in range(10, 16)),
    *([(word, 0)] for word in ("go", "see", "eat", "run", "sit", "ask", "try", "win", "!", "?")),
]


@pytest.mark.parametrize(("unknown_words", "expected"), [(True, [1, 2, 0]), (False, [0, 0, 0])])
def test_suffixes_and_digits_label_unseen_words_unless_turned_off(unknown_words, expected):
    tagger = fit(Hmm(unknown_words=unknown_words), PLACES, NAMES)
    assert tagger.tag(batch_of([["udaipur"], ["४७"], [";"]], NAMES)).labels.tolist() == expected


def test_an_unseen_word_in_the_lexicon_is_no_name_even_after_loading():
    lexicon = InputFile("words.txt", "\ufeffnu\u0304pur\tnoun\r\n\r\nrampur\n".encode())
    tagger = round_trip(Hmm(lexicon=InputFile("words.txt")), fit(Hmm(lexicon=lexicon), PLACES, NAMES))
    assert tagger.tag(batch_of([["nūpur"], ["udaipur"], ["rampur"]], NAMES)).labels.tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("classifier", "label_set", "message"),
    [
        (Hmm(lexicon=InputFile("words.txt", b"\n")), NAMES, "words.txt: the lexicon is empty"),
        (Hmm(lexicon=InputFile("words.txt", b"go")), THREE, "no use in the tokens task"),
        (Hmm(), LabelSet(tuple(map(str, range(201))), "plain"), "at most 200 labels"),
    ],
)
def test_what_cannot_work_is_refused(classifier, label_set, message):
    with pytest.raises(VoteensError, match=message):
        fit(classifier, PLACES, label_set)


def test_more_labels_than_the_exact_search_takes_still_follow_their_chain():
    label_set = LabelSet(tuple(map(str, range(40))), "plain")
    tagger = fit(Hmm(unknown_words=False), [[(f"w{label}", label) for label in range(40)]] * 3, label_set)
    assert tagger.tag(batch_of([["?"] * 40], label_set)).labels.tolist() == list(range(40))
