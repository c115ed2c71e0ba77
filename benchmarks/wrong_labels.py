"""How well `review` ranks sentences with planted errors, beside cleanlab. It needs `pip install cleanlab`.

`python benchmarks/wrong_labels.py [CORPUS...] [--seeds N...]`. No test label is used.
"""

import argparse
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from cleanlab.token_classification.rank import get_label_quality_scores
from planting import KINDS, plant
from sklearn.metrics import average_precision_score
from small_corpora import Data

import voteens
from voteens import Batch, LabelSet, Run
from voteens.base.seeds import generator
from voteens.corpus.splits import deal_folds
from voteens.experiment.loading import load_experiment
from voteens.models.fit import Fit
from voteens.plugins.registry import Registry
from voteens_loop import review

TOKEN_SCORES = ("self_confidence", "normalized_margin", "confidence_weighted_entropy")


def crf_chances(run: Run) -> tuple[LabelSet, np.ndarray]:
    """The CRF's marginal probability of each label. Its fits are made again, with the run's folds and seeds."""
    registry, train = Registry.discover(), run.splits["train"]
    experiment = load_experiment(run.folder / "experiment.toml", {}, registry, {})
    spec, language = experiment.members[0], registry.language(experiment.data.language)
    folds = deal_folds(train.text, experiment.tuning.folds, generator(experiment.seed, "folds"))
    label_set = LabelSet(train.entities.types, spec.labels)
    chances = np.zeros((len(train.text), len(label_set)))
    for fold in range(experiment.tuning.folds):
        rest, held = train.select(np.flatnonzero(folds != fold)), train.select(own := np.flatnonzero(folds == fold))
        rng = generator(experiment.seed, spec.seed_settings(), fold)
        fit = Fit.train(spec, rest.text, rest.entities, language, rng, None)
        batch = Batch(held.text, fit.coder.features(held.text), label_set)
        chances[train.text.token_positions(own)] = fit.taggers[0].marginals(batch)
    return label_set, chances


def cleanlab_suspicions(run: Run) -> dict[str, np.ndarray]:
    """Under each of its settings, the default first, with labels as the CRF has them and merged into types."""
    (label_set, chances), train = crf_chances(run), run.splits["train"]
    labels, types, edges = (
        label_set.encode(train.entities, train.text.offsets),
        label_set.type_ids + 1,
        train.text.offsets,
    )
    views = {"labels": (labels, chances), "types": (types[labels], chances @ np.eye(types.max() + 1)[types])}
    found = {}
    for view, token_score, sentence_score in product(views, TOKEN_SCORES, ("min", "softmin")):
        given, probabilities = (np.split(each, edges[1:-1]) for each in views[view])
        quality, _ = get_label_quality_scores(
            given, probabilities, token_score_method=token_score, sentence_score_method=sentence_score
        )
        found[f"{view}, {token_score}, {sentence_score}"] = -quality
    return found


def suspicions(run: Run) -> np.ndarray:
    found = np.zeros(run.splits["train"].text.sentence_count)
    for finding in review(run):
        found[finding.sentence] = finding.suspicion
    return found


def planted_run(data: Data, seed: int, folder: Path) -> tuple[Run, np.ndarray]:
    """The recipe's run on all of the spoilt training set, and the kind of error in each sentence, if any."""
    spoilt, planted = plant(data.train, seed)
    run = data.run(spoilt, folder, seed, voteens.recipe() | {"data": {"dev": 0.0}})
    return run, np.array([planted.get(tokens, "") for tokens in run.splits["train"].text.sentences()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["telugu", "wnut", "hindi"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    arguments = parser.parse_args()
    for name in arguments.corpora:
        data, rows = Data.load(name), []
        for seed in arguments.seeds:
            with tempfile.TemporaryDirectory() as folder:
                run, kinds = planted_run(data, seed, Path(folder))
                rankings = {"review": suspicions(run)} | cleanlab_suspicions(run)
            rows.append({way: average_precision_score(kinds != "", each) for way, each in rankings.items()})
            first = kinds[np.argsort(-rankings["review"], kind="stable")[: (kinds != "").sum()]]
            found = ", ".join(f"{kind} {(first == kind).sum()}/{(kinds == kind).sum()}" for kind in KINDS)
            print(f"{name}, seed {seed}: best member {run.results.best_classifier}; in the first {len(first)}: {found}")
        means = {way: np.mean([row[way] for row in rows]) for way in rows[0]}
        ours, default, *_ = means
        for way in (ours, default, max(list(means)[1:], key=means.get)):
            print(f"  {way}: average precision {means[way]:.3f}", [round(row[way], 3) for row in rows], flush=True)


if __name__ == "__main__":
    main()
