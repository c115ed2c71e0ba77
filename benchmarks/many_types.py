"""The recipe with 66 types: tokens a CPU second and the model's size, here and in another installation of voteens.

python benchmarks/many_types.py PATH_TO_THE_OTHER_PYTHON

The corpus is IL-NER Hindi, with each entity given one of 66 types by its last word. Each installation trains its own
recipe on 300 sentences, and tags the test set once after each load. A vote is always selected, the stacker here
and the span vote there, so that both models hold every member. Medians of interleaved rounds.
"""

import json
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from statistics import median

import attrs
import numpy as np
from accuracy import dataset_of, write_recipe
from measuring import write_columns

from voteens import Corpus, Spans

TYPES, SENTENCES, ROUNDS = 66, 300, 3
RATE = """
import json, sys, time, voteens
model, sentences = voteens.load(sys.argv[1]), json.load(sys.stdin)
model.tag([["first"]])
start = time.process_time()
model.tag(sentences)
print(sum(map(len, sentences)) / (time.process_time() - start))
"""


def with_many_types(corpus: Corpus) -> Corpus:
    tokens = corpus.text.tokens
    triples = [(f"T{zlib.crc32(tokens[end - 1].encode()) % TYPES}", start, end) for _, start, end in corpus.entities]
    return attrs.evolve(corpus, entities=Spans.from_triples(triples))


def write_corpus(folder: Path) -> list[tuple[str, ...]]:
    """Returns the sentences to tag."""
    splits = dataset_of(write_recipe("il-ner-hindi-own-types", folder)).splits
    for name in ("train", "dev"):
        chosen = np.sort(np.random.default_rng(0).permutation(splits[name].text.sentence_count)[:SENTENCES])
        write_columns(folder / f"{name}.txt", with_many_types(splits[name].select(chosen)))
    return list(splits["test"].text.sentences())


def train(python: str, folder: Path, name: str, vote: str) -> Path:
    run = f"run {name}.toml --output {name} --jobs 1 --set tuning.select={vote}"
    for command in (f"init {name}.toml --train train.txt --dev dev.txt", run):
        subprocess.run([python, "-m", "voteens", *command.split()], cwd=folder, check=True, capture_output=True)
    return folder / name / "model.voteens"


def main(folder: Path, other_python: str) -> None:
    sentences, pythons = json.dumps(write_corpus(folder)), {"this": sys.executable, "other": other_python}
    votes = {"this": "stacker", "other": "span-vote"}
    models = {name: train(python, folder, name, votes[name]) for name, python in pythons.items()}

    def rate(name: str) -> float:
        return float(subprocess.check_output([pythons[name], "-c", RATE, models[name]], input=sentences, text=True))

    rounds = [list(map(rate, models)) for _ in range(ROUNDS)]
    rates, sizes = list(map(median, zip(*rounds, strict=True))), [each.stat().st_size / 1e6 for each in models.values()]
    for (name, model), speed, size in zip(models.items(), rates, sizes, strict=True):
        results = json.loads(model.with_name("results.json").read_text(encoding="utf-8"))
        f1 = results["systems"][results["selected"]]["cross_validated"]["f1"]
        print(f"{name}: {speed:,.0f} tokens/s, {size:.1f} MB; {results['selected']}, cross-validated F1 {f1:.1f}")
    print(f"{rates[0] / rates[1]:.1f} times the rate, in {sizes[0] / sizes[1]:.2f} of the size")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1])
