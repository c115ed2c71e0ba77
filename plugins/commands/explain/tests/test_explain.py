import json
from collections import Counter
from pathlib import Path

import attrs
import pytest
from typer.testing import CliRunner

import voteens
import voteens_patterns
from support import ROOT
from voteens import Document, VoteensError
from voteens.cli import app
from voteens_explain import explain

LABELLED = (ROOT / "examples/taggers/labelled.jsonl").read_text(encoding="utf-8").splitlines(keepends=True)
TEXT = "We met Okoye near North Puri last week."
EXPERIMENT = """\
[data]
train = "train.jsonl"
[[classifiers]]
plugin = "svm"
params = { solver = "sequential", lean = [0.5, 1] }
[[recognizers]]
name = "ids"
plugin = "patterns"
keep = ["ID"]
params.expressions.ID = 'X-\\d+'
[[ensembles]]
name = "vote"
[tuning]
folds = 2
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explain")
    (folder / "train.jsonl").write_text("".join(LABELLED[:40]), encoding="utf-8")
    (folder / "e.toml").write_text(EXPERIMENT)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("voteens_html.HtmlReport.render", lambda *_: b"")
        return voteens.run(folder / "e.toml", folder / "run", jobs=1, on_notice=lambda _: None).folder


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def saved(text, name="a.txt"):
    Path(name).write_text(text, encoding="utf-8")
    return name


@pytest.mark.parametrize("target", [{}, {"recall": 50}])
def test_the_kept_candidates_are_the_answer_and_the_command_writes_the_functions_record(folder, target):
    model, text = voteens.load(folder), f"{TEXT} Ask X-12."
    [record], [tagged] = explain(model, [text], **target), model.tag_documents([text], **target)
    kept = [each for each in record["candidates"] if each["kept"]]
    assert [(e["type"], e["text"], e["chance"]) for e in kept] == [
        (e.type, e.text, e.confidence) for e in tagged.entities
    ]
    assert kept[-1]["reason"] == "keep"
    assert [own["text"] for own in kept[-1]["members"]["ids"]] == ["X-12"]
    assert "".join(each["text"] for each in record["tokens"]) == text.replace(" ", "")
    below = [each for each in record["candidates"] if each["reason"] == "below"]
    assert below or not target
    assert all(each["chance"] < each["threshold"] for each in below)
    options = [f"--{key}={value}" for key, value in target.items()]
    assert json.loads(command("explain", folder, saved(text), "--json", *options)) == record | {
        "file": "a.txt",
        "line": 1,
    }


def test_it_says_so_where_nobody_proposed_the_words(folder):
    [record] = explain(voteens.load(folder), [TEXT], about=["Okoye", "."])
    assert [(each["text"], each["proposed"]) for each in record["about"]] == [("Okoye", True), (".", False)]
    assert all("Okoye" in each["text"] for each in record["candidates"])
    shown = command("explain", folder, saved(f"Nothing here\n{TEXT}"), "--about", ".")
    assert "No member proposed these words" in shown
    assert "Nothing" not in shown
    with pytest.raises(VoteensError, match="stand nowhere"):
        command("explain", folder, "a.txt", "--about", "Zanzibar")


def test_text_cannot_control_the_terminal_or_forge_a_line(folder):
    record = {"id": "a\nforged", "text": "We met Ok\x1b[2Joye\u202e near North\u2028Puri\x9b last week."}
    shown = command("explain", folder, saved(json.dumps(record), "a.jsonl"))
    assert "kept" in shown
    assert not set(shown) & set("\x1b\u202e\x9b\u2028")
    assert all(line.startswith("  ") for line in shown.splitlines()[1:] if line)


def test_no_answer_is_not_shown_as_no_candidates(folder, monkeypatch):
    monkeypatch.setattr(voteens_patterns.Patterns, "load", lambda _: lambda x: [Document(t, abstains=True) for t in x])
    with pytest.warns(match="no usable answer"), pytest.raises(VoteensError, match=r"a\.txt:1: a member gave no"):
        command("explain", folder, saved(TEXT), "--about", "Okoye", "-o", "out.txt")
    assert "has no answer" in Path("out.txt").read_text()
    assert "No member proposed" not in Path("out.txt").read_text()


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--match", "covered"],
        ["--recall", "50"],
        ["--min-confidence", "0.8"],
        ["--map", "ORG=LOC", "--map", "PER=O"],
    ],
)
def test_the_errors_are_those_that_the_score_counts(folder, options):
    # The first lines were trained on, and are not scored.
    gold = saved("".join(LABELLED[30:200]), "gold.jsonl")
    score = json.loads(command("evaluate", folder, gold, "--json", "--errors", "errors.jsonl", *options))
    errors = list(map(json.loads, Path("errors.jsonl").read_text(encoding="utf-8").splitlines()))
    counts = Counter(each["error"] for each in errors)
    assert counts["missed"] == score["gold"] - score["correct"] > 0
    if not {"covered", "--recall"} & set(options):
        assert counts["wrong"] == score["predicted"] - score["correct"]
        assert counts["wrong"] or "--min-confidence" in options
    for each in errors:
        assert json.loads(LABELLED[29 + each["line"]])["text"][each["start"] : each["end"]] == each["text"]
        assert each["kept"] == (each["error"] == "wrong")
        assert each["reason"] != "replaced" or "--recall" in options


def test_an_error_among_tokens_has_its_tokens_line(folder):
    documents = list(voteens.read_documents(saved("".join(LABELLED[100:160]), "gold.jsonl")))
    voteens.write_corpus([attrs.evolve(each, fields={}) for each in documents], "gold.conll", "conll")
    command("evaluate", folder, "gold.conll", "--errors", "errors.jsonl")
    lines = Path("gold.conll").read_text(encoding="utf-8").split("\n")
    errors = list(map(json.loads, Path("errors.jsonl").read_text(encoding="utf-8").splitlines()))
    assert errors
    assert all(lines[each["line"] - 1].split()[0] == each["text"].split()[0] for each in errors)
