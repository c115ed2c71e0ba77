"""Test F1 of the recipe with and without a pretrained transformer, as a Markdown table.

python benchmarks/transformer.py [CORPUS]... [--output DIR] [--cache DIR] [--jobs N]
"""

import argparse
import subprocess
from pathlib import Path

import numpy as np
from accuracy import INIT_OPTIONS
from measuring import VOTEENS, corpora, gain

import voteens
from voteens.corpus.significance import paired_bootstrap

WNUT = "wnut-17"
WNUT_FILES = {"train": "wnut17train.conll", "dev": "emerging.dev.conll", "test": "emerging.test.annotated"}
PRETRAINED = """
[[classifiers]]
plugin = "pretrained"
params = { map = { PER = "person", LOC = "location", ORG = "group" }, lean = [-1.5, 1.5, 3] }
"""
HEADER = (
    "Data",
    "Member",
    "Recipe",
    "Member alone",
    "Recipe with it",
    "Gain over the member (95% interval)",
    "Cross-validated",
)


def write_recipe(path: Path, *options: str) -> Path:
    command = [*VOTEENS, "init", str(path), "--force", *options]
    subprocess.run(command, cwd=corpora(), check=True, stdout=subprocess.DEVNULL)
    return path


def experiments(corpus: str, folder: Path) -> tuple[str, Path, Path]:
    """The plugin that is added, the recipe, and the recipe with it."""
    plain, extended = folder / f"{corpus}.toml", folder / f"{corpus}-transformer.toml"
    if corpus != WNUT:
        options = INIT_OPTIONS[corpus]
        return "encoder", write_recipe(plain, *options), write_recipe(extended, *options, "--encoder")
    write_recipe(plain, *(f"--{split}=emerging_entities_17/{name}" for split, name in WNUT_FILES.items()))
    extended.write_text(plain.read_text(encoding="utf-8") + PRETRAINED, encoding="utf-8")
    return "pretrained", plain, extended


def measure(corpus: str, arguments: argparse.Namespace) -> tuple[str, ...]:
    plugin, *paths = experiments(corpus, arguments.output.resolve())
    # The second run takes the recipe's members from the cache.
    plain, run = (voteens.run(path, path.with_suffix(""), jobs=arguments.jobs, cache=arguments.cache) for path in paths)
    systems, selected = run.results.systems, run.results.selected
    own = [name for name, system in systems.items() if system.settings.get("plugin") == plugin]
    alone = max(own, key=lambda name: systems[name].tuning.f1)
    gold, found = run.gold["test"], run.predictions["test"]
    gap = paired_bootstrap(
        gold.entities, gold.text, (selected, found[selected]), (alone, found[alone]), np.random.default_rng(0)
    )
    return (
        corpus,
        f"`{alone}`",
        f"{plain.results.systems[plain.results.selected].test.f1:.2f}",
        f"{systems[alone].test.f1:.2f}",
        f"{systems[selected].test.f1:.2f} `{selected}`",
        gain(gap),
        f"{systems[selected].cross_validated.f1:.2f}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", metavar="CORPUS", default=["il-ner-telugu", "nersseal-bengali", WNUT])
    parser.add_argument("--output", type=Path, default=Path("runs/transformer"))
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    print(f"| {' | '.join(HEADER)} |", "|---" * len(HEADER) + "|", sep="\n")
    for corpus in arguments.corpora:
        print(f"| {' | '.join(measure(corpus, arguments))} |", flush=True)


if __name__ == "__main__":
    main()
