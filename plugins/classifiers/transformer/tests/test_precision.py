"""Fewer bits, and the choice of a dtype and a device."""

import tomllib

import attrs
import numpy as np
import pytest

from support import batches
from voteens import Batch, RecipeRequest, Text
from voteens_testing import samples
from voteens_transformer import Encoder
from voteens_transformer.embedding import Embedder

torch = pytest.importorskip("torch")

from voteens_transformer import devices, kernels, network, precision  # noqa: E402

SENTENCES = list(dict.fromkeys(samples.held_out_corpus().text.sentences()))
MEASURED_GAIN = kernels.gain.__wrapped__


@pytest.fixture
def machine(monkeypatch):
    """Sets how many times as fast as float32 each kernel is, so that no test depends on a clock."""

    def with_gains(**gains):
        if gains.get("int8") and not MEASURED_GAIN("int8"):
            pytest.skip("this torch has no int8 kernel")
        monkeypatch.setattr(kernels, "gain", lambda dtype: gains.get(dtype, 0))
        monkeypatch.setattr(network, "_OPEN", {})

    monkeypatch.setattr(kernels, "_TRIAL_SECONDS", 1e-4)
    return with_gains


def embed(model, dtype, sentences=SENTENCES, cache=None):
    return Embedder.find(model, "cpu", dtype).embed(Batch(Text.from_sentences(sentences), None, None, cache))


@pytest.mark.parametrize(("dtype", "tolerance"), [("int8", 0.02), ("bfloat16", 0.005)])
def test_a_few_huge_dimensions_do_not_drown_the_others(machine, dtype, tolerance):
    machine(**{dtype: 2})
    torch.manual_seed(0)
    linear, (sample, inputs) = torch.nn.Linear(64, 48), torch.randn(2, 200, 64)
    for rows in (sample, inputs):
        rows[:, 3] += 300
        rows[:, 9] *= 30
    with torch.inference_mode():
        linear.weight[:, 9] /= 30
        expected = linear(inputs)
        found = kernels.LAYERS[dtype](linear, kernels.InputRange.of(sample))(inputs)
    assert 0 < (found - expected).norm() < tolerance * (expected - expected.mean(dim=0)).norm()


@pytest.mark.parametrize(
    ("gains", "asked", "used"),
    [
        ({"int8": 4, "bfloat16": 2}, "auto", "int8"),
        ({"int8": 2, "bfloat16": 4}, "auto", "bfloat16"),
        ({"int8": 4, "bfloat16": 2}, "bfloat16", "bfloat16"),
        ({"int8": 4, "bfloat16": 2}, "float32", "float32"),
        ({"bfloat16": 2}, "int8", "float32"),
        ({"bfloat16": 0.3}, "auto", "float32"),
    ],
)
def test_the_fastest_allowed_dtype_is_used(machine, tiny_encoder, gains, asked, used):
    machine(**gains)
    assert Embedder.find(tiny_encoder, "cpu", asked).save()["dtype"] == used


@pytest.mark.parametrize("fault", [lambda rows: rows.roll(1, 1), lambda rows: rows * np.nan, lambda rows: rows.absent])
def test_a_dtype_that_spoils_the_output_is_passed_over(machine, tiny_encoder, monkeypatch, fault):
    machine(int8=4, bfloat16=2)
    forward = kernels.Int8Linear.forward
    monkeypatch.setattr(kernels.Int8Linear, "forward", lambda self, inputs: fault(forward(self, inputs)))
    assert MEASURED_GAIN("int8") == 0
    assert Embedder.find(tiny_encoder, "cpu", "auto").network().dtype == "bfloat16"
    spoilt = Embedder.find(tiny_encoder, "cpu", "int8").embed(Batch(Text.from_sentences(SENTENCES), None, None))
    machine()
    assert np.array_equal(spoilt, embed(tiny_encoder, "float32"))


def test_int8_vectors_are_close_to_float32s_and_the_same_in_any_batch(machine, tiny_encoder):
    machine(int8=4)
    together = embed(tiny_encoder, "int8")
    assert 0.99 < precision.likeness(together.astype(float), embed(tiny_encoder, "float32").astype(float)) < 1 - 1e-6
    alone = np.concatenate([embed(tiny_encoder, "int8", [sentence]) for sentence in SENTENCES])
    assert np.array_equal(together, alone)


def test_the_cache_is_keyed_by_the_dtype_that_was_used(machine, tiny_encoder, tmp_path):
    for gains in ({"int8": 4}, {"bfloat16": 2}, {}):
        machine(**gains)
        assert np.array_equal(embed(tiny_encoder, "auto", cache=tmp_path), embed(tiny_encoder, "auto"))
    embed(tiny_encoder, "float32", cache=tmp_path)
    assert len(list(tmp_path.iterdir())) == 3


def test_a_saved_tagger_keeps_its_dtype_and_tags_where_the_kernel_is_missing(machine, tiny_encoder):
    machine(int8=4)
    training, labels, testing = batches(samples.held_out_corpus(), samples.held_out_corpus(), {})
    encoder = Encoder(tiny_encoder, dtype="auto")
    tagger = encoder.fit(training, labels, np.random.default_rng(0))
    state, expected = tagger.save(), tagger.tag(testing).labels
    for gains, used in (({"int8": 2, "bfloat16": 4}, "int8"), ({}, "float32")):
        machine(**gains)
        loaded, afresh = encoder.load(state), Text.from_sentences(testing.text.sentences())
        assert np.mean(loaded.tag(attrs.evolve(testing, text=afresh)).labels == expected) > 0.98
        assert loaded.save()["dtype"] == used


def test_a_tagger_saved_with_no_dtype_uses_float32(machine, tiny_encoder):
    machine(int8=4)
    state = {"checkpoint": Embedder.find(tiny_encoder, "cpu", "int8").save()["checkpoint"]}
    assert Embedder.restore(state, tiny_encoder, "cpu").network().dtype == "float32"
    with pytest.raises(ValueError, match="dtype is unknown"):
        Embedder.restore(state | {"dtype": "int4"}, tiny_encoder, "cpu")


@pytest.mark.parametrize(
    ("has_gpu", "problem", "expected"),
    [(True, None, "cuda"), (True, "its driver is too old", "cpu"), (False, None, "cpu")],
)
def test_the_recipe_takes_a_gpu_that_works(tiny_encoder, monkeypatch, has_gpu, problem, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: has_gpu)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(devices, "device_problem", lambda device: problem)
    for part in Encoder.recommend(RecipeRequest(encoder=tiny_encoder)):
        params = tomllib.loads(part.settings)["params"]
        assert params["dtype"] == "auto"
        assert Embedder.find(params["model"], params["device"], params["dtype"]).device == expected
    assert kernels.worth_trying("auto", torch.device("cuda")) == []
