"""`voteens evaluate` gives what the run, `tag` with `score`, and seqeval give."""

import json

import pytest
from seqeval.metrics import f1_score
from typer.testing import CliRunner

import voteens
from support import ROOT, label_lists, toy_corpus, write_columns
from voteens import VoteensError
from voteens.cli import app


def command(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0
    return done


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluate")
    write_columns(folder / "train.txt", toy_corpus(80))
    write_columns(folder / "test.txt", toy_corpus(60, seed=1, noise=0.3))
    (folder / "e.toml").write_text(
        'data = {train = "train.txt", test = "test.txt", map = {ORG = "GROUP"}}\n[[classifiers]]\nplugin = "svm"\n'
    )
    return voteens.run(folder / "e.toml", folder / "run")


def test_it_repeats_the_runs_test_score_with_the_runs_mapping(run):
    found = json.loads(command("evaluate", run.folder, run.folder.parent / "test.txt", "--json").stdout)
    gold, predicted = run.gold["test"], run.predictions["test"][run.results.selected]
    expected = 100 * f1_score(label_lists(gold.entities, gold.text), label_lists(predicted, gold.text))
    assert found["f1"] == pytest.approx(expected)
    assert found["f1_interval"][0] < found["f1"] < found["f1_interval"][1] < 100
    assert set(found["types"]) == {"PER", "LOC", "GROUP"}


def test_documents_are_scored_as_tag_and_score_score_them(run, tmp_path):
    gold, tagged = tmp_path / "gold.jsonl", tmp_path / "tagged.jsonl"
    records = [
        {"text": "dr kamoji went\nnear ritapur.", "label": [[3, 9, "PER"], [20, 27, "LOC"]]},
        {"text": "", "label": []},
        {"text": "the dr  sutaji said", "label": [[8, 12, "PER"]]},
    ]
    gold.write_text("".join(json.dumps(each) + "\n" for each in records))
    command("tag", run.folder, gold, "--output", tagged)
    expected = json.loads(command("score", gold, tagged, "--json").stdout)
    found = json.loads(command("evaluate", run.folder, gold, "--json").stdout)
    assert found.pop("f1_interval")
    assert found == expected
    assert (found["correct"], found["gold"]) == (2, 3)


def test_the_report_shows_the_score_and_the_errors(run, tmp_path):
    command("evaluate", run.folder, run.folder.parent / "test.txt", "--report", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert f"scores {run.results.systems[run.results.selected].test.f1:.2f} F1 (95% interval" in page
    assert 'id="errors"' in page
    assert "results.json" not in page


def test_a_report_with_nowhere_to_go_is_refused_before_tagging(run, tmp_path):
    with pytest.raises(VoteensError, match="--report takes a file's name"):
        command("evaluate", run.folder, tmp_path / "absent.txt", "--report", tmp_path)


def test_text_that_was_all_seen_gets_no_score(run):
    with pytest.raises(VoteensError, match="trained or tuned on 100% of these sentences"):
        command("evaluate", run.folder, run.folder.parent / "train.txt")


def test_the_score_is_of_the_unseen_text_with_the_share_that_was_seen(run, tmp_path):
    train, test = (run.folder.parent / f"{name}.txt" for name in ("train", "test"))
    both = tmp_path / "both.txt"
    both.write_text(f"{train.read_text().strip()}\n\n{test.read_text()}")
    alone, found = (json.loads(command("evaluate", run.folder, each, "--json").stdout) for each in (test, both))
    assert found["seen"] == pytest.approx(100 * 80 / 140, abs=1)
    assert found["f1"] == pytest.approx(alone["f1"])
    assert found["f1_with_seen"] > found["f1"] + 5
    assert "% of the sentences, so the score is of the rest" in command("evaluate", run.folder, both).stdout


def test_a_run_gives_both_figures_for_a_test_set_that_it_partly_saw(run, tmp_path):
    train, test = (run.folder.parent / f"{name}.txt" for name in ("train", "test"))
    both = tmp_path / "both.txt"
    both.write_text(f"{train.read_text().strip()}\n\n{test.read_text()}")
    overrides = {"data.test": str(both)}
    again = voteens.run(run.folder.parent / "e.toml", tmp_path / "run", overrides=overrides, on_notice=lambda _: None)
    found, results = json.loads(command("evaluate", again.folder, both, "--json").stdout), again.results
    assert results.systems[results.selected].test.f1 == pytest.approx(found["f1_with_seen"])
    assert results.verdict[-1].endswith(f"On the rest, {results.selected} scores {found['f1']:.2f}.")


def test_an_older_model_says_that_it_cannot_tell(run):
    done = command("evaluate", ROOT / "tests/fixtures/format-2/hindi", run.folder.parent / "test.txt", "--json")
    assert json.loads(done.stdout)["seen"] is None
    assert "keeps no record" in done.stderr
