import subprocess
import sys

import attrs
import numpy as np
import pytest
from seqeval.metrics.sequence_labeling import get_entities

import voteens
from support import batches, write_columns
from voteens import Batch, LabelSet, Text, VoteensError
from voteens.testing import CLASSIFIER_CHECKS
from voteens_testing import samples
from voteens_transformer import Encoder, Pretrained
from voteens_transformer.head import Head

TEXT = Text.from_sentences([*samples.held_out_corpus().text.sentences(), ["Ravindra", "went", "home"]])


def tagged(pretrained, label_set, text=TEXT):
    batch = Batch(text, None, label_set)
    pretrained.fingerprint()
    return pretrained.fit(batch, np.zeros(len(text), dtype=int), np.random.default_rng(0)).tag(batch)


def by_the_library(folder, allowed=None):
    """For each sentence, the label of each token's first subword."""
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForTokenClassification.from_pretrained(folder)
    for tokens in TEXT.sentences():
        encoded = tokenizer(list(tokens), is_split_into_words=True, return_tensors="pt")
        rows = model(**encoded).logits[0, [encoded.word_ids().index(token) for token in range(len(tokens))]]
        chances = [dict(zip(model.config.id2label.values(), row, strict=True)) for row in rows.tolist()]
        yield [max(allowed or chance, key=chance.get) for chance in chances]


def test_listing_the_plugin_imports_nothing_heavy():
    code = "import sys, voteens_transformer; assert not {'torch', 'transformers', 'huggingface_hub'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("check", CLASSIFIER_CHECKS)
@pytest.mark.parametrize("head", ["token", "sentence"])
def test_encoder_conforms(check, tiny_encoder, head):
    check(Encoder(tiny_encoder, hidden=64, lean=(2,), head=head))


@pytest.mark.parametrize("check", [check for check in CLASSIFIER_CHECKS if not check.__name__.startswith("learns_")])
def test_pretrained_conforms(check, tiny_tagger):
    check(Pretrained(tiny_tagger, lean=(2,)))


def test_leaning_finds_more_entity_tokens(tiny_encoder, tiny_tagger):
    training, labels, testing = batches(samples.held_out_corpus(), samples.held_out_corpus(), {})
    testing = attrs.evolve(testing, text=samples.mixed_text())
    for classifier in (Encoder(tiny_encoder, lean=(8,)), Pretrained(tiny_tagger, map={"LOC": "O"}, lean=(8,))):
        prediction = classifier.fit(training, labels, np.random.default_rng(0)).tag(testing)
        assert np.count_nonzero(prediction.variants["lean1"]) > np.count_nonzero(prediction.labels)
        gained = (prediction.variants["lean1"] > 0) & (prediction.labels == 0)
        assert (prediction.variant_scores["lean1"] - prediction.scores)[gained].mean() < 0


def test_the_sentence_head_learns_what_other_tokens_decide_and_saves_as_arrays():
    sentence_head = pytest.importorskip("voteens_transformer.sentence_head").SentenceHead
    rng = np.random.default_rng(0)
    # Every token's class is the sum of the first token's bit and twice the last one's.
    bits = rng.integers(2, size=(1200, 4))
    vectors = (bits.reshape(-1, 1) * rng.normal(0, 3, 24) + 5).astype(np.float16)
    targets = np.repeat(bits[:, 0] + 2 * bits[:, -1], 4)
    state = sentence_head.fit(vectors, targets, np.arange(0, 4801, 4), rng, hidden=64, epochs=16).save()
    found = [sentence_head.load(state).scores(rows).argmax(axis=1) for rows in vectors[:80].reshape(20, 4, -1)]
    assert np.array_equal(np.concatenate(found), targets[:80])
    with pytest.raises(ValueError, match="do not fit together"):
        sentence_head.load(state | {"output.weight": state["output.weight"][:, 1:]})


def test_the_head_gives_true_chances_though_it_skips_most_outside_tokens():
    rng = np.random.default_rng(0)
    vectors = np.repeat(np.eye(2, 40, dtype=np.float16) @ rng.normal(5, 3, (40, 40)), 5000, axis=0).astype(np.float16)
    targets = (rng.random(10_000) < np.repeat([0.1, 0.6], 5000)).astype(int)
    scores = Head.fit(vectors, targets, rng, hidden=16, epochs=8, has_outside=True).scores(vectors[[0, -1]])
    assert 1 / (1 + np.exp(scores[:, 0] - scores[:, 1])) == pytest.approx([0.1, 0.6], abs=0.04)


@pytest.mark.parametrize(
    ("labels", "for_seqeval"),
    [
        (("O", "B-PER", "I-PER", "B-LOC", "I-LOC", "B-a-b"), {}),
        (("B-PER", "I-PER", "E-PER", "S-PER", "S-LOC", "S-a-b", "O"), {}),
        (("O", "B-PER", "L-PER", "U-LOC", "U-a-b"), {"L-PER": "E-PER", "U-LOC": "S-LOC", "U-a-b": "S-a-b"}),
        (("O", "PER", "LOC", "a-b"), {"PER": "I-PER", "LOC": "I-LOC", "a-b": "I-a-b"}),
    ],
)
def test_pretrained_gives_the_models_own_entities_under_the_corpus_names(make_model, labels, for_seqeval):
    model, target = make_model(labels), LabelSet(("LOC", "date", "person"), "iob1")
    names = {"PER": "person", "LOC": "LOC"}
    expected = [
        (names[kind], offset + first, offset + last + 1)
        for offset, own in zip(TEXT.offsets, by_the_library(model), strict=False)
        for kind, first, last in get_entities([for_seqeval.get(label, label) for label in own])
        if kind in names
    ]
    prediction = tagged(Pretrained(model, map={"PER": "person"}), target)
    assert expected
    assert list(target.decode(prediction.labels, TEXT.offsets)) == expected


def test_in_the_tokens_task_each_token_gets_the_best_label_that_the_corpus_has(make_model):
    model, target = make_model(("NOUN", "S-X", "VERB", "ADJ")), LabelSet(("NN", "S-X", "VERB"), "plain")
    expected = [label.replace("NOUN", "NN") for own in by_the_library(model, ["NOUN", "S-X", "VERB"]) for label in own]
    assert [target.names[at] for at in tagged(Pretrained(model, map={"NOUN": "NN"}), target).labels] == expected


def test_an_empty_text_gets_no_labels(tiny_encoder, tiny_tagger):
    training, labels, testing = batches(samples.held_out_corpus(), samples.held_out_corpus(), {})
    for classifier in (Encoder(tiny_encoder), Pretrained(tiny_tagger)):
        tagger = classifier.fit(training, labels, np.random.default_rng(0))
        assert len(tagger.tag(attrs.evolve(testing, text=TEXT.select(np.arange(0)))).labels) == 0


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({}, "finds LOC, ORG, PER, and the corpus has person, place. Say which is which"),
        ({"PERSON": "person"}, "no type 'PERSON'. It has LOC, ORG, PER"),
        ({"B-PER": "person"}, "no type 'B-PER'"),
        ({"PER": "people"}, "the corpus has no type 'people'. It has person, place"),
    ],
)
def test_a_map_that_cannot_work_is_explained(tiny_tagger, mapping, message):
    with pytest.raises(VoteensError, match=message):
        tagged(Pretrained(tiny_tagger, map=mapping), LabelSet(("person", "place")))


def test_a_bare_encoder_is_refused_as_a_pretrained_tagger(tiny_encoder):
    with pytest.raises(VoteensError, match="not a token-classification model"):
        Pretrained(tiny_encoder).fingerprint()


def test_a_runs_model_tags_as_the_run_did(tiny_tagger, tmp_path):
    write_columns(tmp_path / "train.txt", samples.learnable_corpus(60, seed=0))
    (tmp_path / "ner.toml").write_text(
        f"""
        data = {{ train = "train.txt", test = 0.2 }}
        classifiers = [
            {{ plugin = "encoder", params = {{ model = '{tiny_tagger}', lean = [2] }} }},
            {{ plugin = "encoder", name = "lstm", params = {{ model = '{tiny_tagger}', head = "sentence" }} }},
            {{ plugin = "pretrained", params = {{ model = '{tiny_tagger}' }} }},
        ]
        tuning = {{ folds = 2 }}
        """
    )
    run = voteens.run(tmp_path / "ner.toml", tmp_path / "run", jobs=1, cache=tmp_path / "cache")
    sentences = voteens.load(run.folder).tag(run.gold["test"].text.sentences())
    expected = list(run.predictions["test"][run.results.selected])
    assert expected
    assert list(voteens.Corpus.from_sentences(sentences).entities) == expected
