"""What the cache must not remember, and what must reach a search."""

from pathlib import Path

import attrs
import numpy as np
import pytest

import voteens
from support import toy_corpus, write_columns
from voteens.models.fit import Fit
from voteens.plugins.registry import Plugin, Registry
from voteens.work.executor import Workers

FITS = []
SEARCH = """
[[classifiers]]
plugin = "naive-bayes"
name = "other"
[[ensembles]]
encoding = "started"
optimizer = "ga"
params = { population = 4, generations = 1 }
"""


@attrs.frozen
class Outside:
    def fingerprint(self):
        return Path("outside.txt").read_text()

    def fit(self, text, language):
        FITS.append(1)
        return {}

    def features(self, text, state):
        yield voteens.WordFeature("word", str)


@attrs.frozen
class Started:
    has_loss = False

    def space(self, ballots, gold):
        def count(genes):
            return (genes[:, 0] == 0.123).astype(int), np.ones(len(genes), dtype=int)

        def rule(genes):
            return voteens.VoteRule((0,), ("all",), genes[None])

        return voteens.VoteSpace(np.zeros(1), np.ones(1), count, rule, starts=np.array([[0.123]]))

    def vote(self, rule, ballots):
        return ballots.members[0] if rule.weights[0, 0] == 0.123 else voteens.Spans.from_triples([])


@pytest.fixture
def run(tmp_path, monkeypatch):
    """A run in this process, which gives the number of fits that it made."""
    kinds = [("feature_set", "outside", Outside), ("encoding", "started", Started)]
    installed = [each for each in Registry.discover().plugins if each.kind != "report"]
    registry = Registry((*installed, *(Plugin(*each, "support", "mine", "1") for each in kinds)))
    monkeypatch.setattr(Registry, "discover", lambda: registry)
    monkeypatch.setattr(Workers, "run", lambda _, do, data, jobs: enumerate(do(data, each) for _, each in jobs))
    monkeypatch.chdir(tmp_path)
    write_columns(Path("a.conll"), toy_corpus(40))
    Path("outside.txt").write_text("1")

    def run(more=""):
        FITS.clear()
        member = '[[classifiers]]\nplugin = "naive-bayes"\nfeatures = { outside = {} }\n'
        Path("e.toml").write_text(f'data.train = "a.conll"\n{member}{more}')
        voteens.run("e.toml", "run", cache="cache")
        return len(FITS)

    return run


@pytest.mark.parametrize(("error", "is_retried"), [(MemoryError(), True), (NotImplementedError("never"), False)])
def test_a_failed_save_is_tried_again_unless_the_plugin_says_that_it_cannot_be_saved(run, error, is_retried):
    def fail(_):
        raise error

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Fit, "save", fail)
        assert run()
    assert bool(run()) == Path("run/model.voteens").exists() == is_retried


def test_a_feature_sets_fingerprint_is_in_the_key_and_is_asked_before_the_folder_is_made(run):
    Path("outside.txt").unlink()
    with pytest.raises(FileNotFoundError):
        run()
    assert not Path("run").exists()
    for content, is_trained in (("1", True), ("1", False), ("2", True)):
        Path("outside.txt").write_text(content)
        assert bool(run()) == is_trained


@pytest.mark.parametrize(("start", "is_found"), [("", True), ('start = "random"', False)])
def test_an_encodings_starts_reach_the_search_unless_it_is_to_be_random(run, start, is_found):
    run(SEARCH + start)
    assert (voteens.open_run("run").results.systems["ga-started"].tuning.f1 > 0) == is_found
