"""Put the ensemble paper's questions to its three languages, with a study of each experiment in examples/saha-ekbal/.

With no options it runs the full size: every member, on all of the training data, scored on the gold test files.
"""

import argparse
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

import voteens
from voteens_study import Outcome, Scored, difference, mean_f1, study

EXAMPLES = Path(__file__).parents[1] / "examples/saha-ekbal"
LANGUAGES = ("telugu", "bengali", "hindi")
BUDGET = 5000
OPTIMIZERS = ("ga", "nsga2", "sa", "amosa")
ENCODINGS = ("binary", "real", "sparse")
BEST = "best member"
SYSTEMS = (BEST, "majority", *(f"{optimizer}-{encoding}" for encoding in ENCODINGS for optimizer in OPTIMIZERS))
HELD_OUT = {"telugu": 0.1, "bengali": 0.1, "hindi": 0.02}
"""With --small, the share of the training files that is the test set, and as much again is the dev set."""
SMALL_SHARE = {"telugu": 0.4, "bengali": 0.25, "hindi": 0.05}


def ensembles(optimizers: Sequence[str] = OPTIMIZERS, encodings: Sequence[str] = ("binary", "real")) -> list[str]:
    return [f"{optimizer}-{encoding}" for optimizer in optimizers for encoding in encodings]


QUESTIONS = {
    "Real less binary": (ensembles(encodings=["real"]), ensembles(encodings=["binary"])),
    "Sparse less real": (ensembles(encodings=["sparse"]), ensembles(encodings=["real"])),
    "Sparse less binary": (ensembles(encodings=["sparse"]), ensembles(encodings=["binary"])),
    "NSGA-II less GA": (ensembles(["nsga2"]), ensembles(["ga"])),
    "AMOSA less annealing": (ensembles(["amosa"]), ensembles(["sa"])),
    "Annealing less NSGA-II": (ensembles(["sa"]), ensembles(["nsga2"])),
    "`nsga2-real` less `majority`": (["nsga2-real"], ["majority"]),
    "`nsga2-real` less the best member": (["nsga2-real"], [BEST]),
}
"""Each compares the mean of some systems with the mean of some others."""


def experiment_of(language: str, options: argparse.Namespace) -> dict:
    overrides = {
        "data.root": options.corpora,
        "ensembles": [{"optimizer": each, "encoding": encoding} for encoding in ENCODINGS for each in OPTIMIZERS],
        "tuning": {"evaluations": BUDGET},
    }
    if options.small:
        overrides |= {"data.test": HELD_OUT[language], "data.dev": HELD_OUT[language]}
        # Every vote is scored whichever is selected, and a selected search would be run five more times for its curves.
        overrides |= {"data.share": SMALL_SHARE[language], "tuning.select": "majority"}
    settings, _, _ = voteens.rehearse(EXAMPLES / f"{language}.toml", overrides=overrides)
    if options.small:
        settings["classifiers"] = small_pool(settings["classifiers"])
    return settings


def small_pool(members: list[dict]) -> list[dict]:
    """No memory-based member, as those cost most; and of the three large families, every other one."""
    return [
        member
        for member in members
        if member["plugin"] != "memory-based" and (member["plugin"] == "hmm" or int(member["name"][-1]) % 2)
    ]


def averaged(runs: Sequence[Outcome], names: Sequence[str]) -> list[Scored]:
    """For each seed, the named systems as one: their mean scores, and their counts added."""
    by_seed = []
    for run in runs:
        scores = [run.systems[run.best_member if name == BEST else name] for name in names]
        figures = zip(*((each.precision, each.recall, each.f1, each.tuning_f1) for each in scores), strict=True)
        blocks = zip(*(each.blocks for each in scores), strict=True)
        counts = tuple((sum(right for right, _ in block), sum(both for _, both in block)) for block in blocks)
        by_seed.append(Scored(*map(fmean, figures), counts))
    return by_seed


def print_table(heading: Sequence[str], rows: Iterable[Iterable[str]]) -> None:
    for row in (heading, ["---"] * len(heading), *rows):
        print("| " + " | ".join(row) + " |")
    print()


def print_results(studies: dict[str, list[Outcome]]) -> None:
    def scores(runs: Sequence[Outcome], name: str) -> str:
        found = averaged(runs, [name])
        return f"{fmean(each.tuning_f1 for each in found):.2f} / {mean_f1(found)}"

    def on_test(runs: Sequence[Outcome], ones: Sequence[str], others: Sequence[str]) -> str:
        return f"{difference(averaged(runs, ones), averaged(runs, others), len(QUESTIONS)):+}"

    def on_tuning(runs: Sequence[Outcome], ones: Sequence[str], others: Sequence[str]) -> str:
        pairs = zip(averaged(runs, ones), averaged(runs, others), strict=True)
        gaps = [one.tuning_f1 - other.tuning_f1 for one, other in pairs]
        return f"{fmean(gaps):+.2f} (ahead with {sum(gap > 0 for gap in gaps)} of {len(gaps)} seeds)"

    for language, runs in studies.items():
        print(f"{language}: {len(runs)} seeds, {fmean(run.train_tokens for run in runs):,.0f} training tokens\n")
    heading = [language.title() for language in studies]
    rows = ([name, *(scores(runs, name) for runs in studies.values())] for name in SYSTEMS)
    print_table(["Tuning F1 / test F1", *heading], rows)
    for title, compare in (("Difference in test F1", on_test), ("Difference in tuning F1", on_tuning)):
        rows = ([name, *(compare(runs, *sides) for runs in studies.values())] for name, sides in QUESTIONS.items())
        print_table([title, *heading], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds ssea/")
    parser.add_argument("output", type=Path, help="gets a study for each language; name it again to resume")
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--small", action="store_true", help="about half of the members, on a share of the data")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--scheduler")
    options = parser.parse_args()
    studies = {
        language: study(
            experiment_of(language, options),
            options.output / language,
            seeds=options.seeds,
            jobs=options.jobs,
            scheduler=options.scheduler,
            on_progress=lambda stage, done, total: (
                stage.startswith("Runs") and print(done, "of", total, file=sys.stderr)
            ),
        )
        for language in options.languages
    }
    print_results(studies)


if __name__ == "__main__":
    main()
