import shutil

import pytest
from typer.testing import CliRunner

import voteens
import voteens_saved_model
from voteens import InputFile, VoteensError, testing
from voteens.cli import app
from voteens_saved_model import SavedModel

SENTENCES = "".join(
    f"{name}\tB-{{person}}\nleft\tO\n{town}\tB-{{place}}\n\n"
    for name in ("Mira", "Ravi", "Anu", "Dev")
    for town in ("Puri", "Goa", "Agra")
)


def run(folder, name, member, person="PER", place="LOC"):
    (folder / "train.txt").write_text(SENTENCES.format(person=person, place=place))
    (folder / "e.toml").write_text(f'data = {{ train = "train.txt", dev = 0.3 }}\n{member}')
    return voteens.run(
        folder / "e.toml", folder / name, cache=folder / "cache", jobs=1, on_notice=lambda _: None
    ).folder


def holding(*models):
    return "".join(f'[[recognizers]]\nplugin = "voteens"\nparams.model = "{each}"\n' for each in models)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    names = 'params.names = { PER = ["Mira", "Ravi", "Anu", "Dev"], LOC = ["Puri", "Goa", "Agra"] }'
    return run(tmp_path_factory.mktemp("first"), "first", f'[[recognizers]]\nplugin = "patterns"\n{names}\n')


@pytest.mark.parametrize("check", testing.RECOGNIZER_CHECKS)
def test_it_conforms(first, check):
    check(SavedModel(InputFile("model.voteens", (first / "model.voteens").read_bytes())))


def test_the_new_model_learns_its_names_and_needs_the_old_file_no_more(first, tmp_path):
    shutil.copytree(first, tmp_path / "old")
    second = run(tmp_path, "second", holding("old"), "WHO", "WHERE")
    shutil.rmtree(tmp_path / "old")
    [found] = voteens.load(second).tag_documents(["Goa misses Mira"])
    assert [(each.type, each.text) for each in found.entities] == [("WHERE", "Goa"), ("WHO", "Mira")]


def test_init_takes_a_run_folder(first, tmp_path):
    arguments = [tmp_path / "e.toml", "--train", first.parent / "train.txt", "--recognizer", f"voteens:{first}"]
    assert CliRunner().invoke(app, ["init", *map(str, arguments)]).exit_code == 0
    assert f'name = "first"\nplugin = "voteens"\nparams = {{ model = "{first}" }}' in (tmp_path / "e.toml").read_text()


def test_models_inside_models_have_a_limit_in_a_run_and_in_loading(first, tmp_path, monkeypatch):
    third = run(tmp_path, "third", holding(run(tmp_path, "second", holding(first))))
    monkeypatch.setattr(voteens_saved_model, "MAX_MODELS", 2)
    assert voteens.load(third).tag("Mira")[0].entities
    with pytest.raises(VoteensError, match="more than the limit of 2"):
        run(tmp_path, "fourth", holding(third))
    monkeypatch.setattr(voteens_saved_model, "MAX_MODELS", 1)
    with pytest.raises(VoteensError, match="more than the limit of 1"):
        voteens.load(third)


def test_a_file_that_is_no_model_is_refused_before_the_run(tmp_path):
    with pytest.raises(VoteensError, match=r"train\.txt: cannot load this model"):
        run(tmp_path, "run", holding("train.txt"))
    assert not (tmp_path / "run").exists()
