from subprocess import CompletedProcess

import pytest

import voteens
from voteens.cli import main

MEMBER = '[[classifiers]]\nplugin = "svm"\nparams.solver = "sequential"\n'
VOTE = 'params.lean = [0.5, 1]\n[[ensembles]]\nname = "vote"\n[tuning]\nfolds = 2\n'


@pytest.fixture(scope="session")
def train():
    """Runs a small experiment on the files of a folder."""

    def run(folder, data='train = "train.conll"', rest=VOTE):
        (folder / "e.toml").write_text(f"[data]\n{data}\n{MEMBER}{rest}", encoding="utf-8")
        return voteens.run(folder / "e.toml", folder / "run", jobs=1, on_notice=lambda _: None)

    return run


@pytest.fixture(scope="module", autouse=True)
def _no_reports():
    """Drawing one takes longer than these runs do."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("voteens_html.HtmlReport.render", lambda *_: b"")
        yield


@pytest.fixture
def command(monkeypatch, capsys):
    """`voteens ARGUMENTS...` in this process, which saves its imports."""

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["voteens", *map(str, arguments)])
        monkeypatch.setattr("signal.signal", lambda *_: None)
        with pytest.raises(SystemExit) as ended:
            main()
        return CompletedProcess(arguments, ended.value.code or 0, *capsys.readouterr())

    return run
