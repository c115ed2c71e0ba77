"""The selected system beside always taking one vote, and beside taking the highest cross-validated score.

python benchmarks/selecting.py [--split dev] [--seeds 2 3]

The recipe is run on random blocks of 100, 300 and 1,000 sentences of eight corpora. Each figure is a mean test F1.
"""

import argparse
import tempfile
from collections import defaultdict
from itertools import count, product
from pathlib import Path
from statistics import fmean

from small_corpora import MASAKHANER, Data

SIZES, CORPORA = (100, 300, 1000), ("hindi", "odia", "telugu", "wnut", *MASAKHANER)
LEAST_ENTITIES = 10


def scores_of(data: Data, size: int, seed: int) -> dict[str, float]:
    # Long stretches of the Odia corpus have no entity.
    samples = (data.train.select(data.sample(size, draw)[0]) for draw in count(seed, 100))
    train = next(each for each in samples if len(each.entities) >= LEAST_ENTITIES)
    with tempfile.TemporaryDirectory() as folder:
        results = data.run(train, Path(folder), seed).results
    systems = results.systems
    highest = max(systems, key=lambda name: systems[name].cross_validated.f1)
    choices = {"selected": results.selected, "highest": highest, "best classifier": results.best_classifier}
    return {title: systems[name].test.f1 for title, name in (choices | {name: name for name in systems}).items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="test")
    parser.add_argument("--seeds", type=int, nargs="+", default=[2])
    options = parser.parse_args()
    all_data = {name: Data.load(name, options.split) for name in CORPORA}
    for size in SIZES:
        f1s = defaultdict(list)
        for data, seed in product(all_data.values(), options.seeds):
            for title, f1 in scores_of(data, size, seed).items():
                f1s[title].append(f1)
        means = sorted(((fmean(each), title) for title, each in f1s.items()), reverse=True)
        print(f"{size:,} sentences:", ", ".join(f"{title} {mean:.2f}" for mean, title in means), flush=True)


if __name__ == "__main__":
    main()
