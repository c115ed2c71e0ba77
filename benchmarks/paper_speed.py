"""The ensemble paper's Telugu experiment, one repeat from a cold cache, against plain_paper.py on the same cores.

Both sides read the same column files. Both leave out the HMM and memory-based members, which the plain script has no
library for, and make the SVMs linear: scikit-learn's kernel SVC would take most of its time and flatter the ratio.
"""

import json
import sys
import tempfile
from pathlib import Path

import tomli_w
from measuring import ROOT, corpora, measure, measure_run, write_columns

from voteens.experiment.dataset import load_dataset
from voteens.experiment.loading import load_experiment
from voteens.plugins.registry import Registry

JOBS = 2


def prepare(folder: Path) -> None:
    registry = Registry.discover()
    overrides = {"data.root": str(corpora()), "tuning.repeats": 1}
    experiment = load_experiment(ROOT / "examples/saha-ekbal/telugu.toml", overrides, registry)
    dataset, settings = load_dataset(experiment, registry), experiment.settings()
    for split, corpus in dataset.splits.items():
        write_columns(folder / f"{split}.conll", corpus, settings["labels"])
    settings["data"] = {split: f"{split}.conll" for split in dataset.splits} | {"language": "telugu"}
    settings["classifiers"] = [
        each for each in settings["classifiers"] if each["plugin"] not in ("hmm", "memory-based")
    ]
    for member in settings["classifiers"]:
        if member["plugin"] == "svm":
            member["params"]["kernel"] = "linear"
    (folder / "experiment.toml").write_text(tomli_w.dumps(settings), encoding="utf-8")
    language = {"rare_below": dataset.language.rare_below, "stop_words": sorted(dataset.language.stop_words)}
    (folder / "language.json").write_text(json.dumps(language))


def main(folder: Path) -> None:
    prepare(folder)
    ours = measure_run(folder / "experiment.toml", folder, JOBS)
    theirs = measure(sys.executable, Path(__file__).with_name("plain_paper.py"), folder, JOBS)
    plain = json.loads((folder / "plain.json").read_text())
    results = json.loads((folder / "run/results.json").read_text(encoding="utf-8"))
    print(f"voteens: {ours}\nplain:   {theirs}; training took {plain['training_seconds']:.0f} s of wall time")
    print(f"plain / voteens: {theirs.wall / ours.wall:.1f} wall, {theirs.cpu / ours.cpu:.1f} CPU")
    print("F1 of voteens and of the plain script")
    for name, (dev, test) in plain["f1"].items():
        system = results["systems"][results["best_classifier"] if name == "best member" else name]
        print(f"{name:15} dev {system['tuning']['f1']:.1f} {dev:.1f}   test {system['test']['f1']:.1f} {test:.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
