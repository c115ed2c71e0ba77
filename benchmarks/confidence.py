"""How well the recipe's confidences hold on each corpus's test set.

python benchmarks/confidence.py [CORPUS]...

The splits are written out with no mark of their documents.
"""

import sys
import tempfile
from pathlib import Path

from accuracy import INIT_OPTIONS, dataset_of, write_recipe
from measuring import VOTEENS, measure, measure_run, write_columns

from voteens import Corpus, load
from voteens.models.confidence import brier_score, reliability


def figures(corpus: str, folder: Path) -> tuple[float, float, float]:
    splits = dataset_of(write_recipe(corpus, folder)).splits
    options = [f"--{name}={write_columns(folder / f'{name}.txt', each)}" for name, each in splits.items()]
    options += [each for each in INIT_OPTIONS[corpus] if each.startswith("--language")]
    measure(*VOTEENS, "init", folder / "columns.toml", *options)
    measure_run(folder / "columns.toml", folder, 1)
    found = Corpus.from_sentences(load(folder / "run").tag(splits["test"].text.sentences())).entities
    gold = splits["test"].entities.outermost()
    bins = reliability(found, gold)
    gap = sum(each.count * abs(each.confidence - each.precision) for each in bins)
    return brier_score(found, gold), 100 * gap / len(found), 100 * max(each.count for each in bins) / len(found)


if __name__ == "__main__":
    print("| Data | Brier score | Calibration gap, % | Entities in the fullest tenth, % |")
    for name in sys.argv[1:] or INIT_OPTIONS:
        with tempfile.TemporaryDirectory() as scratch:
            print("| {} | {:.3f} | {:.1f} | {:.0f} |".format(name, *figures(name, Path(scratch))), flush=True)
