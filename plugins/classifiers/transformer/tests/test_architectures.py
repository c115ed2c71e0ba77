"""Models that differ from BERT in their limits, their layers or their tokenizer."""

import sys

import numpy as np
import pytest

from voteens import Batch, Text, VoteensError
from voteens_transformer.checkpoint import find_checkpoint
from voteens_transformer.embedding import Embedder

torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")

SIZES = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 3}
TOKENS = ["ab", "ba", "a", "b"]


def pieces(*special):
    return [(piece, -1.0) for piece in (*special, "▁", "▁a", "a", "b")]


def xlnet():
    tokenizer = transformers.XLNetTokenizer(vocab=pieces("<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>"))
    return transformers.XLNetConfig(vocab_size=20, d_model=16, d_inner=16, n_head=2, n_layer=3), tokenizer


def longformer():
    symbols = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Ġ", "a", "b", "Ġa"]
    vocabulary = {symbol: number for number, symbol in enumerate(symbols)}
    tokenizer = transformers.RobertaTokenizer(vocab=vocabulary, merges=[("Ġ", "a")], add_prefix_space=True)
    return transformers.LongformerConfig(vocab_size=9, attention_window=[4, 8, 16], **SIZES), tokenizer


def funnel():
    symbols = ["<pad>", "<unk>", "<cls>", "<sep>", "<mask>", "<s>", "</s>", "a", "b", "##a", "##b"]
    tokenizer = transformers.FunnelTokenizer(vocab={symbol: number for number, symbol in enumerate(symbols)})
    sizes = {"d_model": 16, "d_inner": 16, "d_head": 8, "n_head": 2, "block_sizes": [1, 1, 1]}
    return transformers.FunnelConfig(vocab_size=11, architectures=["FunnelModel"], **sizes), tokenizer


def canine():
    config = transformers.CanineConfig(num_hash_buckets=64, max_position_embeddings=64, **SIZES)
    return config, transformers.CanineTokenizer()


def save(folder, config, tokenizer):
    torch.manual_seed(0)
    config.initializer_range = 0.3
    model = transformers.AutoModelForTokenClassification.from_config(config).eval()
    model.save_pretrained(folder)
    if tokenizer is not None:
        tokenizer.save_pretrained(folder)
    return model


def embed(folder, sentences, **settings):
    return Embedder(find_checkpoint(str(folder)), "cpu", **settings).embed(
        Batch(Text.from_sentences(sentences), None, None)
    )


@pytest.mark.parametrize("architecture", [xlnet, longformer, funnel, canine])
def test_it_gives_the_librarys_logits_and_reads_any_length(architecture, tmp_path):
    config, tokenizer = architecture()
    model = save(tmp_path, config, tokenizer)
    encoded = tokenizer(" ".join(TOKENS) + " " * (architecture is canine), return_tensors="pt")
    firsts = [1, 4, 7, 9] if architecture is canine else [encoded.word_ids().index(at) for at in range(len(TOKENS))]
    logits = model(**encoded).logits[0, firsts].detach().numpy()
    assert embed(tmp_path, [TOKENS], classifies=True) == pytest.approx(logits - logits.max(1)[:, None], abs=0.01)
    vectors = embed(tmp_path, [["a"], TOKENS * 100], mix=2)
    assert vectors.shape == (401, 16 if architecture in (funnel, canine) else 32)
    assert np.isfinite(vectors).all()


def test_a_setting_for_each_layer_is_cut_with_the_layers(tmp_path):
    config, tokenizer = longformer()
    states = save(tmp_path, config, tokenizer)(
        **tokenizer("a " * 19 + "a", return_tensors="pt"), output_hidden_states=True
    )
    assert embed(tmp_path, [["a"] * 20]) == pytest.approx(states.hidden_states[2][0, 1:-1].detach().numpy(), abs=0.01)


def test_a_network_that_shortens_its_input_cannot_be_cut(tmp_path):
    save(tmp_path, *funnel())
    with pytest.raises(VoteensError, match="Leave out `layer`"):
        embed(tmp_path, [TOKENS], layer=2)


@pytest.fixture
def with_sentencepiece_alone(tmp_path):
    sentencepiece = pytest.importorskip("sentencepiece")
    save(tmp_path, transformers.AlbertConfig(vocab_size=20, embedding_size=8, **SIZES), None)
    with (tmp_path / "spiece.model").open("wb") as file:
        settings = {"vocab_size": 12, "hard_vocab_limit": False, "control_symbols": "[CLS],[SEP]", "minloglevel": 2}
        sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(TOKENS), model_writer=file, **settings)
    return tmp_path


def test_a_sentencepiece_file_is_tokenizer_enough(with_sentencepiece_alone):
    first, second = embed(with_sentencepiece_alone, [["a"], ["b"]])
    assert not np.array_equal(first, second)


def test_an_unreadable_sentencepiece_file_gets_the_right_advice(with_sentencepiece_alone, monkeypatch):
    (with_sentencepiece_alone / "spiece.model").write_bytes(b"damaged")
    with pytest.raises(VoteensError, match=r"cannot be read from spiece\.model"):
        embed(with_sentencepiece_alone, [TOKENS])
    monkeypatch.setitem(sys.modules, "sentencepiece", None)
    with pytest.raises(VoteensError, match=r"pip install sentencepiece$"):
        embed(with_sentencepiece_alone, [TOKENS])
