"""Outputs that cut or spell the text otherwise, lack some of it, or are of another text."""

import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import toy_corpus
from typed_corpora import read_text
from voteens import Corpus, Document, Entity, Mention, Sentence, VoteensError
from voteens.formats.alignment import align

seeds = st.integers(0, 10**6)


def columns(line, name="a.txt"):
    """`Mira/B-PER left | Go` is two sentences."""
    rows = ("" if word == "|" else "\t".join([*word.split("/"), "O"][:2]) for word in line.split(" "))
    return read_text("\n".join(rows) + "\n", name)


def marked(text, *names, **fields):
    return Document(text, tuple(Mention("X", text.index(n), text.index(n) + len(n)) for n in names), **fields)


@pytest.mark.parametrize(
    ("gold", "output"),
    [
        ("Mira/B-X 's dog do n't bark", "Mira/B-X ' s dog don't bark"),
        ("Mira's/B-X dog barks", "Mira/B-X 's dog barks"),
        ("in New/B-X York/I-X now", "in NewYork/B-X now"),
        ("Dr. Rao/B-X left . | Puri/B-X waits", "Dr . | Rao/B-X left . Puri/B-X waits"),
        ("“ Zoë/B-X ” ( said )", "`` " + unicodedata.normalize("NFD", "zoë/B-X") + " '' -LRB- said -RRB-"),
        ("they went to Bhubaneswar/B-X on the night train", "they went to Bhubaneshwer/B-X on the nite train"),
        ("A b c | Puri/B-X waits | Mira/B-X left", "Mira/B-X left | A b c | Puri/B-X waits"),
    ],
)
def test_another_cut_or_spelling_of_the_same_text_costs_nothing(gold, output):
    aligned = align(columns(gold), columns(output))
    assert list(aligned.entities) == list(columns(gold).entities)
    assert aligned.abstained is None


@given(seeds)
def test_entities_survive_any_recutting_and_lost_sentences_are_abstentions(seed):
    gold, rng = toy_corpus(30, seed), np.random.default_rng(seed)
    kept = np.flatnonzero(rng.random(30) < 0.8)
    sentences = []
    for sentence in gold.select(kept).sentences():
        pieces = [[word] if rng.random() < 0.8 or len(word) < 2 else [word[:1], word[1:]] for word in sentence.tokens]
        place = np.cumsum([0, *map(len, pieces)]).tolist()
        entities = tuple(Entity(e.type, place[e.token_start], place[e.token_end]) for e in sentence.entities)
        sentences.append(Sentence((*(piece for own in pieces for piece in own),), entities))
    aligned = align(gold, Corpus.from_sentences(sentences))
    texts = list(gold.text.sentences())
    if len(set(texts)) == len(texts):
        is_kept = np.isin(gold.text.sentence_ids, kept)
        assert list(aligned.entities) == list(gold.entities[is_kept[gold.entities.starts]])
        assert np.array_equal(np.zeros_like(is_kept) if aligned.abstained is None else aligned.abstained, ~is_kept)


def test_a_changed_sentence_is_not_taken_for_the_missing_one_that_opens_alike():
    start = "It rained for the whole of the weak |"
    gold = columns(f"{start} Mira/B-X Sen/I-X sang loudly | Mira/B-X went to the market on a bicycle today")
    aligned = align(gold, columns(f"{start.replace('It', 'it it')} Mira/B-X went to the market on a bicycle to-day"))
    assert list(aligned.entities) == [("X", 12, 13)]
    assert np.flatnonzero(aligned.abstained).tolist() == [8, 9, 10, 11]


def test_a_sentence_that_is_cut_short_abstains_on_the_rest_and_says_so():
    aligned = align(
        columns("Go | Mira/B-X went to see the old Puri/B-X temple"), columns("Go | Mira/B-X went to", "b.txt")
    )
    assert np.flatnonzero(aligned.abstained).tolist() == [4, 5, 6, 7, 8]
    assert "b.txt has no answer for 5 tokens in 1 of 2 sentences" in str(aligned.notices[-1])


@pytest.mark.parametrize("size", [1, 40])
def test_an_output_of_another_text_is_refused(size):
    gold = columns(" | ".join(f"Mira/B-X left Puri on day {day}" for day in range(size)))
    with pytest.raises(VoteensError, match=r"b.txt:1: this is another text"):
        align(gold, columns(" | ".join(f"Anil/B-X saw Patna {day} times" for day in range(size)), "b.txt"))


def test_offsets_are_kept_exactly_inside_words_and_across_sentences():
    text, spaced = "Purians met Mira\n\nSen at Café Ré.", " Purians  met Mira\r\n\r\nSen at Cafe\u0301 Re\u0301."
    gold = Corpus.from_documents([marked(text, "Puri", "Mira\n\nSen", "Café Ré")])
    output = Corpus.from_documents([marked(spaced, "Puri", "Mira\r\n\r\nSen", "Cafe\u0301 Re\u0301")])
    assert align(gold, output).entities.found_in(gold.entities).tolist() == [True] * 3
    assert (
        not align(gold, Corpus.from_documents([marked(text, "Purians", "Mira")])).entities.found_in(gold.entities).any()
    )
    assert [each.text for each in gold.documents()[0].entities] == ["Puri", "Mira\n\nSen", "Café Ré"]


def test_documents_are_matched_by_text_or_id_in_any_order():
    texts = ["Mira left.", "Anil went to Patna by the slow train.", "Puri waits.", "Mira left.", "Sen sang."]
    gold = Corpus.from_documents(marked(text, text[:4].strip(), id=at) for at, text in enumerate(texts))
    given = [
        marked("Mira left.", "Mira", id="3"),
        marked("Puri waits.", id=2, abstains=True),
        marked("Anil went to Patna by a slow train", "Anil", id=1),
    ]
    aligned = align(gold, Corpus.from_documents(given))
    found = gold.raw.with_entities(aligned.entities, [None] * 2)
    assert [[each.text for each in document.entities] for document in found] == [[], ["Anil"], [], ["Mira"], []]
    assert {0, 2, 4} <= set(gold.text.documents[gold.text.sentence_ids[aligned.abstained]].tolist())


def test_in_the_tokens_task_each_token_takes_the_label_of_its_first_character():
    gold, output = (
        read_text(text, task="tokens") for text in ("do\tV\nn't\tN\nNewYork\tP\n", "don't\tV\nNew\tP\nYork\tQ\n")
    )
    assert list(align(gold, output, task="tokens").entities) == [("V", 0, 1), ("V", 1, 2), ("P", 2, 3)]


@given(st.lists(st.integers(0, 5), unique=True, min_size=1))
def test_part_of_a_corpus_of_documents_keeps_its_entities_text(sentences):
    documents = [
        marked(" Mira left. Puri waits. Sen sang ", "Mira", "Pur", "Sen"),
        Document(""),
        marked("Anil ran. Go. Rao hid.", "Anil", "Rao"),
    ]
    part = Corpus.from_documents(documents).select(np.array(sentences))
    expected = [name for at in sentences if (name := ["Mira", "Pur", "Sen", "Anil", "", "Rao"][at])]
    assert [each.text for document in part.documents() for each in document.entities] == expected


def test_stand_ins_for_tokens_are_matched_by_place_but_shuffled_sentences_are_not():
    gold = columns("Mira/B-X left the old town today | Puri/B-Y left the old town today | Anil/B-X sang")
    masked = columns("<unk>/B-X left the old town today | Puri/B-Y left the old town today | <unk>/B-X sang")
    shuffled = columns("Puri/B-Y left the old town today | Mira/B-X left the old town today | Anil/B-X sang")
    assert list(align(gold, masked).entities) == list(align(gold, shuffled).entities) == list(gold.entities)
