"""Runs made up without any training, and a headless browser."""

from itertools import combinations
from pathlib import Path

import attrs
import numpy as np
import pytest
from browsers import headless_chromium

from voteens import Corpus, Entity, Notice, Results, Run, Sentence, Spans, System
from voteens.corpus.scoring import score, score_every_match
from voteens.interfaces.results import Anova, CalibrationBin, Comparison, FrontPoint, Repeats, SplitSummary, Step

WORDS = ("river", "market", "spoke", "of", "the", "Mira", "northern", "council", "on", "Tuesday", "rain", "school")


def made_up_corpus(rng, words, types, task):
    sentences = []
    for number in range(60):
        tokens = tuple(words[index] for index in rng.integers(len(words), size=15))
        extents = [(start, start + 1) for start in range(15)] if task == "tokens" else [(1, 3), (6, 7), (10, 12)]
        entities = tuple(Entity(types[rng.integers(len(types))], *extent) for extent in extents)
        sentences.append(Sentence(tokens, entities, file="data/gold.txt", lines=tuple(np.arange(15) + 16 * number + 1)))
    return Corpus.from_sentences(sentences)


def spoiled(rng, gold, rate, task):
    triples = []
    for kind, start, end in gold:
        other = gold.types[rng.integers(len(gold.types))]
        faults = [[(other, start, end)], [], [(kind, start, end + 1)], [(kind, start, end), (other, end + 1, end + 2)]]
        triples += faults[0 if task == "tokens" else rng.integers(4)] if rng.random() < rate else [(kind, start, end)]
    return Spans.from_triples(triples)


def made_up_run(members=3, types=("PER", "LOC", "ORG"), words=WORDS, task="entities", repeats=1, member="crf"):
    """A run with dev and test sets, a majority vote, and two ensembles of which `span` is selected."""
    rng = np.random.default_rng(0)
    names = [f"{member}-{number + 1}" for number in range(members)]
    rates = dict(zip(names, np.linspace(0.35, 0.7, members), strict=True)) | {"majority": 0.35, "moo": 0.3, "span": 0.2}
    gold = {split: made_up_corpus(rng, words, types, task) for split in ("dev", "test")}
    predictions = {
        split: {name: spoiled(rng, corpus.entities, rate, task) for name, rate in rates.items()}
        for split, corpus in gold.items()
    }
    systems = {}
    for index, name in enumerate(rates):
        dev, test = (score_every_match(gold[split].entities, predictions[split][name]) for split in gold)
        draws = [tuple(centre + rng.normal(0, 1, repeats)) for centre in (test.precision, test.recall, test.f1)]
        systems[name] = System(
            "classifier" if name in names else "baseline" if name == "majority" else "ensemble",
            tuning=dev,
            cross_validated=attrs.evolve(dev, f1=dev.f1 - 1),
            dev=dev,
            test=test,
            settings={"plugin": member, "params": {"c1": 0, "c2": index}} if name in names else {},
            repeats=Repeats(*draws, np.mean(draws[2]), np.std(draws[2])) if repeats > 1 and name not in names else None,
        )
    moo = systems["moo"].tuning
    systems["moo"] = attrs.evolve(
        systems["moo"],
        weights={name: {f"{p}-{kind}": rng.random() for kind in types for p in "BI"} for name in names},
        objectives=("recall", "precision"),
        front=tuple(
            FrontPoint(moo.precision - step - step**2 / 8, moo.recall + step, moo.f1 - step**2 / 16, step == 0, ())
            for step in np.arange(-3, 3.5, 0.5).tolist()
        ),
        history=tuple(Step(100 * step, (80 - 9 / step, 84 - 7 / step)) for step in range(1, 51)),
    )
    systems["span"] = attrs.evolve(
        systems["span"],
        weights={name: {kind: rng.normal(0.5, 0.6) for kind in types} for name in names},
        objectives=("f1",),
        history=tuple(Step(step, (86 - 20 / step,)) for step in range(1, 30)),
    )

    def compared(system, against):
        difference = systems[system].test.f1 - systems[against].test.f1
        return Comparison(system, against, difference, difference - 4, difference + 4, 0.02)

    tested = predictions["test"]
    results = Results(
        selected="span",
        best_classifier=names[0],
        selected_by="cross_validated",
        judged_on="test",
        verdict=("The vote span beat the best classifier.", "The gain is unlikely to be luck."),
        systems=systems,
        comparisons=(compared("span", names[0]), compared("span", "majority")),
        oracle_recall=97.5,
        agreement={first: {second: score(tested[first], tested[second]).f1 for second in names} for first in names},
        calibration=(CalibrationBin(0, 0, 0), CalibrationBin(20, 0.55, 0.5), CalibrationBin(150, 0.95, 0.92)),
        anova=Anova(
            ("majority", "moo", "span"),
            41.5,
            0.00002,
            tuple(compared(*pair) for pair in combinations(("moo", "span", "majority"), 2)),
        )
        if repeats > 1
        else None,
        task=task,
        data={split: SplitSummary(60, 900, corpus.entities.type_counts(), 40.0) for split, corpus in gold.items()},
        notices=(Notice(f"the label '{types[0]}' has no prefix", f"{words[0]}.txt:7"),),
        experiment={"seed": 0, "data": {"train": f"{words[0]}.txt"}, "classifiers": [{"plugin": member}]},
        versions={"voteens": "1.0.0", "numpy": "2.3.0"},
    )
    return Run(Path("run"), results, gold, predictions)


@pytest.fixture(scope="session")
def make_run():
    return made_up_run


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with headless_chromium(tmp_path_factory.mktemp("profile")) as opened:
        yield opened
