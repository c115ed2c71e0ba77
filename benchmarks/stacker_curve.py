"""The stacker beside the span vote, as the labelled sentences grow from 50 to 50,000.

python benchmarks/stacker_curve.py

Each vote is tuned on random blocks of sentences, and scored on a fixed part of the others; the mean of a few draws. No
published outputs have 50,000 sentences, so the last set is made here: the recipe's members are given 2,000
sentences from the training sets of accuracy.py's five languages and corpora, and tag the rest.
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import attrs
import numpy as np
from accuracy import INIT_OPTIONS, dataset_of, write_recipe
from no_gold import ballots_of, data_sets
from small_corpora import Data

import voteens
from voteens import Ballots, Corpus, LabelSet, Spans
from voteens.corpus.scoring import score
from voteens.experiment.ensembles import resolve_ensembles
from voteens.plugins.checking import SettingsChecker
from voteens.plugins.registry import Registry

SIZES, DRAWS, BLOCK = (50, 200, 500, 1000, 5000, 20_000, 50_000), 5, 10
TRAINED_ON, MOST_HELD = 2000, 3000
VOTES = [{"name": "span vote", "encoding": "span", "optimizer": "lbfgs"}, {"combiner": "stacker"}]


def shuffled(sentences: np.ndarray, seed: int) -> np.ndarray:
    blocks = np.arange(len(sentences)) // BLOCK
    return sentences[np.argsort(np.random.default_rng(seed).permutation(blocks[-1] + 1)[blocks], kind="stable")]


def made_here(folder: Path) -> tuple[Ballots, Spans]:
    INIT_OPTIONS["odia"] = [*INIT_OPTIONS["il-ner-odia-own-types"], "--tagset=coarse"]
    INIT_OPTIONS["telugu"] = ["--train=ssea/training_data/training-telugu-wx", "--language=telugu", "--tagset=coarse"]
    splits = [dataset_of(write_recipe(name, folder)).splits for name in INIT_OPTIONS if "own-types" not in name]
    corpus = Corpus.from_sentences(s for each in splits for name in ("train", "dev") for s in each[name].sentences())
    order = shuffled(np.arange(corpus.text.sentence_count), 0)
    train, rest = (corpus.select(np.sort(each)) for each in np.split(order, [TRAINED_ON]))
    alone = {"classifiers": voteens.recipe()["classifiers"], "tuning": {"folds": 1}}
    run = Data(None, train, rest).run(train, folder / "made", 0, alone)
    gold = run.gold["test"]
    members = [run.predictions["test"][name] for name, each in run.results.systems.items() if each.kind == "classifier"]
    text = attrs.evolve(gold.text, documents=np.zeros_like(gold.text.documents))
    return Ballots.of(members, text.offsets, LabelSet(gold.entities.types), text), gold.entities


def all_ballots() -> Iterator[tuple[str, Ballots, Spans]]:
    for name, gold_file, files, mode in data_sets():
        gold = voteens.read_corpus(gold_file)
        yield name, ballots_of(gold, files, mode), gold.entities
    with tempfile.TemporaryDirectory() as folder:
        yield "Made here", *made_here(Path(folder))


def main() -> None:
    specs = resolve_ensembles(VOTES, {}, SettingsChecker(Registry.discover()))
    for name, ballots, gold in all_ballots():
        order = shuffled(np.arange(len(ballots.offsets) - 1), 1)
        held, rest = np.split(order, [min(len(order) // 5, MOST_HELD)])
        held_ballots, held_gold = ballots.of_sentences(np.sort(held), gold)
        best = max(score(held_gold, member).f1 for member in held_ballots.members)
        print(f"{name}: {len(rest):,} sentences to tune on; the best member scores {best:.1f}")
        for size in (each for each in SIZES if each <= len(rest)):
            draws = [np.sort(shuffled(rest, seed)[:size]) for seed in range(DRAWS if size <= 5000 else 1)]
            for spec in specs:
                started = time.process_time()
                votes = [spec.learn(*ballots.of_sentences(each, gold), np.random.default_rng(0)) for each in draws]
                seconds = (time.process_time() - started) / len(draws)
                f1 = np.mean([score(held_gold, vote.apply(held_ballots)).f1 for vote in votes])
                print(f"  {size:,} sentences, {spec.name}: {f1:.1f}, tuned in {seconds:.1f} CPU s", flush=True)


if __name__ == "__main__":
    main()
