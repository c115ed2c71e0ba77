"""No answer is never "no entities": in what a model gives, in a file, in an exit status or in a score."""

import json
import re
from importlib.metadata import EntryPoint
from pathlib import Path

import attrs
import pytest
from typer.testing import CliRunner

import voteens
from support import toy_corpus, write_columns
from voteens import Document, Mention, VoteensError
from voteens.cli import app
from voteens.plugins import registry
from voteens_html.error_analysis import analyse_errors

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

VOTEENS_INTERFACE = 1
SERVER = {"fails_on": None}
ENDINGS = {"ji": "PER", "pur": "LOC", "corp": "ORG"}
TEXTS = ["dr kamoji went today .", "saw near risupur .", "the good said ."]
GOLD = toy_corpus(40, seed=1)
NEAR = sum("near" in tokens for tokens in GOLD.text.sentences())


def names(text):
    found = ((kind, re.finditer(rf"\b\w+{ending}\b( \w+{ending}\b)*", text)) for ending, kind in ENDINGS.items())
    return Document(text, tuple(Mention(kind, *each.span()) for kind, own in found for each in own))


@attrs.frozen
class Server:
    """Finds every name, unless the text has the word that it fails on."""

    def fingerprint(self):
        return "1"

    def load(self):

        return lambda texts: (
            Document(text, abstains=True) if SERVER["fails_on"] and SERVER["fails_on"] in text else names(text)
            for text in texts
        )


@voteens.hookimpl
def voteens_recognizers():
    return {"server": Server}


@pytest.fixture(autouse=True)
def _installed(monkeypatch, tmp_path):
    points = [*registry.entry_points(group="voteens"), EntryPoint("server", __name__, "voteens")]
    monkeypatch.setattr(registry, "entry_points", lambda group: points)
    monkeypatch.chdir(tmp_path)
    SERVER["fails_on"] = None
    write_columns(tmp_path / "train.txt", toy_corpus(60))
    write_columns(tmp_path / "test.txt", GOLD)
    (tmp_path / "new.txt").write_text("\n".join(TEXTS))


def trained(tmp_path, select="llm", more="", **options):
    (tmp_path / "e.toml").write_text(
        f'data = {{train = "train.txt", test = "test.txt"}}\ntuning = {{select = "{select}", folds = 1}}\n'
        f'[[recognizers]]\nname = "llm"\nplugin = "server"\n{more}'
    )
    return voteens.run("e.toml", "run", cache="cache", jobs=1, **options)


def command(*arguments):
    """What it printed, and the error that makes it exit with 2, if there is one."""
    done = CliRunner().invoke(app, arguments)
    assert done.exception is None or isinstance(done.exception, VoteensError), done.exception
    return done.stdout, str(done.exception or "")


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def counts(found):
    return [None if each.abstains else len(each.entities) for each in found]


def test_every_call_of_a_model_says_where_there_is_no_answer(tmp_path):
    model = voteens.load(trained(tmp_path).folder)
    SERVER["fails_on"] = "near"
    weighed = list(model.candidates(TEXTS))
    views = (
        model.tag("\n".join(TEXTS)),
        model.tag([text.split() for text in TEXTS]),
        list(model.tag_documents(TEXTS)),
        [document for document, _ in weighed],
    )
    for found in views:
        assert counts(found) == [1, None, 0]
        assert [each.unanswered_by for each in found] == [(), ("llm",), ()]
    SERVER["fails_on"] = None
    again = list(model.tag_documents(views[2]))
    assert (counts(again), again[1].unanswered_by) == ([1, 1, 0], ())


def test_a_fit_has_no_answer_where_a_recognizer_that_it_reads_has_none(tmp_path):
    model = voteens.load(trained(tmp_path, "nb", '[[classifiers]]\nname = "nb"\nplugin = "naive-bayes"').folder)
    SERVER["fails_on"] = "near"
    assert [(each.abstains, each.unanswered_by) for each in model.tag_documents(TEXTS[:2])] == [
        (False, ()),
        (True, ("llm",)),
    ]


def test_a_vote_that_lost_a_member_says_so_and_is_no_answer_to_another_model(tmp_path):
    weak = {"weak": lambda text: []}
    inner = voteens.load(trained(tmp_path, "majority", recognizers=weak).folder, recognizers=weak)
    outer = voteens.load(trained(tmp_path, "inner", recognizers={"inner": inner}).folder, recognizers={"inner": inner})
    SERVER["fails_on"] = "near"
    [partial], [lost] = inner.tag_documents(TEXTS[1:2]), outer.tag_documents(TEXTS[1:2])
    assert partial.to_dict() == {"text": TEXTS[1], "entities": [], "unanswered_by": ["llm"]}
    assert (lost.abstains, lost.unanswered_by) == (True, ("inner",))


def test_tag_fails_where_the_other_members_decided_alone(tmp_path):
    trained(tmp_path, "majority", '[[classifiers]]\nplugin = "naive-bayes"\nfeatures.recognizers = false')
    SERVER["fails_on"] = "near"
    printed, error = command("tag", "run", "new.txt")
    assert [each.get("unanswered_by") for each in records(printed)] == [None, ["llm"], None]
    assert "new.txt:2: llm gave no answer for a text, so the other members decided it alone" in error


def test_tag_writes_what_was_answered_in_every_format_and_fails(tmp_path):
    trained(tmp_path)
    assert not command("tag", "run", "new.txt")[1]
    SERVER["fails_on"] = "near"
    can_say = ("jsonl", "spans", "doccano", "label-studio", "prodigy", "gliner")
    for format in (*can_say, "conll", "csv", "conllu", "ssf", "brat"):
        _, error = command("tag", "run", "new.txt", "--to", format, "--output", format)
        assert "new.txt:2: llm gave no answer" in error
        assert ("it is left out" in error) == (format not in can_say)
        read = voteens.read_corpus(format, voteens.ReadOptions(format=format)).documents()
        assert counts(read) == ([1, None, 0] if format in can_say else [1, 0]), format


@pytest.mark.parametrize("first", ["jsonl", "spans"])
def test_convert_keeps_the_gap_or_fails(tmp_path, first):
    trained(tmp_path)
    SERVER["fails_on"] = "near"
    command("tag", "run", "new.txt", "--to", first, "--output", "out.jsonl")
    for format in ("jsonl", "spans"):
        printed, error = command("convert", "out.jsonl", "--to", format)
        assert (error, records(printed)[1]["entities"], records(printed)[1]["unanswered_by"]) == ("", None, ["llm"])
    printed, error = command("convert", "out.jsonl", "--to", "conll")
    assert ("kamoji" in printed, "near" in printed, "out.jsonl:2: the conll format" in error) == (True, False, True)


def test_evaluate_scores_what_was_answered_says_so_and_fails(tmp_path):
    trained(tmp_path)
    SERVER["fails_on"] = "near"
    printed, error = command("evaluate", "run", "test.txt", "--json", "--report", "page.html")
    assert (json.loads(printed)["f1"], json.loads(printed)["abstained"]) == (100, NEAR)
    for said in (error, (tmp_path / "page.html").read_text()):
        assert f"no answer for {NEAR} of 40 sentences" in said
    SERVER["fails_on"] = " "
    printed, error = command("evaluate", "run", "test.txt")
    assert (printed, "nothing to score" in error) == ("", True)


def test_score_fails_on_what_was_tagged_during_an_outage(tmp_path):
    trained(tmp_path)
    SERVER["fails_on"] = "near"
    command("tag", "run", "test.txt", "--output", "out.jsonl")
    printed, error = command("score", "test.txt", "out.jsonl", "--json")
    assert (json.loads(printed)["abstained"], "tagging failed" in error) == (NEAR, True)


def without(word):
    """The gold documents, with no answer for those that have this word."""
    return [Document(each.text, abstains=True) if word in each.text else each for each in GOLD.documents()]


def test_outputs_are_compared_on_the_text_that_both_answered():
    others = [Document(each.text, abstains=True) if "near" not in each.text else each for each in GOLD.documents()]
    standings = voteens.compare(GOLD, {"whole": GOLD, "part": without("near"), "rest": others})
    assert {(each.against, each.difference, each.low, each.high) for each in standings.comparisons} == {
        ("whole", 0, 0, 0)
    }
    assert standings.abstained == {"whole": 0, "part": NEAR, "rest": 40 - NEAR}


def test_a_vote_has_no_answer_where_every_output_abstained(tmp_path):
    voteens.learn_vote(None, {"a": GOLD, "b": GOLD}).save("model.voteens")
    for name, word in (("a", "near"), ("b", "joined")):
        voteens.write_corpus(without(word), f"{name}.jsonl", "spans")
    lost = [{"near", "joined"} <= set(tokens) for tokens in GOLD.text.sentences()]
    printed, error = command("vote", "model.voteens", "a.jsonl", "b.jsonl")
    assert [each["entities"] is None for each in records(printed)] == lost
    assert f"a, b gave no answer for a text, so there is none ({sum(lost)} cases" in error
    model = voteens.load("model.voteens")
    voted = model.vote_documents({"a": without("near"), "b": GOLD.documents()})
    assert (counts(voted), sum(each.unanswered_by == ("a",) for each in voted)) == (counts(GOLD.documents()), NEAR)
    with pytest.raises(VoteensError, match="labels cannot say"):
        model.vote({"a": without("near"), "b": without("near")})


@pytest.mark.parametrize("format", ["spans", "jsonl"])
def test_combine_with_no_gold_says_where_every_output_abstained(tmp_path, format):
    for name, documents in (("a", without("near")), ("b", without("near"))):
        voteens.write_corpus(documents, f"{name}.jsonl", format)
    _, error = command("combine", "a.jsonl", "b.jsonl", "--output", "run")
    assert f"{NEAR} sentences have no answer" in error
    assert counts(voteens.read_corpus("run/combined.jsonl").documents()) == counts(without("near"))
    assert voteens.open_run("run").results.agreement["a"] == {"a": 100, "b": 100}


@pytest.mark.parametrize("format", ["spans", "jsonl"])
def test_no_figure_of_combine_counts_an_abstention_as_an_error(tmp_path, format):
    """No output is ever wrong. `a` and `b` share some text, `c` has none of `a`'s, and some text has no answer."""
    lacking = {"a": lambda text: "near" in text, "b": lambda text: "dr" in text}
    lacking["c"] = lambda text: "near" not in text or "dr" in text
    voteens.write_corpus(GOLD.documents(), "gold.jsonl", format)
    for name, lacks in lacking.items():
        kept = [Document(each.text, abstains=True) if lacks(each.text) else each for each in GOLD.documents()]
        voteens.write_corpus(kept, f"{name}.jsonl", format)
    run = voteens.combine("gold.jsonl", [f"{name}.jsonl" for name in lacking], "run")
    results, texts = run.results, [each.text for each in GOLD.documents()]
    assert results.agreement == {"a": {"a": 100, "b": 100}, "b": dict.fromkeys("abc", 100), "c": {"b": 100, "c": 100}}
    assert [results.systems[name].cross_validated.f1 for name in (*lacking, results.selected)] == [100] * 4
    assert (results.oracle_recall, results.comparisons[0].difference) == (100, 0)
    lost = [all(lacks(text) for lacks in lacking.values()) for text in texts]
    assert (results.systems["a"].abstained, results.systems["majority"].abstained) == (NEAR, sum(lost))
    assert any(f"no answer in cross-validation: {results.selected} {sum(lost)}," in each for each in results.verdict)
    for each in (run, voteens.open_run("run")):
        assert each.abstains["cross_validated"]["majority"].tolist() == lost
        assert list(each.predictions["cross_validated"]["a"]) == list(run.predictions["cross_validated"]["a"])
        assert not any(tally.count for tally in analyse_errors(each).tallies)
    written = voteens.read_corpus("run/predictions/cross_validated/a.jsonl")
    assert counts(written.documents()) == counts(without("near"))


def test_a_run_scores_what_was_answered_and_its_predictions_are_the_models(tmp_path):
    SERVER["fails_on"] = "near"
    run = trained(tmp_path, "majority", recognizers={"same": lambda text: None if "dr" in text else names(text)})
    results = run.results
    assert [(each.dev.f1, each.test.f1) for each in map(results.systems.get, ("llm", "majority"))] == [(100, 100)] * 2
    assert [each.loss for each in results.costs.values()] == [0, 0]
    assert voteens.score(*[read_side("run/predictions/test/llm.conll", at) for at in (1, 2)]).f1 == 100
    model = voteens.load("run", recognizers={"same": lambda text: None if "dr" in text else names(text)})
    assert [each.abstains for each in model.tag_documents(GOLD)] == run.abstains["test"]["majority"].tolist()


def read_side(path, column):
    blocks = Path(path).read_text().strip().split("\n\n")
    return [[row.split("\t")[column] for row in block.split("\n")] for block in blocks]


def test_a_run_with_no_answer_on_its_test_set_has_no_score_and_fails(tmp_path):
    (tmp_path / "test.txt").write_text("zz\tO\nrisupur\tB-LOC\n")
    SERVER["fails_on"] = "zz"
    trained(tmp_path)
    printed, error = command("run", "e.toml", "--output", "run", "--cache", "cache", "--jobs", "1")
    assert "llm is selected, and has no score" in printed
    assert "1 sentences have no answer" in error
    assert voteens.open_run("run").abstains["test"]["llm"].tolist() == [True]
