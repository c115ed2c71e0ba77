"""Tokens a CPU second for the recipe's saved ensemble and for one tutorial CRF, features included.

Both are trained on IL-NER Telugu and tag all of its sentences. Each round loads the model afresh, outside the timing,
so that nothing is remembered of the words. Medians of interleaved rounds.
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from accuracy import dataset_of, write_recipe
from peers import tag_with_tutorial_crf, train_tutorial_crf

import voteens

ROUNDS = 7


def main(folder: Path) -> None:
    experiment = write_recipe("il-ner-telugu", folder)
    splits = dataset_of(experiment).splits
    run = voteens.run(experiment, folder / "run")
    crf = train_tutorial_crf(splits["train"])
    sentences = [sentence for corpus in splits.values() for sentence in corpus.text.sentences()]

    def rate(tag: Callable[..., object]) -> float:
        start = time.process_time()
        tag(sentences)
        return sum(map(len, sentences)) / (time.process_time() - start)

    rounds = [(rate(voteens.load(run.folder).tag), rate(partial(tag_with_tutorial_crf, crf))) for _ in range(ROUNDS)]
    ours, theirs = map(median, zip(*rounds, strict=True))
    print(f"{run.results.selected}: {ours:,.0f} tokens/s; tutorial CRF: {theirs:,.0f}; ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
