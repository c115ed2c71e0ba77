"""Subwords, windows and the cache."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voteens import Batch, Text
from voteens_testing import samples
from voteens_transformer import progress
from voteens_transformer.checkpoint import find_checkpoint
from voteens_transformer.embedding import Embedder
from voteens_transformer.store import Store

torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")

from voteens_transformer.network import Network, plan_windows  # noqa: E402

SENTENCES = list(dict.fromkeys(samples.held_out_corpus().text.sentences()))


def embed(model, sentences, cache=None, layer=None):
    batch = Batch(Text.from_sentences(sentences), None, None, cache)
    return Embedder(find_checkpoint(model), "cpu", layer=layer).embed(batch)


def by_the_library(model, tokens, layer, **options):
    encoded = transformers.AutoTokenizer.from_pretrained(model, **options)(
        tokens, is_split_into_words=True, return_tensors="pt"
    )
    with torch.no_grad():
        states = transformers.AutoModel.from_pretrained(model)(**encoded, output_hidden_states=True).hidden_states
    owners = np.array(encoded.word_ids())
    return np.array([states[layer][0].numpy()[owners == token].mean(axis=0) for token in range(len(tokens))])


@pytest.fixture
def computed(monkeypatch):
    """The sentences that reach a network."""
    seen, run = [], Network.run

    def recording(self, sentences):
        seen.extend(sentences)
        return run(self, sentences)

    monkeypatch.setattr(Network, "run", recording)
    return seen


@pytest.mark.parametrize(("layer", "meant"), [(None, 2), (1, 1), (3, 3)])
def test_a_token_is_the_mean_of_its_subwords_at_the_layer(tiny_encoder, layer, meant):
    tokens = ["doctor", "Ravindra", "went", "to.day"]
    expected = by_the_library(tiny_encoder, tokens, meant)
    assert embed(tiny_encoder, [tokens], layer=layer) == pytest.approx(expected, abs=0.005)


def test_a_byte_level_model_sees_where_words_start(tmp_path):
    symbols = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Ġ", "a", "b", "Ġa"]
    vocabulary = {symbol: number for number, symbol in enumerate(symbols)}
    transformers.RobertaTokenizer(vocab=vocabulary, merges=[("Ġ", "a")]).save_pretrained(tmp_path)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1, "num_hidden_layers": 1}
    config = transformers.RobertaConfig(vocab_size=9, max_position_embeddings=16, **sizes)
    transformers.RobertaModel(config).save_pretrained(tmp_path)
    expected = by_the_library(tmp_path, ["ab", "ba", "a"], 1, add_prefix_space=True)
    assert embed(str(tmp_path), [["ab", "ba", "a"]]) == pytest.approx(expected, abs=0.005)
    assert embed(str(tmp_path), [["ab"] * 40]).shape == (40, 8)


def test_a_token_that_the_tokenizer_drops_is_an_unknown_word(tiny_encoder):
    expected = embed(tiny_encoder, [["near", "☃", "Rampur"]])
    for dropped in ("\u200d", "\x00", "\u00a0"):
        assert np.array_equal(embed(tiny_encoder, [["near", dropped, "Rampur"]]), expected)


def test_a_token_spelt_like_a_special_one_is_text(tiny_encoder):
    assert np.array_equal(embed(tiny_encoder, [["[SEP]"]]), embed(tiny_encoder, [["[ SEP ]"]]))


@given(st.integers(1, 40), st.integers(0, 200))
def test_windows_keep_every_subword_once_and_with_context(width, extra):
    length, kept = width + extra, []
    for start, part in plan_windows(length, width):
        assert 0 <= start <= length - width
        kept += range(start, start + width)[part]
        assert start == 0 or part.start >= width // 4
        assert start == length - width or width - part.stop >= width // 4
    assert kept == list(range(length))


def test_nothing_is_cut_off_a_long_sentence(tiny_encoder):
    tokens = np.random.default_rng(0).choice(["the", "saw", "Amala", "near"], 1500).tolist()
    vectors = embed(tiny_encoder, [["x" * 90, *tokens]])
    assert len(vectors) == 1501
    assert vectors[-5:] == pytest.approx(by_the_library(tiny_encoder, tokens[-20:], 2)[-5:], abs=0.005)


def assert_same_but_for_rounding(first, second):
    np.testing.assert_allclose(first, second, rtol=np.finfo(np.float16).eps, atol=1e-4)


def test_vectors_are_the_same_in_any_batch(tiny_encoder):
    sentences = [*SENTENCES, *([word] for word in SENTENCES[0])]
    alone = np.concatenate([embed(tiny_encoder, [sentence]) for sentence in sentences])
    assert_same_but_for_rounding(embed(tiny_encoder, sentences), alone)


def test_each_distinct_sentence_is_computed_once(tiny_encoder, tmp_path, computed):
    embed(tiny_encoder, [*SENTENCES[:10], *SENTENCES[:10], ["e\u0301"], ["\u00e9"]], tmp_path)
    cached = embed(tiny_encoder, SENTENCES[::-1], tmp_path)
    assert len(computed) == len(SENTENCES) + 1
    assert_same_but_for_rounding(cached, embed(tiny_encoder, SENTENCES[::-1]))


def test_models_and_layers_do_not_share_vectors(tiny_encoder, make_model, tmp_path):
    for model, layer in [(tiny_encoder, 1), (tiny_encoder, 2), (make_model(seed=1), 2)]:
        assert np.array_equal(embed(model, SENTENCES, tmp_path, layer), embed(model, SENTENCES, None, layer))


def test_damaged_entries_alone_are_computed_again(tiny_encoder, tmp_path, computed):
    expected = embed(tiny_encoder, SENTENCES, tmp_path)
    empty, short, altered, swapped, intact, *_ = (file for file in tmp_path.glob("*/*") if not file.suffix)
    empty.write_bytes(b"")
    short.write_bytes(short.read_bytes()[:-64])
    altered.write_bytes(b"\xff\xff" + altered.read_bytes()[2:])
    swapped.write_bytes(intact.read_bytes())
    for _ in range(2):
        assert_same_but_for_rounding(embed(tiny_encoder, SENTENCES, tmp_path), expected)
    assert len(computed) == len(SENTENCES) + 4


def test_interrupted_work_is_resumed(tiny_encoder, tmp_path, monkeypatch, computed):
    def interrupt(self, tokens):
        if len(computed) > 10:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(progress.Progress, "advance", interrupt)
        with pytest.raises(KeyboardInterrupt):
            embed(tiny_encoder, SENTENCES, tmp_path)
    kept = sum(not file.suffix for file in tmp_path.glob("*/*"))
    computed.clear()
    embed(tiny_encoder, SENTENCES, tmp_path)
    assert 0 < len(computed) == len(SENTENCES) - kept < len(SENTENCES)


def test_a_cache_that_cannot_be_written_changes_nothing(tiny_encoder, tmp_path):
    (tmp_path / "file").touch()
    assert np.array_equal(embed(tiny_encoder, SENTENCES, tmp_path / "file"), embed(tiny_encoder, SENTENCES))


def test_two_workers_share_the_sentences(tiny_encoder, tmp_path, monkeypatch, computed):
    both_busy, workers, put = threading.Barrier(2, timeout=30), set(), Store.put

    def put_once_both_are_busy(self, sentence, output):
        if threading.get_ident() not in workers:
            workers.add(threading.get_ident())
            both_busy.wait()
        put(self, sentence, output)

    expected = embed(tiny_encoder, SENTENCES)
    computed.clear()
    monkeypatch.setattr(Store, "put", put_once_both_are_busy)
    with ThreadPoolExecutor(2) as pool:
        for vectors in pool.map(lambda _: embed(tiny_encoder, SENTENCES, tmp_path), range(2)):
            assert_same_but_for_rounding(vectors, expected)
    assert len(computed) == len(SENTENCES)


def test_slow_work_shows_progress_in_whole_lines(tiny_encoder, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_FIRST_SECONDS", 0)
    embed(tiny_encoder, [["the", "saw"], ["the"]], layer=1)
    assert capsys.readouterr() == ("", f"Running '{tiny_encoder}': 2 of 3 new tokens\n")


@pytest.mark.parametrize(("layer", "mix", "meant"), [(2, 2, [1, 2]), (3, 2, [1, 3]), (3, 8, [1, 2, 3]), (1, 2, [1])])
def test_a_mix_is_evenly_spaced_layers_side_by_side(tiny_encoder, tmp_path, layer, mix, meant):
    tokens = ["doctor", "Ravindra", "went"]
    embed(tiny_encoder, [tokens], tmp_path, layer)
    embedder = Embedder(find_checkpoint(tiny_encoder), "cpu", layer=layer, mix=mix)
    expected = np.hstack([by_the_library(tiny_encoder, tokens, each) for each in meant])
    found = embedder.embed(Batch(Text.from_sentences([tokens]), None, None, tmp_path))
    assert found == pytest.approx(expected, abs=0.005)
