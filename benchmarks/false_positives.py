"""How often the test over repeats tells apart systems whose true means are equal. It should be 5% at most.

    python benchmarks/false_positives.py [TRIALS]

Beside it is Tukey's test, which pools the systems' variances.
"""

import sys

import numpy as np
from scipy.stats import studentized_range

from voteens.corpus.significance import ALPHA, analyse_repeats

SPREADS = {
    "Three that vary alike": (1, 1, 1),
    "Three with unequal spreads": (2, 0.5, 0.2),
    "Two that vary, and three that never do": (1, 1, 0, 0, 0),
}
REPEATS = (3, 10)


def rates(spreads: tuple[float, ...], repeats: int, trials: int) -> tuple[float, float]:
    """The percentage of trials in which any pair differs: by voteens, and by Tukey's test."""
    scores = np.random.default_rng(0).normal(70, np.array(spreads)[:, None], (trials, len(spreads), repeats))
    found = [analyse_repeats({str(name): f1s for name, f1s in enumerate(trial)}).p_value for trial in scores]
    errors = np.sqrt(scores.var(axis=2, ddof=1).mean(axis=1) / repeats)
    critical = studentized_range.ppf(1 - ALPHA, len(spreads), len(spreads) * (repeats - 1))
    pooled = np.ptp(scores.mean(axis=2), axis=1) / errors > critical
    return 100 * float(np.mean(np.array(found) < ALPHA)), 100 * float(pooled.mean())


def main(trials: int) -> None:
    print("| Systems | Repeats | voteens | Tukey's test |\n|---|---|---|---|")
    for name, spreads in SPREADS.items():
        for repeats in REPEATS:
            ours, pooled = rates(spreads, repeats, trials)
            print(f"| {name} | {repeats} | {ours:.1f}% | {pooled:.1f}% |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
