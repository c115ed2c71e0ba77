"""Test F1 and CPU time of `init --encoder` and `run` on MasakhaNER 1, beside fine-tuned XLM-R, as a Markdown table.

python benchmarks/masakhaner.py [LANGUAGE]... [--output DIR] [--jobs N]

Each language has a cache of its own under the output folder, so a first run's time includes the encoder's.
"""

import argparse
from pathlib import Path
from statistics import mean

from measuring import VOTEENS, corpora, measure, measure_run

import voteens

FINE_TUNED = {"amh": 72.8, "kin": 72.1, "pcm": 87.4, "swa": 87.6}
"""XLM-R base, from the result files of the corpus's makers."""
HEADER = "Language", "Fine-tuned XLM-R", "Best member", "The recipe", "Selected", "CPU seconds"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", metavar="LANGUAGE", default=list(FINE_TUNED))
    parser.add_argument("--output", type=Path, default=Path("runs/masakhaner"))
    parser.add_argument("--jobs", type=int, default=1)
    arguments, scores = parser.parse_args(), []
    print(f"| {' | '.join(HEADER)} |", "|---" * len(HEADER) + "|", sep="\n")
    for language in arguments.languages:
        folder, data = arguments.output / language, corpora() / "masakhane-ner/data" / language
        folder.mkdir(parents=True, exist_ok=True)
        splits = [f"--{split}={data / split}.txt" for split in ("train", "dev", "test")]
        measure(*VOTEENS, "init", folder / "recipe.toml", "--force", *splits, "--encoder")
        cost = measure_run(folder / "recipe.toml", folder, arguments.jobs)
        results = voteens.open_run(folder / "run").results
        members = [system for system in results.systems.values() if "plugin" in system.settings]
        best = max(members, key=lambda system: system.tuning.f1)
        scores.append(results.systems[results.selected].test.f1)
        figures = f"{FINE_TUNED.get(language, '')} | {best.test.f1:.2f} | {scores[-1]:.2f}"
        print(f"| {language} | {figures} | `{results.selected}` | {cost.cpu:.0f} |", flush=True)
    print(f"\nThe recipe's mean is {mean(scores):.2f}.")


if __name__ == "__main__":
    main()
