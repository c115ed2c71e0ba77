import json
import shutil
import string
import subprocess
import sys
import tomllib
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voteens import VoteensError
from voteens.experiment.recipe import recipe
from voteens.plugins.registry import Registry
from voteens.testing import RECOGNIZER_CHECKS
from voteens_hf import HuggingFace
from voteens_hf.entities import find_entities
from voteens_hf.labels import bioes_labels
from voteens_hf.words import cut

torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")

LABELS = ("O", "B-PER", "I-PER", "B-LOC", "I-LOC")
SIZES = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 1}
TEXTS = ["Mira left Puri", "so far", "a long way to Sonpur", "Ravi came by sea", "Amala stayed in bed", "it is I"]


def saved(folder, config, tokenizer):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    config.id2label, config.initializer_range = dict(enumerate(LABELS)), 0.5
    transformers.AutoModelForTokenClassification.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    """Has random weights, and reads a letter at a time in windows of 60."""
    letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_letters + "é"]
    vocabulary = {word: number for number, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters])}
    config = transformers.BertConfig(vocab_size=len(vocabulary), max_position_embeddings=64, **SIZES)
    tokenizer = transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False)
    return saved(tmp_path_factory.mktemp("bert"), config, tokenizer)


def answers(model, texts):
    return list(HuggingFace(model).load()(texts))


def places(document):
    return [(each.type, each.start, each.end) for each in document.entities]


@pytest.mark.parametrize("check", RECOGNIZER_CHECKS)
def test_it_conforms(check, bert):
    check(HuggingFace(bert))


def test_plain_words_get_the_entities_of_the_librarys_pipeline(bert):
    pipeline = transformers.pipeline("ner", bert, aggregation_strategy="first")
    expected = [[(each["entity_group"], each["start"], each["end"]) for each in found] for found in pipeline(TEXTS)]
    assert sum(map(len, expected)) > 5
    assert [places(document) for document in answers(bert, TEXTS)] == expected


def test_a_long_text_is_read_in_windows(bert):
    words = np.random.default_rng(0).choice(["ab", "cd", "ef"], 600).tolist()
    whole, ending = answers(bert, [" ".join(words), " ".join(words[-30:])])
    shift = len(whole.text) - len(ending.text)
    expected = [(kind, start + shift, end + shift) for kind, start, end in places(ending) if start > 50]
    assert expected
    assert places(whole)[-len(expected) :] == expected


def test_decomposed_letters_give_the_same_entities_at_their_own_offsets(bert):
    text = "Renée left Orléans for Sète and été"
    composed, decomposed = answers(bert, [text, unicodedata.normalize("NFD", text)])
    assert composed.entities
    assert [(each.type, unicodedata.normalize("NFC", each.text), each.confidence) for each in decomposed.entities] == [
        (each.type, each.text, pytest.approx(each.confidence)) for each in composed.entities
    ]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(text=st.text("aB7 .\n\x00\u0301\u200d\ud800北京🙂", max_size=30))
def test_entities_are_ordered_whole_words_of_any_text(bert, text):
    [document] = answers(bert, [text])
    edges = [edge for each in document.entities for edge in (each.start, each.end)]
    assert edges == sorted(edges)
    assert all(each.text == text[each.start : each.end] == each.text.strip() for each in document.entities)
    assert not any(0 < edge < len(text) and {text[edge - 1], text[edge]} <= set("aB7") for edge in edges)


def test_a_model_with_no_offsets_that_minds_padding_answers_alike_in_any_batch(tmp_path):
    config = transformers.CanineConfig(num_hash_buckets=64, max_position_embeddings=64, **SIZES)
    model = saved(tmp_path, config, transformers.CanineTokenizer())
    texts = [*TEXTS, "I", ""]
    together, alone = answers(model, texts), [answers(model, [text])[0] for text in texts]
    assert [places(each) for each in together] == [places(each) for each in alone]
    confidences = [[each.confidence for one in side for each in one.entities] for side in (together, alone)]
    assert confidences[0]
    assert confidences[0] == pytest.approx(confidences[1], abs=1e-5)


def test_words_are_found_where_a_tokenizer_cuts_at_spaces_alone():
    from voteens_transformer.subwords import Splitter

    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "▁", "▁to", "Pu", "ri", ").", "北京", "市", "a"]
    splitter = Splitter(transformers.XLMRobertaTokenizer(vocab=[(piece, -1.0) for piece in pieces]))
    found = cut(text := "to Puri). 北京市", splitter)
    assert [text[start:end] for start, end in found.places] == ["to", "Puri", ").", "北京", "市"]
    assert [pieces[found.subwords[first]] for first in found.firsts] == ["▁to", "▁", ").", "▁", "市"]


@pytest.mark.parametrize(
    ("words", "labels", "expected"),
    [
        ("Mira |Das |Ravi", "B-PER I-PER B-PER", ["Mira Das", "Ravi"]),
        ("U|.|S|.", "B-LOC B-LOC I-LOC O", ["U.S"]),
        ("Mira |Das |Ravi |Rao", "B-PER E-PER I-PER S-PER", ["Mira Das", "Ravi", "Rao"]),
        ("in |Puri |Mira", "O I-LOC I-PER", ["Puri", "Mira"]),
        ("北|京|上|海", "B-LOC I-LOC B-LOC I-LOC", ["北京", "上海"]),
    ],
)
def test_labels_are_joined_into_entities(words, labels, expected):
    names, parts = (*LABELS, "E-PER", "S-PER"), words.split("|")
    starts = np.cumsum([0, *map(len, parts)]).tolist()
    spans = [(start, start + len(part.strip())) for start, part in zip(starts, parts, strict=False)]
    logits = np.eye(len(names))[[names.index(label) for label in labels.split()]]
    assert [each.text for each in find_entities("".join(parts), spans, logits, names)] == expected


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("O B-PER M-PER E-PER S-PER", "O B-PER I-PER E-PER S-PER"),
        ("O PER-B PER-I E-MAIL_B", "O B-PER I-PER B-E-MAIL"),
        ("[PAD] o b-per i-per TIME", "O O B-per I-per I-TIME"),
        ("O B I", "O B-ENTITY I-ENTITY"),
        ("O HEPATITIS_B TYPE_I DRUG", "O I-HEPATITIS_B I-TYPE_I I-DRUG"),
        ("O B-VITAMIN-B I-VITAMIN-B", "O B-VITAMIN-B I-VITAMIN-B"),
    ],
)
def test_marks_are_not_taken_for_types(labels, expected):
    assert bioes_labels("m", labels.split()) == expected.split()


def test_numbered_labels_need_names(bert, tmp_path):
    config = shutil.copytree(bert, tmp_path / "copy") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"id2label": {n: f"LABEL_{n}" for n in range(5)}}))
    with pytest.raises(VoteensError, match=r"LABEL_0.* labels = "):
        HuggingFace(str(config.parent)).fingerprint()
    with pytest.raises(VoteensError, match="5 labels, and 2"):
        HuggingFace(str(config.parent), labels=LABELS[:2]).fingerprint()
    assert list(HuggingFace(str(config.parent), labels=LABELS).load()(TEXTS)) == answers(bert, TEXTS)


def test_the_confidence_is_the_mean_chance_of_the_type():
    logits = np.log([[0.1, 0.5, 0.3, 0.1, 1e-9], [0.3, 0.2, 0.4, 0.1, 1e-9]])
    [entity] = find_entities("Mira Das", [(0, 4), (5, 8)], logits, LABELS)
    assert entity.confidence == pytest.approx(0.7)


def test_answers_are_kept_across_devices_but_not_across_labels(bert):
    assert HuggingFace(bert, device="cuda").answer_params() == HuggingFace(bert).answer_params()
    assert HuggingFace(bert, labels=tuple(reversed(LABELS))).fingerprint() != HuggingFace(bert).fingerprint()


def test_the_fingerprint_needs_no_torch_and_follows_the_content(bert, tmp_path):
    code = f"import sys, voteens_hf as p; print(p.HuggingFace({bert!r}).fingerprint(), 'torch' in sys.modules)"
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    copy = Path(shutil.copytree(bert, tmp_path / "copy"))
    assert said == [HuggingFace(str(copy)).fingerprint(), "False"]
    (copy / "model.safetensors").write_bytes(b"other weights")
    assert HuggingFace(str(copy)).fingerprint() != said[0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"architectures": ["BertForSequenceClassification"]}, "it was made for SequenceClassification"),
        ({"id2label": {"first": "B-PER"}}, "does not name its labels"),
    ],
)
def test_a_model_for_another_task_is_refused_before_it_is_loaded(bert, tmp_path, changes, message):
    config = shutil.copytree(bert, tmp_path / "copy") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))
    with pytest.raises(VoteensError, match=message):
        HuggingFace(str(config.parent)).fingerprint()


@pytest.mark.parametrize("model", ["https://example.invalid/a", r"\\example.invalid\a", "//example.invalid/a"])
def test_a_parameter_cannot_name_a_host(model):
    with pytest.raises(VoteensError, match=r"no model folder|network path"):
        HuggingFace(model).load()


def test_init_asks_for_the_fastest_dtype_whose_answers_are_kept_apart(bert):
    text, _ = recipe({}, Registry.discover(), recognizers=[f"hf:{bert}"])
    fast = HuggingFace(**tomllib.loads(text)["recognizers"][0]["params"])
    assert fast.dtype == "auto"
    assert fast.answer_params() != HuggingFace(bert).answer_params() == {"model": bert, "device": "cpu"}
    found, expected = (
        {(each.text, *place) for each in side for place in places(each)}
        for side in (fast.load()(TEXTS), answers(bert, TEXTS))
    )
    assert len(found & expected) > 0.8 * len(found | expected)
