"""Plugins' commands, and the command in awkward surroundings."""

import ntpath
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import attrs
import pytest
from typer.testing import CliRunner

from support import ROOT, voteens_command
from voteens import VoteensError
from voteens.cli import _windows_arguments, app
from voteens.plugins.registry import Plugin, Registry
from voteens.testing import COMMAND_CHECKS


@attrs.frozen
class Broken:
    """No option can have this type."""

    table: "Undefined"  # noqa: F821


@pytest.fixture
def longest(monkeypatch, tmp_path):
    page, names = (ROOT / "docs/plugins.md").read_text(encoding="utf-8"), {"attrs": attrs, "Path": Path}
    exec(re.search(r"(?s)@attrs.frozen\nclass Longest.*?(?=```)", page)[0], names)
    offered = {"longest": names["Longest"], "cache": names["Longest"], "broken": Broken}
    plugins = tuple(Plugin("command", name, kind, "mine", "mine", "1") for name, kind in offered.items())
    monkeypatch.setattr(Registry, "discover", lambda: Registry(plugins))
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("a\nccc\nbb\n")
    return names["Longest"]


def command(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


def test_the_manuals_command_conforms_runs_and_keeps_its_input(longest):
    for check in COMMAND_CHECKS:
        check(longest(Path()))
    assert command("longest a.txt --top 2").stdout == "ccc\nbb\n"
    assert "a.txt.~1~" in command("longest a.txt --top 1 -o a.txt").stderr
    assert (Path("a.txt").read_text(), Path("a.txt.~1~").read_text()) == ("ccc\n", "a\nccc\nbb\n")
    with pytest.raises(VoteensError, match="'top' must be >= 1"):
        command("longest a.txt --top 0")


def test_a_plugin_is_listed_and_can_neither_replace_nor_break_another_command(longest):
    listed = command("--help")
    assert listed.stdout.count("Print the longest lines") == 1
    assert "'broken' of mine is not usable" in listed.stderr
    assert "0 entries" in command("cache --cache none").stdout


def test_on_windows_only_a_list_of_outputs_is_expanded(longest):
    assert _windows_arguments(["score", "*.txt"]) == ["score", "*.txt"]
    assert _windows_arguments(["combine", "--gold", "*.txt", "*.txt"]) == ["combine", "--gold", "*.txt", "a.txt"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("line", ["cache >/dev/full", "cache >&-", "convert - <&-"])
def test_a_full_or_closed_stream_is_one_line_of_error(line):
    done = subprocess.run(["sh", "-c", f'"$0" -m voteens {line}', sys.executable], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr


def test_workers_start_and_stop_in_silence_with_neither_pgrep_nor_psutil(tmp_path):
    (tmp_path / "psutil.py").write_text("raise ImportError")
    code = """
from voteens_testing.common import in_worker
from voteens import open_workers
with open_workers(1) as executor:
    print(list(executor.run(max, 0, [("one", 1)])), in_worker(abs, -2))
"""
    slim = os.environ | {"PATH": str(tmp_path), "PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", code], env=slim, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[(0, 1)] 2\n", "")


def test_ctrl_c_while_the_command_loads_prints_nothing(tmp_path):
    (tmp_path / "numpy.py").write_text("import signal; signal.raise_signal(signal.SIGINT)")
    done = voteens_command("--help", cwd=tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert (done.returncode, done.stderr) == (-signal.SIGINT, "")


def test_init_on_windows_crosses_drives_and_prints_its_quotes(monkeypatch):
    init = sys.modules["voteens.cli.init"]
    monkeypatch.setattr(init, "sys", SimpleNamespace(platform="win32"))
    path = SimpleNamespace(relpath=lambda *_: ntpath.relpath("C:/data", "D:/work"))
    monkeypatch.setattr(init, "os", SimpleNamespace(path=path))
    assert init._way_here(Path()) == Path.cwd().as_posix()
    assert [init._quoted(each) for each in (r"D:\a.toml", r"D:\a b.toml")] == [r"D:\a.toml", r'"D:\a b.toml"']
