"""A small experiment on made-up data, and reading back what a run wrote."""

import json

import pytest
from seqeval.metrics import f1_score, precision_score, recall_score

from support import toy_corpus, write_columns

SMALL = """\
[data]
train = "train.txt"
dev = "dev.txt"
test = "test.txt"

[[classifiers]]
plugin = "hmm"

[[classifiers]]
plugin = "memory-based"

[[classifiers]]
plugin = "crf"
params = { algorithm = "pa", iterations = 2, lean = [1.0] }

[[ensembles]]
name = "real"
encoding = "real"
optimizer = "ga"
params = { population = 8, generations = 3 }

[[ensembles]]
name = "span"
"""


def write_experiment(folder, text=SMALL):
    for seed, split in enumerate(("train", "dev", "test")):
        write_columns(folder / f"{split}.txt", toy_corpus(90, seed, noise=0.2))
    (folder / "experiment.toml").write_text(text)
    return folder / "experiment.toml"


def columns(text):
    """Each column of a column file, by sentence."""
    sentences = [[line.split("\t") for line in block.split("\n")] for block in text.strip("\n").split("\n\n")]
    return [[[row[column] for row in rows] for rows in sentences] for column in range(len(sentences[0][0]))]


def predicted_columns(folder):
    files = sorted(folder.glob("predictions/*/*.conll"))
    assert files
    return {path.relative_to(folder): columns(path.read_text(encoding="utf-8"))[2] for path in files}


def assert_seqeval_agrees(folder, split="test"):
    for name, system in json.loads((folder / "results.json").read_text(encoding="utf-8"))["systems"].items():
        _, gold, predicted = columns((folder / f"predictions/{split}/{name}.conll").read_text(encoding="utf-8"))
        for key, measure in (("precision", precision_score), ("recall", recall_score), ("f1", f1_score)):
            assert system[split][key] == pytest.approx(100 * measure(gold, predicted, zero_division=0))
