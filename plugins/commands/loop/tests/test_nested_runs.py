"""`review` and `distil` on a run whose entities nest."""

import numpy as np
import pytest

import voteens
from voteens import Corpus, Entity, Sentence
from voteens_loop import distil, review

EXPERIMENT = """
[data]
train = "train.jsonl"
nested = true
[[classifiers]]
plugin = "crf"
params = { algorithm = "adagrad", lean = [-1, 1] }
[[ensembles]]
name = "vote"
[tuning]
folds = 3
"""
RIGHT = ("ORG", 2, 5), ("LOC", 2, 4)
PLANTED = {
    "missed": [("ORG", 2, 5)],
    "type": [("ORG", 2, 5), ("PER", 2, 4)],
    "boundary": [("ORG", 2, 5), ("LOC", 3, 4)],
    "spurious": [*RIGHT, ("PER", 4, 5)],
}


def sentence(rng, labels=RIGHT):
    town = "".join(rng.choice(["ka", "lo", "mi", "ru", "te", "zo"], 6)).title()
    return Sentence(("we", "joined", "Port", town, "Council", "today", "."), tuple(Entity(*each) for each in labels))


def triples(entities):
    return tuple((each.type, each.token_start, each.token_end) for each in entities)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("nested"), np.random.default_rng(0)
    sentences = [sentence(rng, labels) for labels in [*PLANTED.values(), [("LOC", 2, 4)], *[RIGHT] * 150]]
    voteens.write_corpus(Corpus.from_sentences(sentences), folder / "train.jsonl", "jsonl")
    (folder / "ner.toml").write_text(EXPERIMENT)
    return voteens.run(folder / "ner.toml", folder / "run", jobs=1, cache=folder / "cache", on_notice=lambda _: None)


def test_a_wrong_label_is_mended_and_those_round_it_or_inside_it_are_left(run):
    findings = {each.line: each for each in review(run, top=5)}
    assert [findings[line].kind for line in range(1, 6)] == [*PLANTED, "missed"]
    assert {triples(each.suggested) for each in findings.values()} == {RIGHT}


def test_a_student_learns_inner_entities_from_its_teacher(run, tmp_path):
    rng = np.random.default_rng(1)
    (tmp_path / "pool.txt").write_text("".join(" ".join(sentence(rng).tokens) + "\n" for _ in range(30)))
    distilled = distil(run, tmp_path / "pool.txt", tmp_path / "student", jobs=1, on_notice=lambda _: None)
    assert distilled.run.results.match == "nested"
    labelled = voteens.read_corpus(next((tmp_path / "student").rglob("model-labelled.jsonl")))
    assert {triples(each.entities) for each in labelled.sentences()} == {RIGHT}
    [tagged] = voteens.load(tmp_path / "student").tag([sentence(rng).tokens])
    assert triples(tagged.entities) == RIGHT
