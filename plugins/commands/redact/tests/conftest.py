import io
import random
from subprocess import CompletedProcess

import pytest

import voteens
from support import toy_corpus, write_columns
from voteens.cli import main

EXPERIMENT = """\
[data]
train = "train.conll"
[[classifiers]]
plugin = "svm"
params = { solver = "sequential", lean = [0.5, 1] }
[[recognizers]]
plugin = "patterns"
keep = ["ID"]
params.expressions.ID = 'X-\\d+'
[[ensembles]]
name = "vote"
[tuning]
folds = 2
"""


def trained(folder, more=""):
    train = write_columns(folder / "train.conll", toy_corpus(150, noise=0.05))
    train.write_text(train.read_text() + more)
    (folder / "e.toml").write_text(EXPERIMENT)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("voteens_html.HtmlReport.render", lambda *_: b"")
        return voteens.run(folder / "e.toml", folder / "run", jobs=1, on_notice=lambda _: None).folder


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("sure"))


@pytest.fixture(scope="session")
def doubting_model(tmp_path_factory):
    """After "met", nothing tells it whether a word is a name."""
    rng = random.Random(0)
    labels = rng.choices(["O", "B-PER", "B-ORG"], [6, 3, 1], k=80)
    more = "".join(f"\nmet\tO\n{''.join(rng.choices('bcfghl', k=5))}\t{label}\n.\tO\n" for label in labels)
    return voteens.load(trained(tmp_path_factory.mktemp("doubting"), more))


@pytest.fixture
def command(monkeypatch, capsysbinary, tmp_path):
    """`voteens ARGUMENTS...` in this process, in an empty folder. Its standard output stays bytes."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, piped=b""):
        monkeypatch.setattr("sys.argv", ["voteens", *map(str, arguments)])
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(piped))))
        monkeypatch.setattr("signal.signal", lambda *_: None)
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsysbinary.readouterr()
        return CompletedProcess(arguments, ended.value.code or 0, out, err.decode())

    return run
