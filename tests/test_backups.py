"""No command loses a file that it reads, and runs that share a folder write in turn."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import attrs
import pytest
from typer.testing import CliRunner

import voteens
from support import toy_corpus, voteens_command, write_columns
from voteens.base.backups import keeping_inputs
from voteens.base.errors import VoteensWarning
from voteens.base.files import read_file, write_output
from voteens.base.paths import find_files
from voteens.cli import app
from voteens.plugins.registry import Registry
from voteens.running import folder as run_folder


def command(line):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stderr


def backups():
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*~")}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Gold labels, two outputs, the vote over them in `votes`, and a tagger in `run`."""
    folder = tmp_path_factory.mktemp("made")
    (folder / "data").mkdir()
    write_columns(folder / "gold.conll", toy_corpus(20))
    gold = (folder / "gold.conll").read_text()
    (folder / "data/a.conll").write_text(gold.replace("-PER", "-LOC"))
    (folder / "data/b.conll").write_text(gold.replace("-ORG", "-LOC"))
    (folder / "e.toml").write_text('data.train = "gold.conll"\n[[classifiers]]\nplugin = "naive-bayes"\n')
    with pytest.MonkeyPatch.context() as patch:
        without_reports(patch)
        voteens.combine(folder / "gold.conll", sorted(folder.glob("data/*")), folder / "votes")
        voteens.run(folder / "e.toml", folder / "run", jobs=1)
    return folder


def without_reports(patch):
    everything = Registry.discover()
    quick = attrs.evolve(everything, plugins=tuple(each for each in everything.plugins if each.kind != "report"))
    patch.setattr(Registry, "discover", lambda: quick)


@pytest.fixture(autouse=True)
def _in_a_copy(made, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "copy"))
    without_reports(monkeypatch)


@pytest.mark.parametrize(
    ("line", "lost"),
    [
        ("convert gold.conll -o gold.conll", "gold.conll"),
        ("convert gold.conll -o link", "gold.conll"),
        ("convert link -o data/../gold.conll", "gold.conll"),
        ("convert data -o data/b.conll", "data/b.conll"),
        ("convert data/*.conll -o data/b.conll", "data/b.conll"),
        ("tag run gold.conll --from conll -o gold.conll", "gold.conll"),
        ("tag run gold.conll --from conll -o run/model.voteens", "run/model.voteens"),
        ("vote votes data/a.conll data/b.conll -o data/a.conll", "data/a.conll"),
        ("vote votes data/a.conll data/b.conll -o votes/model.voteens", "votes/model.voteens"),
    ],
)
def test_an_input_that_is_also_the_output_is_kept_and_the_user_is_told(line, lost):
    Path("link").symlink_to("gold.conll")
    before = Path(lost).read_bytes()
    assert f"{lost}.~1~" in command(line)
    assert backups() == {f"{lost}.~1~": before}
    assert Path(lost).read_bytes() != before


def test_the_text_beside_an_annotation_file_is_an_input_too():
    Path("a.txt").write_text("Puri")
    Path("a.ann").write_text("T1\tLOC 0 4\tPuri\n")
    assert "a.txt.~1~" in command("convert a.ann --to spans --output a.txt")
    assert backups() == {"a.txt.~1~": b"Puri"}


def test_standard_input_redirected_from_the_output_is_kept():
    before = Path("gold.conll").read_bytes()
    with Path("gold.conll").open() as redirected:
        assert "gold.conll.~1~" in voteens_command("convert", "-", "-o", "gold.conll", stdin=redirected).stderr
    assert backups() == {"gold.conll.~1~": before}


def test_a_backup_is_never_replaced_nor_read_as_data_nor_made_for_nothing():
    versions = []
    for target in ("jsonl", "csv"):
        versions.append(Path("data/a.conll").read_bytes())
        command(f"convert data/a.conll --to {target} -o data/a.conll")
    command("convert data/a.conll --to csv -o data/a.conll")
    command("convert gold.conll -o data/b.conll")
    assert backups() == {"data/a.conll.~1~": versions[0], "data/a.conll.~2~": versions[1]}
    assert [path.name for path in find_files(Path(), ["data", "data/*"])] == ["a.conll", "b.conll"]


def test_an_input_stays_if_it_cannot_be_copied(monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    before = sorted(Path().iterdir()), Path("gold.conll").read_bytes()
    monkeypatch.setattr(shutil, "copy2", full)
    with pytest.raises(voteens.VoteensError, match="No space left"):
        command("convert gold.conll -o gold.conll")
    assert (sorted(Path().iterdir()), Path("gold.conll").read_bytes()) == before


def test_nothing_is_remembered_from_one_command_to_the_next():
    read_file(Path("gold.conll"))
    with keeping_inputs():
        read_file(Path("gold.conll"))
    with keeping_inputs():
        write_output(Path("gold.conll"), b"new")
    assert not backups()


def test_combine_keeps_the_outputs_that_it_reads_from_its_own_folder():
    outputs = [Path("votes/predictions/cross_validated", name) for name in ("a.conll", "b.conll")]
    before = {f"{path}.~1~": path.read_bytes() for path in outputs}
    Path("c.conll").symlink_to(outputs[0])
    Path("d.conll").symlink_to(outputs[1])
    with pytest.warns(VoteensWarning, match="is kept as") as told:
        voteens.combine("gold.conll", ["c.conll", "d.conll"], "votes")
    assert backups() == before
    assert all(name in " ".join(str(each.message) for each in told) for name in before)


def test_a_trained_model_is_never_replaced_by_what_is_made_from_its_own_predictions():
    before = {path: path.read_bytes() for path in Path("run").rglob("*") if path.is_file()}
    own = next(Path("run/predictions/dev").iterdir())
    shutil.copy(own, "gold.conll")
    shutil.copy(own, "copy.conll")
    with pytest.raises(voteens.VoteensError, match="an input is from this run"):
        voteens.combine("gold.conll", [own, "copy.conll"], "run")
    with pytest.raises(voteens.VoteensError, match="an input is from this run"):
        voteens.run("e.toml", "run", overrides={"data.train": str(own), "data.dev": 0.0}, jobs=1)
    assert {path: path.read_bytes() for path in Path("run").rglob("*") if path.is_file()} == before


def test_a_run_keeps_its_experiment_and_a_file_that_the_user_added():
    Path("run/predictions/dev/mine.conll").write_text("mine")
    Path("run/experiment.toml").write_text(
        '# Edited\ndata.train = "../gold.conll"\n[[classifiers]]\nplugin = "naive-bayes"\nname = "mine"\n'
    )
    lost = [Path("run/experiment.toml"), Path("run/predictions/dev/mine.conll")]
    before, notices = {f"{path}.~1~": path.read_bytes() for path in lost}, []
    voteens.run("run/experiment.toml", "run", jobs=1, on_notice=notices.append)
    assert backups() == before
    assert all(name in " ".join(map(str, notices)) for name in before)


def test_two_runs_that_finish_together_leave_one_whole_run():
    registry, folder = Registry.discover(), Path("votes")
    first, second = voteens.open_run(folder), attrs.evolve(voteens.open_run("run"), folder=folder)
    is_writing, has_written = threading.Event(), threading.Event()

    class Slow(dict):
        def items(self):
            yield "first.txt", b"1"
            is_writing.set()
            has_written.wait(0.5)  # Without a lock, the other run gets done in this time.

    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(run_folder.write_run, first, Slow(), registry)
        assert is_writing.wait(30)
        run_folder.write_run(second, {"second.txt": b"2"}, registry)
        has_written.set()
        slow.result()
    assert voteens.open_run(folder).results == second.results
    names = {path.name for path in folder.glob("[!.]*")}
    assert names == {
        "predictions",
        "results.json",
        "second.txt",
        *(f"sentences-{split}.zip" for split in second.splits),
    }
