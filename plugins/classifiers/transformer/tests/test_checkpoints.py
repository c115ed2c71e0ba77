"""Finding a model, knowing it again, and refusing what is unsafe or unusable."""

import json
import shutil
import sys
from pathlib import Path

import attrs
import numpy as np
import pytest

from support import batches
from voteens import VoteensError
from voteens_testing import samples
from voteens_transformer import Encoder, Pretrained
from voteens_transformer.checkpoint import find_checkpoint

COMMIT = "a" * 40


@pytest.fixture
def folder(tiny_encoder, tmp_path):
    return Path(shutil.copytree(tiny_encoder, tmp_path / "model"))


def edit(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


def trained(encoder):
    """The saved state, a batch, and its labels."""
    training, labels, testing = batches(samples.held_out_corpus(), samples.held_out_corpus(), {})
    tagger = encoder.fit(training, labels, np.random.default_rng(0))
    return tagger.save(), testing, tagger.tag(testing).labels


def put_in_hub_cache(folder, commit):
    repository = folder.parent / "hub" / "models--someone--tiny"
    shutil.copytree(folder, repository / "snapshots" / commit)
    (repository / "refs").mkdir(exist_ok=True)
    (repository / "refs" / "main").write_text(commit)


@pytest.mark.parametrize("plugin", [Encoder, Pretrained])
def test_a_missing_extra_is_named_with_its_install_command(plugin, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(VoteensError, match=r"needs torch.*pip install '\.\[transformer\]'"):
        plugin().fingerprint()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "someone/absent"}, "Cannot get the model 'someone/absent'.*Check the name and the network"),
        ({"model": "./no/such/folder"}, "no model folder './no/such/folder'"),
        ({"model": "https://example.invalid/model"}, "no model folder"),
        ({"device": "abacus"}, "device 'abacus' cannot be used"),
        ({"device": "cuda:99"}, "device 'cuda:99' cannot be used"),
        ({"device": "meta"}, "device 'meta' cannot be used"),
        ({"layer": 4}, "has 3 layers"),
    ],
)
def test_a_bad_setting_is_explained_before_training(tiny_encoder, settings, message):
    with pytest.raises(VoteensError, match=message):
        Encoder(**{"model": tiny_encoder} | settings).fingerprint()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda at: (at / "config.json").unlink(), "no config.json"),
        (lambda at: (at / "config.json").write_text("{"), "config.json: cannot read it"),
        (lambda at: [file.unlink() for file in at.glob("[tv]*")], "no tokenizer"),
        (lambda at: (at / "model.safetensors").write_bytes(b"short"), "Cannot load the model"),
        (lambda at: (at / "model.safetensors").rename(at / "pytorch_model.bin"), "Pickled weights"),
        (lambda at: edit(at / "config.json", num_hidden_layers=9), "no weights for encoder.layer.3"),
        (lambda at: edit(at / "config.json", model_type="homemade"), "code that comes with a model is never run"),
        (lambda at: edit(at / "config.json", model_type="bart"), "Choose an encoder"),
        (lambda at: edit(at / "config.json", quantization_config={"quant_method": "fp8"}), "quantised"),
    ],
)
def test_an_unusable_folder_is_explained(folder, damage, message):
    damage(folder)
    with pytest.raises(VoteensError, match=message):
        Encoder(str(folder)).fingerprint()


def test_code_and_pickles_that_a_model_points_to_are_ignored(folder, tiny_encoder, tmp_path):
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (folder / "adapter_model.bin").write_bytes(b"not to be read")
    edit(folder / "tokenizer_config.json", auto_map={"AutoTokenizer": ["own.Tokenizer", "own.Tokenizer"]})
    edit(
        folder / "config.json",
        auto_map={"AutoConfig": "own.Config", "AutoModel": "own.Model"},
        attn_implementation="someone/kernel",
        transformers_weights="adapter_model.bin",
    )
    found, expected = (trained(Encoder(model))[0]["head"] for model in (str(folder), tiny_encoder))
    assert np.array_equal(found["output_weights"], expected["output_weights"])
    assert not (tmp_path / "ran").exists()


def test_the_fingerprint_follows_a_folders_content_and_not_its_path(folder, tiny_encoder, make_model):
    before = Encoder(str(folder)).fingerprint()
    assert before == Encoder(tiny_encoder).fingerprint()
    shutil.copy(Path(make_model(seed=1)) / "model.safetensors", folder)
    assert Encoder(str(folder)).fingerprint() != before


def test_a_saved_tagger_refuses_a_model_that_has_changed(folder):
    state, _, _ = trained(encoder := Encoder(str(folder)))
    edit(folder / "config.json", hidden_act="relu")
    with pytest.raises(VoteensError, match="not the one that this tagger was trained with"):
        encoder.load(state)


def test_a_saved_tagger_finds_its_folder_from_elsewhere_or_after_a_move(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    state, batch, labels = trained(encoder := Encoder("./model"))
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert np.array_equal(encoder.load(state).tag(batch).labels, labels)
    folder.rename("model")
    assert np.array_equal(encoder.load(state).tag(batch).labels, labels)


def test_a_saved_tagger_keeps_to_its_revision_of_a_hub_model(folder):
    put_in_hub_cache(folder, COMMIT)
    encoder = Encoder("someone/tiny")
    (state, _, _), before = trained(encoder), encoder.fingerprint()
    put_in_hub_cache(folder, "b" * 40)
    assert encoder.fingerprint() != before
    assert encoder.load(state).save()["checkpoint"] == {"name": "someone/tiny", "revision": COMMIT}


def test_a_saved_revision_cannot_be_a_path(tiny_encoder):
    with pytest.raises(ValueError, match="not a digest"):
        Encoder("someone/tiny").load({"checkpoint": {"name": "someone/tiny", "revision": "../../model"}})


def test_a_tagger_from_a_gpu_runs_where_there_is_none(tiny_encoder):
    state, batch, labels = trained(encoder := Encoder(tiny_encoder))
    assert np.array_equal(attrs.evolve(encoder, device="cuda:99").load(state).tag(batch).labels, labels)


@pytest.mark.parametrize("absent", ["[tv]*", "tokenizer_config.json", "config.json", "model-00002*"])
def test_a_partial_copy_of_a_hub_model_is_completed_at_its_own_commit(folder, tmp_path, monkeypatch, absent):
    import huggingface_hub
    from safetensors.numpy import save_file

    (folder / "model.safetensors").rename(folder / "model-00001-of-00002.safetensors")
    save_file({"unused": np.zeros(1)}, folder / "model-00002-of-00002.safetensors")
    put_in_hub_cache(folder, COMMIT)
    [copy], asked, download = tmp_path.glob("hub/*/snapshots/*"), [], huggingface_hub.snapshot_download
    for file in list(copy.glob(absent)):
        file.unlink()

    def hub(name, **options):
        if not options["local_files_only"]:
            asked.append(options["revision"])
            shutil.copytree(folder, copy, dirs_exist_ok=True)
        return download(name, **options)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", hub)
    assert Encoder("someone/tiny").fingerprint() == Encoder("someone/tiny").fingerprint()
    assert asked == [COMMIT]


def test_a_first_download_is_of_the_commit_that_its_settings_came_from(folder, tmp_path, monkeypatch):
    import huggingface_hub

    def snapshot(name, *, revision, local_files_only, **options):
        if local_files_only or revision != COMMIT:
            raise OSError("not found")
        return shutil.copytree(folder, tmp_path / COMMIT, dirs_exist_ok=True)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda name, file: str(tmp_path / COMMIT / file))
    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot)
    assert find_checkpoint("someone/tiny").revision == COMMIT


def test_a_partial_copy_with_no_network_is_explained(folder):
    for file in list(folder.glob("[tv]*")):
        file.unlink()
    put_in_hub_cache(folder, COMMIT)
    with pytest.raises(VoteensError, match=r"no tokenizer on this machine.*Check the network"):
        Encoder("someone/tiny").fingerprint()
