"""A preferred vote is selected unless another system is clearly ahead, and the verdict says which it was."""

import attrs
import numpy as np
import pytest

import voteens
from support import toy_corpus, write_columns
from voteens import VoteRule
from voteens_stacker import Stacker

GOLD = toy_corpus(400)


def with_mistakes(count):
    """An output that misses so many entities, spread over the text. With more, it misses those too."""
    missed = np.random.default_rng(0).permutation(len(GOLD.entities))[:count]
    return attrs.evolve(GOLD, entities=GOLD.entities[~np.isin(np.arange(len(GOLD.entities)), missed)])


def combined(folder, monkeypatch, mistakes):
    """The stacker is made to repeat the first output, so that its distance from the best one is known."""
    monkeypatch.setattr(Stacker, "learn", lambda _, ballots, gold, rng: VoteRule((0,), gold.types, np.ones((1, 3))))
    monkeypatch.setattr(Stacker, "vote", lambda _, rule, ballots: ballots.members[0])
    monkeypatch.delattr(Stacker, "candidates")
    write_columns(folder / "gold.txt", GOLD)
    for name, count in mistakes.items():
        write_columns(folder / f"{name}.txt", with_mistakes(count))
    return voteens.combine(folder / "gold.txt", [folder / f"{name}.txt" for name in mistakes], folder / "run").results


def test_a_lead_that_may_be_luck_does_not_displace_the_preferred_vote(tmp_path, monkeypatch):
    results = combined(tmp_path, monkeypatch, {"first": 53, "best": 50})
    assert results.selected == "stacker"
    assert results.systems["best"].cross_validated.f1 > results.systems["stacker"].cross_validated.f1
    assert results.verdict[1].startswith("best did as well or better in cross-validation")
    assert "points below the best classifier" in results.verdict[2]


@pytest.mark.parametrize("mistakes", [{"first": 100, "best": 50}, {"first": 3, "best": 0}])
def test_a_clear_lead_or_a_perfect_score_does(tmp_path, monkeypatch, mistakes):
    results = combined(tmp_path, monkeypatch, mistakes)
    assert results.selected == "best"
    assert results.verdict[0].startswith("No vote beat the best classifier")


def test_with_no_preferred_vote_the_highest_score_is_selected(tmp_path, monkeypatch):
    monkeypatch.setattr(Stacker, "is_preferred", False)
    assert combined(tmp_path, monkeypatch, {"first": 53, "best": 50}).selected == "best"
