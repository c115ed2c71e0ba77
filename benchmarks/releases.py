"""The recipe here and in another installation of voteens: F1, confidence and CPU time, on the same files.

python benchmarks/releases.py PATH_TO_THE_OTHER_PYTHON [CORPUS]...

The splits are written out with no mark of their documents, so that both deal the same folds.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from accuracy import INIT_OPTIONS, dataset_of, write_recipe
from measuring import measure, write_columns

from voteens import Corpus, Entity, Sentence
from voteens.corpus.scoring import score
from voteens.models.confidence import brier_score, reliability

FIGURES = "cross-validated F1", "test F1", "Brier score", "calibration gap, %", "fullest bin, %", "CPU s"
TAG = """
import json, sys, voteens
tagged = voteens.load(sys.argv[1]).tag(json.load(sys.stdin))
print(json.dumps([[[e.type, e.token_start, e.token_end, e.confidence] for e in each.entities] for each in tagged]))
"""


def figures(python: str, folder: Path, options: list[str], test: Corpus) -> list[float]:
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        experiment, run, sentences = Path(scratch, "recipe.toml"), Path(scratch, "run"), list(test.text.sentences())
        measure(python, "-m", "voteens", "init", experiment, *options)
        places = "--output", run, "--cache", Path(scratch, "cache")
        cost = measure(python, "-m", "voteens", "run", experiment, *places, "--jobs", 1)
        results = json.loads((run / "results.json").read_bytes())
        tagged = json.loads(subprocess.check_output([python, "-c", TAG, run], input=json.dumps(sentences), text=True))
    pairs = zip(sentences, tagged, strict=True)
    found = Corpus.from_sentences(Sentence(tokens, tuple(Entity(*e) for e in own)) for tokens, own in pairs).entities
    gold = test.entities.outermost()
    bins = reliability(found, gold)
    gap = sum(each.count * abs(each.confidence - each.precision) for each in bins) / len(found)
    validated, fullest = results["systems"][results["selected"]]["cross_validated"]["f1"], max(b.count for b in bins)
    return [validated, score(gold, found).f1, brier_score(found, gold), 100 * gap, 100 * fullest / len(found), cost.cpu]


def print_row(name: str, both: np.ndarray) -> None:
    print(f"| {name} | {' | '.join(f'{other:.3f} to {this:.3f}' for other, this in both.T)} |", flush=True)


def main(other_python: str, *names: str) -> None:
    print(f"| Data: the other installation to this one | {' | '.join(FIGURES)} |")
    rows = []
    for corpus in names or INIT_OPTIONS:
        with tempfile.TemporaryDirectory() as scratch:
            splits = dataset_of(write_recipe(corpus, folder := Path(scratch))).splits
            options = [f"--{name}={write_columns(folder / f'{name}.txt', each)}" for name, each in splits.items()]
            options += [each for each in INIT_OPTIONS[corpus] if each.startswith("--language")]
            rows.append([figures(each, folder, options, splits["test"]) for each in (other_python, sys.executable)])
        print_row(corpus, np.array(rows[-1]))
    print_row("mean", np.mean(rows, axis=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
