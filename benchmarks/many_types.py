"""The recipe with 66 types: tokens a CPU second, against the tutorial CRF's, and the model's size.

python benchmarks/many_types.py

The corpus is IL-NER Hindi, with each entity given one of 66 types by its last word. Both are trained on 300 sentences,
and tag the test set. The recipe is made to select the stacker, so that its model holds every member. The timings are as
in tagging.py.
"""

import json
import pickle
import tempfile
import zlib
from pathlib import Path
from statistics import median

import attrs
import numpy as np
from accuracy import dataset_of, write_recipe
from measuring import VOTEENS, measure, measure_run, write_columns
from peers import train_tutorial_crf
from tagging import timed

from voteens import Corpus, Spans

TYPES, SENTENCES, ROUNDS = 66, 300, 3


def with_many_types(corpus: Corpus) -> Corpus:
    tokens = corpus.text.tokens
    triples = [(f"T{zlib.crc32(tokens[end - 1].encode()) % TYPES}", start, end) for _, start, end in corpus.entities]
    return attrs.evolve(corpus, entities=Spans.from_triples(triples))


def prepare(folder: Path) -> None:
    splits, parts = dataset_of(write_recipe("il-ner-hindi-own-types", folder)).splits, {}
    for name in ("train", "dev"):
        chosen = np.sort(np.random.default_rng(0).permutation(splits[name].text.sentence_count)[:SENTENCES])
        parts[name] = with_many_types(splits[name].select(chosen))
    files = [f"--{name}={write_columns(folder / f'{name}.txt', part)}" for name, part in parts.items()]
    measure(*VOTEENS, "init", folder / "many.toml", *files)
    measure_run(folder / "many.toml", folder, 1, "--set", "tuning.select=stacker")
    (folder / "crf").write_bytes(pickle.dumps(train_tutorial_crf(parts["train"])))
    (folder / "sentences.json").write_text(json.dumps(list(splits["test"].text.sentences())))


def main(folder: Path) -> None:
    prepare(folder)
    rounds = [[timed(folder, model, "bulk")["rate"] for model in ("run", "crf")] for _ in range(ROUNDS)]
    rate, ratio = median(own for own, _ in rounds), median(own / crf for own, crf in rounds)
    size = (folder / "run/model.voteens").stat().st_size / 1e6
    print(f"{rate:,.0f} tokens a second, {ratio:.2f} of the CRF's rate; {size:.1f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
