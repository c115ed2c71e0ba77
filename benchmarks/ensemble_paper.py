"""Set runs of examples/saha-ekbal/ beside the paper's figures: `python benchmarks/ensemble_paper.py RUNS`.

RUNS holds run folders named like telugu-gold and telugu-held-out.
"""

import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from voteens import Results, Run, open_run
from voteens.corpus.significance import paired_bootstrap

BEST = "best member"
BASELINES = ("majority", "f1-weighted", "class-weighted")
ENSEMBLES = ("ga-binary", "moo-binary", "ga-real", "moo-real")
SYSTEMS = (BEST, *BASELINES, *ENSEMBLES)
# F1 in Tables 5, 9 and 11 of the paper, in the order of SYSTEMS.
PRINTED = {
    "bengali": (89.98, 85.36, 86.10, 87.15, 91.59, 92.34, 92.86, 94.47),
    "hindi": (89.40, 74.69, 83.64, 84.59, 90.48, 91.80, 91.73, 94.66),
    "telugu": (77.70, 71.23, 80.83, 81.34, 83.58, 85.19, 86.60, 88.55),
}
PAIRS = (
    ("ga-real", "ga-binary"),
    ("moo-real", "moo-binary"),
    ("moo-binary", "ga-binary"),
    ("moo-real", "ga-real"),
    *((ensemble, other) for ensemble in ("moo-binary", "moo-real") for other in (BEST, *BASELINES)),
)
SIGNIFICANCE = 0.05


def name_in(results: Results, system: str) -> str:
    return results.best_classifier if system == BEST else system


def f1(results: Results, system: str) -> str:
    found = results.systems[name_in(results, system)]
    if found.repeats and found.repeats.deviation >= 0.005:
        return f"{found.repeats.mean:.2f} ± {found.repeats.deviation:.2f}"
    assert found.test
    return f"{found.test.f1:.2f}" + (f" ({results.best_classifier})" if system == BEST else "")


def difference(results: Results, system: str, against: str) -> str:
    assert results.anova
    wanted = {system, name_in(results, against)}
    pair = next(pair for pair in results.anova.pairs if {pair.system, pair.against} == wanted)
    signed = pair.difference if pair.system == system else -pair.difference
    return f"{signed:+.2f}" + ("\\*" if pair.p_value is not None and pair.p_value < SIGNIFICANCE else "")


def anova(results: Results) -> str:
    assert results.anova
    return f"p = {results.anova.p_value:.0e}"


def bootstrap(run: Run, *systems: str) -> str:
    names = [name_in(run.results, system) for system in systems]
    system, against = ((name, run.predictions["test"][name]) for name in names)
    gold = run.gold["test"]
    found = paired_bootstrap(gold.entities, gold.text, system, against, np.random.default_rng(0))
    return f"{found.difference:+.2f} ({found.low:+.2f} to {found.high:+.2f})"


def print_table(heading: list[str], rows: Iterable[Iterable[str]]) -> None:
    for row in (heading, ["---"] * len(heading), *rows):
        print("| " + " | ".join(row) + " |")
    print()


def main(folder: Path) -> None:
    runs, scores = {}, []
    for language, printed in PRINTED.items():
        scores.append([f"{language.title()}, paper", *(f"{value:.2f}" for value in printed)])
        for test in ("gold", "held-out"):
            if (path := folder / f"{language}-{test}").is_dir():
                name = f"{language.title()}, {test}"
                runs[name] = open_run(path)
                scores.append([name, *(f1(runs[name].results, system) for system in SYSTEMS)])
    if not runs:
        sys.exit(f"{folder} has no run folder with a name like telugu-gold or telugu-held-out.")
    print_table(["Test F1", *SYSTEMS], scores)
    print_table(
        ["Difference in mean F1", *runs],
        ([" less ".join(pair), *(difference(run.results, *pair) for run in runs.values())] for pair in PAIRS),
    )
    print_table(
        ["Run", "Any difference over repeats", f"moo-real less {BEST}", "moo-real less majority"],
        (
            [name, anova(run.results), *(bootstrap(run, "moo-real", other) for other in (BEST, "majority"))]
            for name, run in runs.items()
        ),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__))
