"""With parts, a step that is missing is left out with a note, or named with its install command."""

import pytest
from experiments import write_experiment

import voteens
from voteens import Document, Mention, Sentence, VoteensError
from voteens.plugins.registry import Registry

CRF_ALONE = 'data = { train = "train.txt", dev = "dev.txt" }\nclassifiers = [{ plugin = "crf" }]\nensembles = []'


@pytest.fixture(autouse=True)
def _without_steps(monkeypatch):
    plugins = tuple(plugin for plugin in Registry.discover().plugins if plugin.kind != "step")
    monkeypatch.setattr(Registry, "discover", lambda: Registry(plugins))


def test_the_same_tokens_are_scored_and_others_name_the_plugin():
    gold = [Sentence(("New-York", "is"), (voteens.Entity("LOC", 0, 1),))]
    assert voteens.score(gold, gold, on_notice=lambda _: None).f1 == 100
    with pytest.raises(VoteensError, match=r"pip install \./plugins/steps/alignment"):
        voteens.score(gold, [Sentence(("New", "-", "York", "is"))])


def test_an_entity_that_is_not_at_its_offsets_is_refused():
    assert voteens.read_corpus([Document("😀 Mira", (Mention("PER", 2, 6, "Mira"),))]).entities.type_counts() == {
        "PER": 1
    }
    with pytest.raises(VoteensError, match=r"'Mira' is not at its offsets.*plugins/steps/slips"):
        voteens.read_corpus([Document("😀 Mira left", (Mention("PER", 3, 7, "Mira"),))])


def test_a_run_says_what_it_goes_without_and_its_model_tags(tmp_path):
    notices, experiment = [], write_experiment(tmp_path, CRF_ALONE)
    voteens.run(experiment, tmp_path / "run", on_notice=notices.append)
    assert [str(each).rpartition("/")[2] for each in notices if "no step" in str(each)] == ["cutting", "slips"]
    assert voteens.load(tmp_path / "run").tag("Dr. Rao left.")[0].tokens == ("Dr.", "Rao", "left", ".")
    with pytest.raises(VoteensError, match="plugins/steps/slips"):
        voteens.run(experiment, tmp_path / "other", overrides={"data.drop_serial_numbers": True})
