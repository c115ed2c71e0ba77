"""Test F1 of the recipe that `voteens init` writes, as a Markdown table.

python benchmarks/accuracy.py [CORPUS]... [--seeds 0 1 2] [--output DIR] [--cache DIR] [--jobs N]
"""

import argparse
import subprocess
from pathlib import Path

import numpy as np
from measuring import VOTEENS, corpora, gain

import voteens
from voteens.corpus.scoring import score
from voteens.experiment.dataset import Dataset, load_dataset
from voteens.experiment.loading import load_experiment
from voteens.plugins.registry import Registry


def _il_ner(language: str, *more: str) -> list[str]:
    splits = [f"--{split}=IL-NER/Datasets/{language}/{language}-{split}.txt" for split in ("train", "dev", "test")]
    return [*splits, f"--language={language.lower()}", *more]


def _nersseal(language: str, *more: str) -> list[str]:
    train, test = f"ssea/training_data/training-{language}", f"ssea/original_datasets/test_data/{language}_data"
    return [f"--train={train}", f"--test={test}", f"--language={language}", "--tagset=coarse", *more]


INIT_OPTIONS = {
    "il-ner-telugu": _il_ner("Telugu", "--tagset=coarse"),
    "il-ner-hindi": _il_ner("Hindi", "--tagset=coarse"),
    "nersseal-bengali": _nersseal("bengali", "--drop-serial-numbers"),
    "nersseal-hindi": _nersseal("hindi"),
    "il-ner-telugu-own-types": _il_ner("Telugu"),
    "il-ner-hindi-own-types": _il_ner("Hindi"),
    "il-ner-odia-own-types": _il_ner("Odia"),
}


def write_recipe(corpus: str, folder: Path) -> Path:
    path = folder.resolve() / f"{corpus}.toml"
    command = [*VOTEENS, "init", str(path), "--force", *INIT_OPTIONS[corpus]]
    subprocess.run(command, cwd=corpora(), check=True, stdout=subprocess.DEVNULL)
    return path


def dataset_of(experiment: Path) -> Dataset:
    return load_dataset(load_experiment(experiment), Registry.discover())


def f1_of_new_sentences(run: voteens.Run, known: set[tuple[str, ...]]) -> float:
    test = run.gold["test"]
    new = np.flatnonzero([sentence not in known for sentence in test.text.sentences()])
    positions = test.text.token_positions(new)
    found = run.predictions["test"][run.results.selected]
    return score(*(spans.select(positions, len(test.text)) for spans in (test.entities, found))).f1


def trained_row(corpus: str, arguments: argparse.Namespace) -> list[str]:
    experiment = write_recipe(corpus, arguments.output)
    known = set(dataset_of(experiment).as_read["train"].text.sentences())
    scores, selected = [], []
    for seed in arguments.seeds:
        folder = arguments.output / f"{corpus}-{seed}"
        run = voteens.run(experiment, folder, overrides={"seed": seed}, jobs=arguments.jobs, cache=arguments.cache)
        names = run.results.selected, run.results.best_classifier, "majority"
        scores.append([*(run.results.systems[name].test.f1 for name in names), f1_of_new_sentences(run, known)])
        [gap] = (each for each in run.results.comparisons if each.against == run.results.best_classifier)
        selected.append(f"{scores[-1][0]:.2f} {run.results.selected} {gain(gap)}")
    return [corpus, *(f"{mean:.2f}" for mean in np.mean(scores, axis=0)), ", ".join(selected)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = list(INIT_OPTIONS)
    parser.add_argument("corpora", nargs="*", metavar="CORPUS", default=names, help=", ".join(names))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--output", type=Path, default=Path("runs/accuracy"))
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    print("| Data | Selected | Best classifier | Majority | Selected, new sentences only | Each seed, and its gain |")
    print("|---|---|---|---|---|---|")
    for corpus in arguments.corpora:
        print(f"| {' | '.join(trained_row(corpus, arguments))} |", flush=True)


if __name__ == "__main__":
    main()
