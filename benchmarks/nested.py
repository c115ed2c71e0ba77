"""The recipe on corpora whose entities nest, with `data.nested` off and as `init` sets it: test F1, and the times.

python benchmarks/nested.py [CORPUS]... [--dev]
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measuring import ROOT, VOTEENS, corpora, measure_run

import voteens
from voteens.corpus.scoring import score

FILES = {
    "litbank": "NAACL2019-literary-entities/data/litbank/{}.data",
    "dan+": "DaNplus/data/da_news_{}.tsv",
}
ROUNDS = 5
SINGLE_SENTENCES = 300


def least_times(calls: list[Callable[[], object]]) -> list[float]:
    """CPU seconds of each call. They take turns, so that a busy machine slows all alike."""
    times = [float("inf")] * len(calls)
    for _ in range(ROUNDS):
        for at, call in enumerate(calls):
            started = time.process_time()
            call()
            times[at] = min(times[at], time.process_time() - started)
    return times


def one_by_one(model: voteens.Model, sentences: list[tuple[str, ...]]) -> None:
    for sentence in sentences[:SINGLE_SENTENCES]:
        model.tag([sentence])


def row(corpus: str, split: str, folder: Path) -> list[str]:
    experiment = folder / "recipe.toml"
    files = [f"--{each}={corpora() / FILES[corpus].format(each)}" for each in dict.fromkeys(("train", "dev", split))]
    subprocess.run([*VOTEENS, "init", str(experiment), *files], check=True, stdout=subprocess.DEVNULL)
    # A small run comes first, so that compiling the loops is in neither time.
    small = "--set", f"data.train={ROOT / 'examples/quickstart/train.conll'}", "--set", "data.dev=0.1"
    measure_run(experiment, folder / "warming", 1, *small, "--set", "data.test=0.0", "--set", "tuning.folds=1")
    settings = {"flat": ["--set", "data.nested=false"], "nested": []}
    training = [measure_run(experiment, folder / name, 1, *options).cpu for name, options in settings.items()]
    runs = [voteens.open_run(folder / name / "run") for name in settings]
    scores = [
        f"{score(run.gold[split].entities, run.predictions[split][run.results.selected], match).f1:.2f}"
        for match in ("nested", "maximal")
        for run in runs
    ]
    models, sentences = [voteens.load(run.folder) for run in runs], list(runs[0].gold[split].text.sentences())
    in_bulk = least_times([partial(model.tag, sentences) for model in models])
    singly = least_times([partial(one_by_one, model, sentences) for model in models])
    return [corpus, *scores, *(f"{nested / flat:.2f}" for flat, nested in (training, in_bulk, singly))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", metavar="CORPUS", default=list(FILES), help=", ".join(FILES))
    parser.add_argument("--dev", action="store_true", help="Score the dev set, and leave the test set unread.")
    arguments = parser.parse_args()
    print("| Data | All: flat | nested | Outermost: flat | nested | Time to train | to tag | a sentence a call |")
    print("|---|---|---|---|---|---|---|---|")
    for corpus in arguments.corpora:
        with tempfile.TemporaryDirectory() as folder:
            print(f"| {' | '.join(row(corpus, 'dev' if arguments.dev else 'test', Path(folder)))} |", flush=True)


if __name__ == "__main__":
    main()
