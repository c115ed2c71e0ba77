"""The recipe on NERSSEAL Hindi's 503K training tokens, against a tenth of them. Two workers, a cold cache."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from measuring import VOTEENS, Cost, corpora, measure_run, write_columns

import voteens

BLOCK_SENTENCES = 50
JOBS = 2


def cost_of(corpus: voteens.Corpus, folder: Path) -> Cost:
    folder.mkdir()
    experiment, train = folder / "experiment.toml", write_columns(folder / "train.conll", corpus)
    options = "--train", train, "--language", "hindi", "--tagset", "coarse"
    subprocess.run([*VOTEENS, "init", experiment, *options], check=True, stdout=subprocess.DEVNULL)
    cost = measure_run(experiment, folder, JOBS)
    print(f"{len(corpus.text):,} tokens: {cost}", flush=True)
    return cost


def main(folder: Path) -> None:
    whole = voteens.read_corpus(corpora() / "ssea/training_data/training-hindi")
    tenth = whole.select(np.flatnonzero(np.arange(whole.text.sentence_count) // BLOCK_SENTENCES % 10 == 0))
    small, large = cost_of(tenth, folder / "tenth"), cost_of(whole, folder / "whole")
    print(f"{large.wall / small.wall:.1f} times the wall time, {large.cpu / small.cpu:.1f} times the CPU time")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
