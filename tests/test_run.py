import shutil
from pathlib import Path

import numpy as np
import pytest
from ballots import random_ballots
from experiments import SMALL, assert_seqeval_agrees, columns, predicted_columns, write_experiment

import voteens
from support import toy_corpus, voteens_command, write_columns
from voteens import Spans, VoteensError
from voteens.corpus.alignment import Aligned
from voteens.experiment.dataset import Dataset
from voteens.experiment.ensembles import resolve_ensembles
from voteens.experiment.schema import TuningSettings
from voteens.models.system import MemberOrigin
from voteens.plugins.checking import SettingsChecker
from voteens.plugins.registry import Registry
from voteens.running.listener import Listener
from voteens.running.members import Member, Members
from voteens.running.pipeline import select
from voteens.running.plan import Plan

FOLDED = {"tuning.folds": 2, "tuning.cross_validate": True}


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    return write_experiment(tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="module")
def first(experiment):
    return voteens.run(experiment, experiment.parent / "first", overrides=FOLDED, jobs=2)


def test_the_quickstart_runs_from_anywhere_and_seqeval_agrees_with_it(quickstart):
    done, folder = quickstart
    assert {"experiment.toml", "report.html", "model.voteens"} < {path.name for path in folder.iterdir()}
    assert_seqeval_agrees(folder)
    results = voteens.open_run(folder).results
    assert f"{results.systems[results.selected].test.f1:.2f}" in done.stdout
    assert len({system.settings["plugin"] for system in results.systems.values() if system.kind == "classifier"}) >= 7
    assert "Training" in done.stderr
    assert "warning" not in done.stderr


def test_a_run_folder_opens_as_the_run_that_wrote_it(first):
    opened = voteens.open_run(first.folder)
    assert opened.results == first.results
    assert list(opened.gold["dev"].entities) == list(first.gold["dev"].entities)
    for name, entities in first.predictions["test"].items():
        assert list(opened.predictions["test"][name]) == list(entities)
    assert_seqeval_agrees(first.folder, "dev")


def test_with_folds_votes_are_tuned_on_train_and_dev_and_selected_by_cross_validation(first):
    results = first.results
    wanted = sum(sum(results.data[split].types.values()) for split in ("train", "dev"))
    assert {system.cross_validated.gold for system in results.systems.values()} == {wanted}
    assert results.systems[results.selected].cross_validated.f1 == max(
        system.cross_validated.f1 for system in results.systems.values()
    )
    assert results.systems["span"].cross_validated != results.systems["span"].tuning
    assert results.systems["crf-1.lean1"].kind == "classifier"


def test_one_job_and_the_resolved_file_give_the_same_predictions(first, tmp_path):
    again = voteens.run(first.folder / "experiment.toml", tmp_path / "again", jobs=1, cache=tmp_path / "cache")
    assert predicted_columns(again.folder) == predicted_columns(first.folder)
    assert (again.folder / "model.voteens").read_bytes() == (first.folder / "model.voteens").read_bytes()


def test_scrambled_test_labels_change_no_prediction_and_no_choice(experiment, first, tmp_path):
    rng, labels = np.random.default_rng(0), ["O", "B-PER", "B-NEW", "I-NEW"]
    lines = (experiment.parent / "test.txt").read_text().splitlines()
    (tmp_path / "test.txt").write_text("".join(f"{x.split()[0]}\t{rng.choice(labels)}\n" if x else "\n" for x in lines))
    scrambled = voteens.run(experiment, tmp_path / "run", overrides=FOLDED | {"data.test": tmp_path / "test.txt"})
    assert predicted_columns(scrambled.folder) == predicted_columns(first.folder)
    assert (scrambled.folder / "model.voteens").read_bytes() == (first.folder / "model.voteens").read_bytes()
    assert scrambled.results.systems["span"].test.types["NEW"].recall == 0
    assert any("NEW" in notice.message and "missed" in notice.message for notice in scrambled.results.notices)


def test_a_members_predictions_do_not_depend_on_its_place_in_the_list(experiment, first, tmp_path):
    alone = {"classifiers": [{"plugin": "crf", "params": {"algorithm": "pa", "iterations": 2, "lean": [1.0]}}]}
    run = voteens.run(experiment, tmp_path / "run", overrides=alone, cache=tmp_path / "cache")
    assert list(run.predictions["test"]["crf-1"]) == list(first.predictions["test"]["crf-1"])


def test_repeats_vary_the_search_and_keep_the_first(experiment, first, tmp_path):
    results = voteens.run(experiment, tmp_path / "run", overrides=FOLDED | {"tuning.repeats": 4}).results
    real = results.systems["real"]
    assert real.repeats.f1[0] == real.test.f1 == first.results.systems["real"].test.f1
    assert len(set(real.repeats.f1)) > 1
    assert real.repeats.deviation == pytest.approx(np.std(real.repeats.f1, ddof=1))
    assert results.best_classifier in results.anova.systems


def test_the_point_picked_from_a_front_can_be_the_saved_model(experiment, tmp_path):
    picked = {"ensembles.span.optimizer": "nsga2", "ensembles.span.pick.beta": 0.1, "tuning.select": "span"}
    results = voteens.run(experiment, tmp_path / "run", overrides=picked).results
    span = results.systems["span"]
    assert span.tuning.precision > results.systems[results.best_classifier].tuning.precision
    assert [point.precision for point in span.front if point.chosen] == [span.tuning.precision]
    assert voteens.load(tmp_path / "run").name == results.selected == "span"


def test_one_classifier_needs_no_ensemble_dev_or_test(experiment, tmp_path):
    alone = {"classifiers": [{"plugin": "hmm"}], "ensembles": [], "data.dev": 0, "data.test": 0}
    run = voteens.run(experiment, tmp_path / "run", overrides=alone)
    assert list(run.results.systems) == ["hmm-1"]
    assert voteens.load(run.folder).tag([next(toy_corpus(90).text.sentences())])[0].entities[0].confidence is None


def selection_over(members, gold, offsets):
    text = voteens.Text(("word",) * offsets[-1], offsets)
    dataset = Dataset({"dev": voteens.Corpus(text, gold, ("",) * text.sentence_count, np.zeros(len(text), dtype=int))})
    listed = [Member(MemberOrigin(f"m{place}"), {}, {"dev": Aligned(member)}) for place, member in enumerate(members)]
    registry = Registry.discover()
    ensembles = tuple(resolve_ensembles([{"name": "span"}], {}, SettingsChecker(registry)))
    plan = Plan(0, "entities", ensembles, TuningSettings(cross_validate=True), ())
    return select(dataset, Members(listed, voteens.LabelSet(gold.types)), plan, registry, None, Listener())[0]


def test_a_member_that_no_vote_beats_is_selected():
    ballots, gold = random_ballots(0, sentences=40)
    selection = selection_over([*ballots.members, gold], gold, ballots.offsets)
    assert selection.selected == "m4"
    assert [origin.name for origin in selection.system.origins] == ["m4"]


def test_cross_validation_is_not_fooled_by_members_that_guess():
    rng, places = np.random.default_rng(0), np.arange(120)
    gold, *members = (Spans(places, places + 1, rng.integers(2, size=120), ("A", "B")) for _ in range(41))
    selection = selection_over(members, gold, np.arange(121))
    assert selection.in_sample["span"].found_in(gold).mean() > 0.7
    assert selection.scores["span"].precision < 62


def test_a_combiner_takes_the_place_of_an_encoding_and_an_optimizer(experiment, tmp_path):
    ensembles = [{"name": "chosen", "combiner": "greedy"}]
    run = voteens.run(experiment, tmp_path / "run", overrides={"ensembles": ensembles, "tuning.select": "chosen"})
    assert run.results.systems["chosen"].kind == "ensemble"
    expected = list(run.predictions["test"]["greedy"])
    tagged = voteens.load(run.folder).tag(run.gold["test"].text.sentences())
    assert list(voteens.Corpus.from_sentences(tagged).entities) == list(run.predictions["test"]["chosen"]) == expected
    with pytest.raises(VoteensError, match=r"ensembles\.0\.optimizer: a combiner takes the place"):
        voteens.run(experiment, tmp_path / "run", overrides={"ensembles.0.combiner": "greedy"})


def test_the_tokens_task_is_scored_by_accuracy(tmp_path):
    experiment = write_experiment(tmp_path, SMALL.replace("[data]", '[data]\ntask = "tokens"'))
    run = voteens.run(experiment, tmp_path / "run")
    _, gold, predicted = columns((run.folder / "predictions/test/span.conll").read_text())
    accuracy = np.mean(np.concatenate(gold) == np.concatenate(predicted))
    assert run.results.systems["span"].test.f1 == pytest.approx(100 * accuracy)
    assert "accuracy" in run.results.verdict[0]
    assert list(voteens.open_run(run.folder).predictions["test"]["span"]) == list(run.predictions["test"]["span"])


def test_a_folder_that_is_not_a_run_is_left_alone(experiment, tmp_path):
    (tmp_path / "results.json").write_text("mine")
    with pytest.raises(VoteensError, match="not a run folder"):
        voteens.run(experiment, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_second_run_replaces_its_own_files_and_keeps_the_users(experiment, first, tmp_path):
    folder = Path(shutil.copytree(first.folder, tmp_path / "run"))
    (folder / "predictions/test/notes.conll").write_text("mine")
    voteens.run(experiment, folder, overrides={"ensembles.0.name": "renamed"})
    assert {"notes", "renamed"} < {path.stem for path in folder.glob("predictions/test/*")}
    assert not (folder / "predictions/test/real.conll").exists()


def test_a_run_that_cannot_write_leaves_the_earlier_one_whole(experiment, first, tmp_path, monkeypatch):
    def contents():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    def write_until_full(path, content):
        if path.name == "results.json":
            raise OSError(28, "No space left on device")
        return write_bytes(path, content)

    folder, write_bytes = Path(shutil.copytree(first.folder, tmp_path / "run")), Path.write_bytes
    before = contents()
    monkeypatch.setattr(Path, "write_bytes", write_until_full)
    with pytest.raises(VoteensError, match="No space left"):
        voteens.run(experiment, folder)
    assert contents() == before


def test_bad_data_exits_2_with_its_line_and_makes_no_folder(tmp_path):
    experiment = write_experiment(tmp_path)
    write_columns(tmp_path / "dev.txt", toy_corpus(5)).write_bytes(b"a\tO\nb\tB-PER\n\xff\tO\n")
    done = voteens_command("run", experiment, "--output", tmp_path / "run")
    assert (done.returncode, done.stdout) == (2, "")
    assert "dev.txt:3" in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "run").exists()
