from collections import Counter

import pytest

from support import ROOT
from voteens.experiment.dataset import load_dataset
from voteens.experiment.loading import load_experiment
from voteens.plugins.registry import Registry

EXAMPLES = ROOT / "examples"
SHARED_MEMBERS = {"naive-bayes": 1, "decision-tree": 1, "memory-based": 3, "hmm": 2, "crf": 9, "svm": 8}


def without_corpus(name):
    """The experiment, with a file that always exists in place of its data."""
    stand_ins = dict.fromkeys(("data.train", "data.dev", "data.test"), str(ROOT / "LICENSE"))
    return load_experiment(EXAMPLES / name, stand_ins)


@pytest.mark.parametrize(("language", "total"), [("bengali", 45), ("hindi", 46), ("telugu", 53)])
def test_an_experiment_has_every_member_of_its_table_once(language, total):
    members = without_corpus(f"saha-ekbal/{language}.toml").members
    assert Counter(member.classifier.name for member in members) == SHARED_MEMBERS | {"maxent": total - 24}
    assert len({repr(member.settings()) for member in members}) == total
    assert {member.labels for member in members} == {"iob1"}


@pytest.mark.parametrize(
    "name", ["saha-ekbal/bengali.toml", "saha-ekbal/hindi.toml", "saha-ekbal/telugu.toml", "telugu-pos.toml"]
)
def test_an_experiment_repeats_the_papers_four_searches_ten_times(name):
    experiment = without_corpus(name)
    found = {
        spec.name: (each.encoding.name, each.objectives, search.population, search.generations, each.start)
        for spec in experiment.ensembles
        for each in [spec.combiner]
        for search in [each.optimizer.value]
    }
    assert found == {
        "ga-binary": ("binary", ("f1",), 50, 40, None),
        "ga-real": ("real", ("f1",), 50, 40, None),
        "moo-binary": ("binary", ("recall", "precision"), 100, 50, None),
        "moo-real": ("real", ("recall", "precision"), 100, 50, None),
    }
    assert experiment.tuning.repeats == 10


def test_the_telugu_experiment_finds_as_many_tokens_as_the_paper_counts(data_root):
    experiment = load_experiment(EXAMPLES / "saha-ekbal/telugu.toml", {"data.root": str(data_root)})
    tokens = {name: len(corpus.text) for name, corpus in load_dataset(experiment, Registry.discover()).splits.items()}
    assert (tokens["train"] + tokens["dev"], tokens["test"]) == (64_026, 8_006)
