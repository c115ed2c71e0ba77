import csv
import shutil
from html.parser import HTMLParser

import attrs
import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

import voteens
from support import ROOT
from voteens import VoteensError
from voteens.cli import app
from voteens.work.executor import Workers
from voteens_study import Scored, difference, mean_f1, study

EXPERIMENT = """\
[data]
train = "train.conll"
test = 0.2
dev = 0.2
[[classifiers]]
plugin = "hmm"
grid = { "params.order" = [2, 3] }
[[classifiers]]
plugin = "naive-bayes"
[[ensembles]]
name = "vote"
optimizer = "lbfgs"
[tuning]
evaluations = 120
"""
OPTIMIZERS = ("ga", "nsga2", "sa", "amosa")
ODD_NAME = "=a_b & <i>|50%"


@pytest.fixture(scope="module", autouse=True)
def jobs():
    """The function of every job so far. Jobs run in this process, and runs have no report, to save time."""
    done = []

    def run_here(_self, function, shared, named):
        for index, (_, argument) in enumerate(named):
            done.append(function.__name__)
            yield index, function(shared, argument)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Workers, "run", run_here)
        patch.setattr("voteens_html.HtmlReport.render", lambda *_: b"")
        yield done


def experiment_in(folder):
    sentences = (ROOT / "examples/quickstart/train.conll").read_text(encoding="utf-8").split("\n\n")
    (folder / "train.conll").write_text("\n\n".join(sentences[:150]) + "\n", encoding="utf-8")
    (folder / "e.toml").write_text(EXPERIMENT)
    return folder / "e.toml"


def command(folder, *arguments):
    common = ["study", folder / "e.toml", "--output", folder / "study", "--cache", folder / "cache"]
    return CliRunner().invoke(app, list(map(str, [*common, *arguments])))


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def curve(tmp_path_factory):
    folder = experiment_in(tmp_path_factory.mktemp("curve")).parent
    done = command(folder, "--seeds", 2, "--sizes", "1,0.5", "--vary", f"{ODD_NAME}:leave_out=hmm-1")
    assert done.exit_code == 0, done.output
    return folder


def test_five_optimizers_train_each_member_once_for_each_seed_and_keep_to_one_budget(tmp_path, jobs):
    jobs.clear()
    variants = {name: [f"ensembles.vote.optimizer={name}"] for name in OPTIMIZERS}
    outcomes = study(experiment_in(tmp_path), tmp_path / "s", seeds=2, variants=variants, cache=tmp_path / "cache")
    assert len(outcomes) == 10
    assert jobs.count("fit_and_tag") == 3 * 2
    assert {each.systems["vote"].evaluations for each in outcomes if each.variant != "base"} == {120}
    assert 0 < outcomes[0].systems["vote"].evaluations <= 120


def test_a_row_is_what_run_gives(curve, tmp_path):
    [row] = [
        r for r in rows_of(curve / "study/runs.csv") if (r["variant"], r["size"], r["seed"]) == ("base", "0.5", "1")
    ]
    overrides = ["seed=1", "data.share=0.5", "data.test_seed=0"]
    results = voteens.run(curve / "e.toml", tmp_path / "run", overrides=overrides, cache=tmp_path / "cache").results
    score = results.systems[results.selected].test
    assert [float(row[key]) for key in ("precision", "recall", "f1")] == [score.precision, score.recall, score.f1]
    assert (
        voteens.open_run(curve / "study" / row["folder"]).results.systems
        == voteens.open_run(tmp_path / "run").results.systems
    )


def test_the_test_set_is_fixed_and_shares_are_nested_and_a_member_can_be_left_out(curve):
    rows = rows_of(curve / "study/runs.csv")
    runs = {(r["variant"], r["size"], r["seed"]): voteens.open_run(curve / "study" / r["folder"]) for r in rows}
    assert len(runs) == 8
    assert len({run.splits["test"].text.tokens for run in runs.values()}) == 1
    half, whole, other = (
        {tuple(each.tokens) for each in runs["base", size, seed].splits["train"].sentences()}
        for size, seed in (("0.5", "0"), ("1.0", "0"), ("0.5", "1"))
    )
    assert half < whole
    assert half != other
    assert {(key[0] == "base", "hmm-1" in run.results.systems) for key, run in runs.items()} == {
        (True, True),
        (False, False),
    }


def test_a_name_stays_text_in_every_file(curve):
    assert {row["variant"] for row in rows_of(curve / "study/runs.csv")} == {"base", f"'{ODD_NAME}"}
    assert r"=a\_b \& \textless{}i\textgreater{}\textbar{}50\%" in (curve / "study/tables.tex").read_text()
    assert r"| =a\_b \& \<i\>\|50% |" in (curve / "study/tables.md").read_text()
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed((curve / "study/study.html").read_text(encoding="utf-8"))
    assert tags.count("svg") == 2
    assert {"i", "script", "link", "img"}.isdisjoint(tags)


def test_it_resumes_unless_the_settings_or_the_data_changed(tmp_path, monkeypatch):
    experiment, made, run = experiment_in(tmp_path), [], voteens.run
    monkeypatch.setattr("voteens_study.page.render_page", lambda *_: "")
    monkeypatch.setattr(
        voteens, "run", lambda each, *args, **more: made.append(each["seed"]) or run(each, *args, **more)
    )

    def seeds_run(**options):
        made.clear()
        outcomes = study(experiment, tmp_path / "study", **{"seeds": 1, **options})
        return made, outcomes

    _, first = seeds_run()
    assert seeds_run() == ([], first)
    assert seeds_run(seeds=2)[0] == [1]
    (tmp_path / "study" / first[0].folder / "outcome.json").write_text("[]")
    assert seeds_run()[0] == [0]
    train = tmp_path / "train.conll"
    train.write_text(train.read_text(encoding="utf-8").replace("B-NEP", "B-NEL", 1), encoding="utf-8")
    assert seeds_run()[0] == [0]
    assert seeds_run(overrides=["tuning.evaluations=60"])[0] == [0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--vary", "x:ensembles.0.optimizer=gaa"], "Did you mean 'ga'"),
        (["--vary", "ensembles.0.optimizer=ga"], "NAME:KEY=VALUE"),
        (["--vary", "x:leave_out=crf"], "no member 'crf'"),
        (["--vary", "x:leave_out=*"], "there are none"),
        (["--vary", "x:data.test=0.3"], "its test set is not that of the others"),
        (["--vary", "x:seed=3"], "the study itself sets seed"),
        (["--sizes", "25,50"], "cannot be 25"),
        (["--sizes", "nan"], "cannot be nan"),
        (["--sizes", "half"], "write shares"),
        (["--seeds", "0"], "at least 1"),
        (["--set", "data.test=0"], "data.test=0.2"),
    ],
)
def test_a_bad_design_is_refused_before_any_training(tmp_path, jobs, arguments, message):
    jobs.clear()
    done = command(experiment_in(tmp_path).parent, *arguments)
    assert done.exit_code
    assert message in done.output + str(done.exception)
    assert not jobs
    assert not (tmp_path / "study").exists()


def test_a_folder_of_other_files_is_refused(tmp_path):
    shutil.copy(experiment_in(tmp_path), tmp_path / "runs.csv")
    with pytest.raises(VoteensError, match="not a study's folder"):
        study(tmp_path / "e.toml", tmp_path)


def scored(right, both):
    f1 = 200 * sum(right) / sum(both)
    return Scored(f1, f1, f1, f1, tuple(zip(right, both, strict=True)))


def test_where_the_text_makes_no_difference_the_test_is_scipys_paired_one():
    ones, others = (
        [scored([right] * 25, [200] * 25) for right in each] for each in ((70, 74, 71, 77), (68, 69, 70, 71))
    )
    expected = stats.ttest_rel([each.f1 for each in ones], [each.f1 for each in others])
    wanted = (3.5, *expected.confidence_interval(1 - 0.05 / 3), 3 * expected.pvalue)
    assert attrs.astuple(difference(ones, others, comparisons=3)) == pytest.approx(wanted)
    assert attrs.astuple(difference(ones, ones)) == (0, 0, 0, 1)


def test_intervals_cover_the_true_score_when_both_the_text_and_the_seeds_vary():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(300):
        difficulty = rng.normal(0, 0.08, 25)
        scores = [scored(rng.binomial(50, 0.6 + difficulty + rng.normal(0, 0.02)), [100] * 25) for _ in range(4)]
        found = mean_f1(scores)
        covered += found.low < 60 < found.high
    assert 0.92 < covered / 300 < 0.99
