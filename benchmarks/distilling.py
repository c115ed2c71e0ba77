"""What a student keeps of its teacher's gain over the plain recipe, and how much faster it tags.

python benchmarks/distilling.py hindi|wnut [--seeds N...] [--split dev|test]

hindi: the teacher is the recipe with the encoder, on 800 sentences of IL-NER. The pool is the rest of its training set.
wnut: the teacher is the recipe with three ready-made taggers, on WNUT-17's dev set. The pool is its training text.
"""

import argparse
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import attrs
import numpy as np
from recognizers import NAMED
from small_corpora import Data

import voteens
from voteens.experiment.recipe import recipe
from voteens.plugins.registry import Registry
from voteens.work.cache import default_folder
from voteens_loop import distil
from voteens_loop.verdict import tokens_a_second
from voteens_transformer.embedding import Embedder

SENTENCES = 800


def experiment(encoder: str | None, recognizers: Sequence[str]) -> dict[str, Any]:
    return tomllib.loads(recipe({}, Registry.discover(), encoder, recognizers)[0]) | {"data": {}}


@contextmanager
def remembering_vectors() -> Iterator[None]:
    """The samples share most of their pool, so the encoder reads each sentence only once. Timing is done without."""
    embed, folder = Embedder.embed, default_folder() / "pool-vectors"
    with mock.patch.object(Embedder, "embed", lambda self, batch: embed(self, attrs.evolve(batch, cache=folder))):
        yield


def one_sample(name: str, split: str, seed: int, folder: Path) -> list[float]:
    """The F1 of the plain recipe, the teacher and the student, and the rates of the last two."""
    data = Data.load(name, split)
    if name == "wnut":
        gold, pool = Data.load(name, "dev").held_out, np.arange(data.train.text.sentence_count)
        teacher = data.run(gold, folder / "teacher", seed, experiment(None, NAMED))
    else:
        first, pool = data.sample(SENTENCES, seed)
        teacher = data.run(data.train.select(first), folder / "teacher", seed, experiment("", ()))
    with remembering_vectors():
        done = distil(teacher, data.lines(pool), folder / "student", from_="tokens", jobs=1, on_notice=lambda _: None)
    print(*done.verdict[:2], flush=True)
    timed = list(data.held_out.text.sentences())
    rates = [tokens_a_second(voteens.load(run.folder), timed) for run in (teacher, done.run)]
    return [*(done.models[each].f1 for each in ("plain recipe", "teacher", "student")), *rates]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=["hindi", "wnut"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    arguments, rows = parser.parse_args(), []
    for seed in arguments.seeds:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(one_sample(arguments.corpus, arguments.split, seed, Path(folder)))
        print(f"seed {seed}: {np.round(rows[-1], 2).tolist()}", flush=True)
    plain, teacher, student, slow, fast = np.mean(rows, axis=0)
    print(f"plain recipe {plain:.2f}, teacher {teacher:.2f}, student {student:.2f}")
    print(f"It keeps {(student - plain) / (teacher - plain):.0%}, and tags {fast:,.0f} tokens a second to {slow:,.0f}")


if __name__ == "__main__":
    main()
