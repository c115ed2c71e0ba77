"""Nothing that is written is more readable than what it was made from, or than the file that it replaces."""

import os
import shutil
import stat
import sys

import pytest
from typer.testing import CliRunner

import voteens
from support import toy_corpus, write_columns
from voteens.base.permissions import LIMITS
from voteens.cli import app
from voteens.work.cache import Cache

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")

EXPERIMENT = '[data]\ntrain = "in.conll"\ndev = 0.2\n[tuning]\nfolds = 1\n[[classifiers]]\nplugin = "hmm"\n'


@pytest.fixture(autouse=True)
def _usual(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_columns(tmp_path / "in.conll", toy_corpus(30)).chmod(0o644)
    LIMITS.clear()
    umask = os.umask(0o022)
    yield
    os.umask(umask)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def modes(folder):
    return {mode(each) for each in (folder, *folder.rglob("*"))}


def command(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize(
    ("given", "replaced", "wanted"),
    [(0o644, None, 0o644), (0o600, None, 0o600), (0o640, None, 0o640), (0o644, 0o600, 0o600), (0o400, 0o666, 0o600)],
)
def test_an_output_has_the_narrowest_mode(tmp_path, given, replaced, wanted):
    (tmp_path / "in.conll").chmod(given)
    if replaced:
        (tmp_path / "out").touch()
        (tmp_path / "out").chmod(replaced)
    command("convert", "in.conll", "--to", "jsonl", "--output", "out")
    command("convert", "in.conll", "--to", "brat", "--output", "brat")
    assert mode(tmp_path / "out") == wanted
    assert modes(tmp_path / "brat") == {0o644: {0o644, 0o755}, 0o640: {0o640, 0o750}}.get(given, {0o600, 0o700})


def test_a_private_folder_guards_what_is_made_from_its_files(tmp_path):
    (tmp_path / "ward").mkdir(0o700)
    (tmp_path / "link").symlink_to(shutil.move("in.conll", tmp_path / "ward"))
    for output in ("outside", "ward/inside"):
        command("convert", "link", "--to", "jsonl", "--output", output)
    assert (mode(tmp_path / "outside"), mode(tmp_path / "ward/inside")) == (0o600, 0o644)


def test_a_group_keeps_its_access_and_no_other_gains_it(tmp_path, monkeypatch):
    others = [4321] if os.geteuid() == 0 else [each for each in os.getgroups() if each != os.getegid()]
    if not others:
        pytest.skip("this user has one group")
    os.chown("in.conll", -1, others[0])
    (tmp_path / "in.conll").chmod(0o640)
    command("convert", "in.conll", "--to", "jsonl", "--output", "in.conll")
    assert [(mode(each), each.stat().st_gid) for each in tmp_path.glob("in.conll*")] == [(0o640, others[0])] * 2

    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "chown", refuse)
    command("convert", "in.conll", "--format", "jsonl", "--to", "conll", "--output", "in.conll")
    assert (mode(tmp_path / "in.conll"), mode(tmp_path / "in.conll.~2~")) == (0o600, 0o600)


@pytest.mark.parametrize("format", ["spans", "brat"])
def test_a_file_is_private_while_it_is_written_and_heeds_an_input_that_comes_late(tmp_path, format):
    shutil.copy("in.conll", "late.conll")
    (tmp_path / "late.conll").chmod(0o600)
    (folder := tmp_path / "outputs").mkdir()
    meanwhile = set()

    def documents():
        yield from voteens.read_documents(tmp_path / "in.conll")
        meanwhile.update(mode(each) for each in folder.rglob("*"))
        yield from voteens.read_documents(tmp_path / "late.conll")

    voteens.write_corpus(documents(), folder / "out", format)
    assert meanwhile
    assert meanwhile | modes(folder / "out") <= {0o600, 0o700}


def test_a_run_and_all_that_is_made_from_it_are_as_private_as_its_data(tmp_path):
    (tmp_path / "e.toml").write_text(EXPERIMENT)
    (tmp_path / "public.txt").write_text("dr kamoji saw near supur .\n")
    (tmp_path / "in.conll").chmod(0o600)
    command("run", "e.toml", "--output", "made/run", "--jobs", 1)
    command("tag", "made/run", "public.txt", "--output", "made/tagged")
    command("suggest", "made/run", "public.txt", "--output", "made/suggested")
    command("review", "made/run", "--output", "made/findings")
    LIMITS.clear()
    voteens.load("made/run").save("made/model")
    assert (tmp_path / "made/run/report.html").exists()
    assert modes(tmp_path / "made") == {0o600, 0o700}


def test_the_cache_is_private_and_an_older_one_becomes_so(tmp_path):
    cache = Cache(tmp_path / "cache")
    cache.put("key", {}), cache.answers_file("key"), cache.plugin_folder("plugin")
    assert modes(cache.folder) == {0o600, 0o700}
    assert cache.get("key") == {}
    assert not LIMITS
    for each in (cache.folder, *cache.folder.rglob("*")):
        each.chmod(0o755 if each.is_dir() else 0o644)
    assert modes(Cache(cache.folder).folder) == {0o600, 0o700}
    (cache.folder / "notes.txt").touch()
    cache.folder.chmod(0o755)
    assert mode(Cache(cache.folder).folder) == 0o755


def test_a_system_without_owners_or_modes_is_written_to(tmp_path, monkeypatch):
    (tmp_path / "in.conll").chmod(0o640)
    corpus = voteens.read_corpus("in.conll")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.delattr(os, "chown")
        patch.delattr(os, "listxattr", raising=False)
        voteens.write_output(tmp_path / "out", " ".join(corpus.text.tokens).encode())
    assert (tmp_path / "out").read_text().split() == list(corpus.text.tokens)
