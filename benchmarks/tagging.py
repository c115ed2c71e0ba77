"""Tagging with the recipe's model, against one tutorial CRF with its features, in CPU time.

python benchmarks/tagging.py [CORPUS] [--folder DIR] [--rounds N]

The recipe is made to select the stacker, its slower vote. Every timing is made in a new process, after `load`, so
nothing is remembered of the text, which is the corpus's training set. Medians of interleaved rounds.
"""

import argparse
import json
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from accuracy import dataset_of, write_recipe
from measuring import VOTEENS, measure
from peers import train_tutorial_crf

import voteens

TIMER = Path(__file__).with_name("tagging_timer.py")


def prepare(corpus: str, folder: Path) -> None:
    experiment = write_recipe(corpus, folder)
    voteens.run(experiment, folder / "run", overrides={"tuning.select": "stacker"}, cache=folder / "cache", jobs=1)
    train = dataset_of(experiment).splits["train"]
    sentences = list(train.text.sentences())
    (folder / "sentences.json").write_text(json.dumps(sentences))
    (folder / "all.txt").write_text("".join(" ".join(each) + "\n" for each in sentences), encoding="utf-8")
    (folder / "one.txt").write_text(" ".join(sentences[0]), encoding="utf-8")
    if not (folder / "crf").exists():
        (folder / "crf").write_bytes(pickle.dumps(train_tutorial_crf(train)))


def timed(folder: Path, model: str, way: str) -> dict[str, float]:
    return dict(json.loads(subprocess.check_output([sys.executable, TIMER, folder, model, way])))


def command(folder: Path, name: str) -> float:
    places = folder / "run", folder / name, "--output", folder / "tagged.jsonl"
    cost = measure(*VOTEENS, "tag", *places, "--from", "text")
    (folder / "tagged.jsonl").unlink()
    return cost.cpu


def one_round(folder: Path) -> dict[str, float]:
    singly, crf = timed(folder, "run", "singly"), timed(folder, "crf", "bulk")["rate"]
    bulk, raw = (timed(folder, "run", way) for way in ("bulk", "raw"))
    whole, sklearn = command(folder, "all.txt"), measure(sys.executable, "-c", "import sklearn.linear_model").cpu
    return {
        "the CRF's tokens a second": crf,
        "tokens a second in bulk": bulk["rate"],
        "in bulk, of the CRF's rate": bulk["rate"] / crf,
        "one sentence a call, of the CRF's rate": singly["rate"] / crf,
        "raw text in bulk, of the rate of tokens": raw["rate"] / bulk["rate"],
        "the whole command, of the rate of a script that loads and tags": raw["process"] / whole,
        "the first call, in later ones": singly["first"],
        "load, in imports of sklearn.linear_model": bulk["load"] / sklearn,
        "the command on one sentence, likewise": command(folder, "one.txt") / sklearn,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="il-ner-telugu")
    parser.add_argument("--folder", type=Path, help="where to keep what is trained, for the next time")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := arguments.folder or Path(scratch)).mkdir(exist_ok=True)
        prepare(arguments.corpus, folder)
        rounds = [one_round(folder) for _ in range(arguments.rounds)]
    for key in rounds[0]:
        values = [each[key] for each in rounds]
        print(f"{key}: {median(values):,.2f} ({min(values):,.2f} to {max(values):,.2f})")


if __name__ == "__main__":
    main()
