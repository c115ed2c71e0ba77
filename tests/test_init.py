import json
import shlex
import tomllib

import attrs
import pytest
from typer.testing import CliRunner

from support import toy_corpus, voteens_command, write_columns
from voteens import RecipePart, VoteensError
from voteens.cli import app
from voteens.experiment.loading import load_experiment
from voteens.experiment.recipe import recipe, recommended_combiners
from voteens.plugins.registry import Plugin, Registry

TRAIN = 'my "data" [1].txt'


@pytest.fixture(autouse=True)
def _in_a_folder_with_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_columns(tmp_path / TRAIN, toy_corpus(150))
    write_columns(tmp_path / "test.txt", toy_corpus(20, seed=1))


def init(*arguments):
    return CliRunner().invoke(app, ["init", *arguments], catch_exceptions=False)


def with_only(*names):
    registry = Registry.discover()
    kept = [p for p in registry.plugins if p.kind not in ("classifier", "optimizer", "combiner") or p.name in names]
    return attrs.evolve(registry, plugins=tuple(kept))


def test_the_command_that_it_prints_trains_a_good_tagger_with_no_language(tmp_path):
    printed = init("new folder/ner.toml", "--train", TRAIN, "--test", "test.txt").stdout.splitlines()[-1]
    done = voteens_command(*shlex.split(printed)[1:], "--output", "run", "--jobs", 1)
    assert done.returncode == 0, done.stderr
    results = json.loads((tmp_path / "run/results.json").read_text())
    assert results["systems"][results["selected"]]["test"]["f1"] > 95
    assert "cross_validated" in results["systems"]["span-vote"]
    assert "cross_validated" in results["systems"]["stacker"]


def test_paths_lead_to_the_data_from_a_linked_folder_and_from_any_working_folder(tmp_path, monkeypatch):
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / "link").symlink_to("a/b")
    init("link/ner.toml", "--train", TRAIN, "--train", "te*.txt", "--dev", "0.2")
    monkeypatch.chdir(tmp_path / "a")
    experiment = load_experiment(tmp_path / "link/ner.toml")
    assert [file.resolve() for file in experiment.files["train"]] == [tmp_path / TRAIN, tmp_path / "test.txt"]
    assert experiment.data.dev == 0.2


def test_only_the_data_table_depends_on_the_language(tmp_path):
    init("a.toml", "--train", TRAIN)
    init("b.toml", "--train", TRAIN, "--language", "Telugu", "--tagset", "coarse", "--drop-serial-numbers")
    plain, telugu = (tomllib.loads((tmp_path / name).read_text()) for name in ("a.toml", "b.toml"))
    assert telugu.pop("data") == plain.pop("data") | {
        "language": "telugu",
        "tagset": "coarse",
        "drop_serial_numbers": True,
    }
    assert telugu == plain


def test_a_file_is_replaced_only_with_force(tmp_path):
    (tmp_path / "ner.toml").write_text("mine")
    with pytest.raises(VoteensError, match="--force"):
        init("ner.toml", "--train", TRAIN)
    assert (tmp_path / "ner.toml").read_text() == "mine"
    init("ner.toml", "--train", TRAIN, "--force")
    assert load_experiment(tmp_path / "ner.toml").members
    with pytest.raises(VoteensError, match="one of the train files"):
        init("test.txt", "--train", "test.txt", "--force")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--dev", "tset.txt"], "test.txt"),
        (["--language", "telgu"], "Did you mean 'telugu'"),
        (["--language", "hindi", "--tagset", "corse"], "Did you mean 'coarse'"),
        (["--tagset", "coarse"], "Add --language"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(tmp_path, arguments, message):
    with pytest.raises(VoteensError, match=message):
        init("ner.toml", "--train", TRAIN, *arguments)
    assert not (tmp_path / "ner.toml").exists()


@pytest.mark.parametrize(
    ("arguments", "model"),
    [
        (["--encoder"], "xlm-roberta-base"),
        (["--encoder", "--force"], "xlm-roberta-base"),
        (["--encoder", "a/b"], "a/b"),
    ],
)
def test_encoder_adds_both_heads_and_needs_no_name(tmp_path, arguments, model):
    init("ner.toml", "--train", TRAIN, *arguments)
    encoders = [member.classifier.value for member in load_experiment(tmp_path / "ner.toml").members[-2:]]
    assert [each.head for each in encoders if each.model.endswith(model)] == ["sentence", "token"]


@pytest.mark.parametrize(
    ("installed", "optimizers", "missing"),
    [(("crf", "ga"), ["ga"], ["svm", "lbfgs", "stacker"]), (("hmm",), [], ["crf", "svm", "lbfgs", "stacker"])],
)
def test_what_is_not_installed_is_left_out_with_its_install_command(tmp_path, installed, optimizers, missing):
    registry = with_only(*installed)
    text, notices = recipe({"train": TRAIN}, registry)
    (tmp_path / "ner.toml").write_text(text)
    experiment = load_experiment(tmp_path / "ner.toml", registry=registry)
    assert {member.classifier.name for member in experiment.members} == {installed[0]}
    assert [ensemble.settings["optimizer"] for ensemble in experiment.ensembles] == optimizers
    assert set(missing) <= {notice.message.rpartition("/")[2] for notice in notices}


def with_stranger(kind, recommend, **members):
    offered = Plugin(kind, "mine", type("Mine", (), {"recommend": recommend, **members}), "mine", "my-kit", "1")
    return Registry((*Registry.discover().plugins, offered))


def test_a_plugin_adds_its_own_part_by_what_it_is_told_of_the_data():
    def recommend(request):
        return [RecipePart("Mine.", "params = { size = 2 }", order=15)] if request.data["task"] == "tokens" else []

    def classifiers(task):
        return tomllib.loads(recipe({"task": task}, with_stranger("classifier", recommend))[0])["classifiers"]

    usual = classifiers("entities")
    assert [each["name"] for each in usual] == ["crf-ngrams", "svm-ngrams", "svm-history"]
    assert classifiers("tokens") == [usual[0], {"plugin": "mine", "params": {"size": 2}}, *usual[1:]]
    with pytest.raises(VoteensError, match=r"the classifier 'mine' \(my-kit\) failed .*KeyError"):
        recipe({}, with_stranger("classifier", recommend))


def test_a_combiner_that_needs_gold_is_recommended_only_where_there_is_some():
    registry = with_stranger("combiner", lambda request: [RecipePart("Mine.")], needs_gold=True)
    assert [each["combiner"] for each in recommended_combiners(registry, has_gold=True)] == ["stacker", "mine"]
    assert [each["combiner"] for each in recommended_combiners(registry, has_gold=False)] == ["consensus"]
    with pytest.raises(VoteensError, match=r"pip install \./plugins/combiners/consensus"):
        recommended_combiners(with_only("stacker"), has_gold=False)


def test_with_no_classifier_it_says_what_to_install():
    with pytest.raises(VoteensError, match=r"pip install \./plugins/classifiers/crf"):
        recipe({"train": TRAIN}, with_only("lbfgs"))
