import html
import pickle
import re
import subprocess
import sys

import attrs
import matplotlib
import pytest

import voteens
from support import toy_corpus, write_columns
from voteens import Score, Spans, System
from voteens.corpus.scoring import score_every_match
from voteens.interfaces.results import Anova, FrontPoint
from voteens.plugins.registry import Registry
from voteens_html import HtmlReport

pytestmark = pytest.mark.filterwarnings("error")


def render(run):
    return HtmlReport().render(run).decode()


def section(page, name):
    found = re.search(rf'(?s)<(section|header) id="{name}">(.*?)</\1>', page)
    return found and found[2]


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def rows_of(markup):
    return [text_of(row) for row in re.findall(r"(?s)<tr.*?</tr>", markup)]


def changed(run, each_system=None, **fields):
    systems = {name: attrs.evolve(system, **each_system or {}) for name, system in run.results.systems.items()}
    return attrs.evolve(run, results=attrs.evolve(run.results, **{"systems": systems} | fields))


def with_splits(run, **sources):
    gold, predictions = ({new: each[old] for new, old in sources.items()} for each in (run.gold, run.predictions))
    return attrs.evolve(run, gold=gold, predictions=predictions)


def alone(run, system, **fields):
    """As if `system` were the one classifier, with no vote."""
    nothing_to_compare = {"comparisons": (), "agreement": {}, "calibration": ()}
    return changed(run, systems={"crf-1": system}, selected="crf-1", **nothing_to_compare, **fields)


@pytest.fixture(scope="module")
def run(make_run):
    return make_run(repeats=10)


@pytest.fixture(scope="module")
def page(run):
    return render(run)


@pytest.fixture(scope="module")
def plain_run(make_run):
    """With nothing to chart, which is quicker."""
    return changed(make_run(), {"front": (), "history": (), "objectives": ()})


def test_it_is_installed_as_the_html_report():
    assert Registry.discover().find("report", "html").value.file_name == "report.html"


def test_a_real_run_fills_every_section(tmp_path):
    write_columns(tmp_path / "corpus.conll", toy_corpus(200, noise=0.3))
    (tmp_path / "experiment.toml").write_text(
        """
        data = { train = "corpus.conll", dev = 0.3, test = 0.3 }
        classifiers = [{ plugin = "naive-bayes", grid = { "features.suffix" = [0, 2, 4] } }]
        ensembles = [{ name = "moo", encoding = "real", optimizer = "nsga2" }]
        optimizers.nsga2 = { population = 8, generations = 3 }
        tuning.repeats = 2
        """
    )
    results = voteens.run(tmp_path / "experiment.toml", output=tmp_path / "run", jobs=1).results
    page = (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
    sections = [
        "systems",
        "types",
        "errors",
        "doubts",
        "confidence",
        "recall",
        "vote",
        "search",
        "repeats",
        "data",
        "settings",
    ]
    assert re.findall(r'<section id="(\w+)"', page) == sections
    assert all(sentence in text_of(section(page, "verdict")) for sentence in results.verdict)
    assert all(name in text_of(section(page, "search")) for name in ("moo: chosen", "moo: recall", "majority"))
    assert "features.paper.suffix = 2" in text_of(section(page, "settings"))


def test_the_verdict_comes_first_with_its_intervals(run, page):
    assert page.index(run.results.verdict[0]) < page.index("<section")
    gain = run.results.comparisons[0]
    assert f"span against crf-1 +{gain.difference:.2f} +{gain.low:.2f} to +{gain.high:.2f} 0.020" in rows_of(page)


def test_each_score_of_a_system_stands_under_a_heading_that_says_whether_it_is_held_out(run, page):
    rows = rows_of(section(page, "systems"))
    assert rows[:2] == [
        "Votes 3 Test held out Cross-validated held out Tuning in-sample for votes",
        "F1 Precision Recall F1 F1",
    ]
    for name, system in run.results.systems.items():
        scores = (system.test.f1, system.test.precision, system.test.recall, system.cross_validated.f1, system.dev.f1)
        (row,) = (row for row in rows if row.startswith(f"{name} "))
        assert row.endswith(" ".join(f"{score:.2f}" for score in scores))


def test_a_type_is_set_against_the_best_classifier(run, page):
    own, rival = (run.results.systems[name].test.types["LOC"] for name in ("span", "crf-1"))
    expected = f"LOC {own.f1:.2f} {own.precision:.2f} {own.recall:.2f} {own.gold} {own.predicted}"
    assert f"{expected} +{own.f1 - rival.f1:.2f}" in rows_of(section(page, "types"))


def test_weights_keep_their_members_and_classes_and_signs(plain_run):
    weights = {"crf-2": {"PER": -2.0, "LOC": 0.0}, "crf-1": {"LOC": 2.0, "PER": 0.5}}
    systems = plain_run.results.systems | {"span": attrs.evolve(plain_run.results.systems["span"], weights=weights)}
    vote = section(render(changed(plain_run, systems=systems)), "vote")
    assert rows_of(vote)[:3] == ["Member PER LOC", "crf-1 0.50 2.00", "crf-2 −2.00 0.00"]
    assert re.findall(r"<td class=(\S+?)>", vote)[:4] == ["s2", "s9", "s-9", "s0"]


def test_every_chart_is_drawn_and_no_two_share_an_id(page):
    assert section(page, "search").count("<svg") == 4
    assert section(page, "repeats").count("<svg") == 1
    ids = re.findall(r' id="([^"]*)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:href="|url\()#([^")]*)', page)) <= set(ids)


def test_many_searches_get_a_convergence_chart_for_each_objective_and_a_colour_each(make_run):
    run = make_run()
    moo = attrs.evolve(run.results.systems["moo"], front=())
    systems = run.results.systems | dict.fromkeys(("moo", *(f"moo{number}" for number in range(8))), moo)
    figures = re.findall(r"(?s)<figure>.*?</figure>", render(changed(run, systems=systems)))
    assert [set(re.findall(r": (\w+)</bdi>", figure)) for figure in figures] == [{"recall"}, {"precision"}, {"F1"}]
    assert len(set(re.findall(r'style="color:(#\w+)"', figures[0]))) == 9


def test_repeats_are_summed_up_and_tested(run, page):
    repeats, text = run.results.systems["moo"].repeats, text_of(section(page, "repeats"))
    assert f"moo {repeats.mean:.2f} {repeats.deviation:.2f}" in text
    assert "For any difference at all, p < 0.001" in text
    gain = run.results.systems["span"].test.f1 - run.results.systems["moo"].test.f1
    assert f"span against moo +{gain:.2f} +{gain - 4:.2f} to +{gain + 4:.2f}" in text
    assert text.index("1 other pair") < text.index("moo against majority")


def test_repeats_that_never_vary_have_no_f_statistic(run):
    steady = attrs.evolve(run.results.systems["moo"].repeats, f1=(70.0,) * 10)
    steady_run = changed(run, {"repeats": steady, "front": (), "history": ()}, anova=Anova(("moo",), None, None, ()))
    assert "nothing to test" in section(render(steady_run), "repeats")


def test_warnings_settings_and_versions_are_listed(page):
    assert "river.txt:7 the label 'PER' has no prefix" in text_of(section(page, "data"))
    settings = text_of(section(page, "settings"))
    assert "crf-2 params.c2 = 1 crf-3" in settings
    assert 'classifiers.0.plugin "crf"' in settings
    assert "numpy 2.3.0" in settings


def test_the_page_is_the_same_whatever_the_folder_and_the_users_matplotlib_settings(run, page, tmp_path):
    with matplotlib.rc_context({"text.usetex": True, "lines.linewidth": 9}):
        assert render(attrs.evolve(run, folder=tmp_path)) == page


def test_a_run_with_nothing_to_chart_does_not_import_matplotlib(plain_run):
    code = "import pickle, sys, voteens_html; voteens_html.HtmlReport().render(pickle.load(sys.stdin.buffer)); "
    code += "sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], input=pickle.dumps(plain_run), check=False).returncode == 0


def test_without_a_test_set_the_errors_on_dev_are_called_in_sample(plain_run):
    page = render(with_splits(changed(plain_run, {"test": None}, judged_on="cross_validated", data={}), dev="dev"))
    assert "in cross-validation, 180 entities held out" in text_of(section(page, "verdict"))
    assert "on the dev set in-sample" in text_of(section(page, "errors"))
    assert "in-sample" in text_of(section(page, "confidence"))
    assert not re.search(r"\btest\b", text_of(page), re.IGNORECASE)


def test_a_verdict_on_the_tuning_data_claims_nothing_held_out(plain_run):
    tuned = changed(plain_run, {"test": None, "cross_validated": None}, judged_on="tuning", selected_by="tuning")
    assert "held out" not in text_of(render(with_splits(tuned, dev="dev")))


def test_after_combine_the_errors_are_the_cross_validated_ones(plain_run):
    combined = changed(plain_run, {"test": None, "dev": None}, judged_on="cross_validated")
    assert "in cross-validation held out" in text_of(
        section(render(with_splits(combined, cross_validated="dev")), "errors")
    )


def test_a_lone_classifier_with_no_dev_set_shows_no_tuning_score(plain_run):
    system = System("classifier", Score.from_counts(0, 0, 0), test=plain_run.results.systems["crf-1"].test)
    page = render(with_splits(alone(plain_run, system), test="test"))
    assert rows_of(section(page, "systems"))[0] == "Classifiers 1 Test held out"
    assert section(page, "vote") is None


def test_a_run_with_nothing_to_score_shows_no_zeros(plain_run):
    unscored = alone(plain_run, System("classifier", Score.from_counts(0, 0, 0)), judged_on="tuning")
    page = render(with_splits(unscored))
    assert re.findall(r'<section id="(\w+)"', page) == ["data", "settings"]
    assert "0.00" not in text_of(page)


def test_a_run_that_predicts_nothing_has_missed_everything(make_run):
    run, nothing = make_run(), Spans.from_triples([])
    zero = score_every_match(run.gold["test"].entities, nothing)
    fields = {"test": zero, "tuning": zero, "front": (FrontPoint(0, 0, 0, True, ()),), "history": ()}
    page = render(attrs.evolve(changed(run, fields), predictions={"test": dict.fromkeys(run.results.systems, nothing)}))
    assert rows_of(section(page, "errors"))[1:5] == ["Missed 180 180", "Spurious 0 0", "Boundary 0 0", "Wrong type 0 0"]
    assert "<svg" in section(page, "search")


def test_the_tokens_task_speaks_of_accuracy_and_wrong_labels(make_run):
    run = make_run(task="tokens")
    page, test = render(run), run.results.systems["span"].test
    assert f"{test.f1:.2f} accuracy" in text_of(section(page, "verdict"))
    assert f"Wrong label {test.gold - test.correct}" in text_of(section(page, "errors"))
    assert not re.search("Pareto|Spurious|[Ee]ntit", text_of(page))


def test_nested_and_lexical_scores_are_shown_where_the_gold_nests(plain_run):
    gold, predicted = [("ORG", 0, 3), ("LOC", 0, 1), ("PER", 5, 6)], [("ORG", 0, 3)]
    nested = score_every_match(Spans.from_triples(gold), Spans.from_triples(predicted))
    assert "span 66.67 50.00 85.71 75.00" in rows_of(render(changed(plain_run, {"test": nested})))
    assert "Nested" not in render(plain_run)


def test_controls_and_direction_overrides_are_spelled_out(make_run):
    page = render(changed(make_run(words=["a\x00b\u202ec\udc80"]), {"front": (), "history": ()}))
    assert r"<mark>a\u0000b\u202ec\udc80" in page


def test_a_chart_sets_a_name_in_any_script_as_plain_text(make_run):
    run = changed(make_run(member="নাম $x^$ <b>", repeats=2), {"front": (), "history": ()})
    assert ">নাম $x^$ &lt;b&gt;-1</text>" in section(render(run), "repeats")


def test_a_heat_map_of_very_many_members_is_cut_and_says_so(plain_run):
    names = [f"member-{number}" for number in range(300)]
    page = render(changed(plain_run, agreement=dict.fromkeys(names, dict.fromkeys(names, 50.0))))
    assert "Only the first 60 rows and 60 columns" in page
    assert len(page) < 200_000
