"""Learning curves: the recipe on 400 sentences and on more tokens, chosen by `suggest` or at random.

python benchmarks/suggesting.py [CORPUS...] [--seeds N...] [--split dev|test]

The pool is the rest of the training set, whose labels stand in for an annotator's. All is chosen in one round.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from small_corpora import Data, held_out_f1

from voteens_loop import suggest

FIRST_SENTENCES = 400
BUDGETS = {"suggested": (5_000, 10_000, 20_000), "random": (5_000, 10_000, 20_000)}


def curves(data: Data, seed: int, folder: Path) -> dict[tuple[str, int], float]:
    first, pool = data.sample(FIRST_SENTENCES, seed)
    start = data.run(data.train.select(first), folder / "start", seed)
    scores, lengths = {("start", 0): held_out_f1(start)}, np.diff(data.train.text.offsets)
    shuffled = np.random.default_rng(seed).permutation(pool)
    for way, budgets in BUDGETS.items():
        for budget in budgets:
            if way == "random":
                more = shuffled[np.cumsum(lengths[shuffled]) <= budget]
            else:
                chosen = suggest(start.folder, data.lines(pool), tokens=budget, from_="tokens", on_notice=lambda _: 0)
                more = pool[[each.document.line - 1 for each in chosen]]
            grown = data.train.select(np.concatenate([first, more]))
            scores[way, budget] = held_out_f1(data.run(grown, folder / f"{way}-{budget}", seed))
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["hindi", "telugu", "wnut"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    arguments = parser.parse_args()
    for name in arguments.corpora:
        data, scores = Data.load(name, arguments.split), defaultdict(list)
        for seed in arguments.seeds:
            with tempfile.TemporaryDirectory() as folder:
                for point, f1 in curves(data, seed, Path(folder)).items():
                    scores[point].append(round(f1, 2))
        for (way, budget), each in scores.items():
            print(f"{name}, {way} {budget:,}: {np.mean(each):.2f} {each}", flush=True)


if __name__ == "__main__":
    main()
