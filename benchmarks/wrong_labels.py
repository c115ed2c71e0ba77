"""How well `review` finds real mistakes, beside cleanlab and a plain ranking. It needs `pip install cleanlab`.

`python benchmarks/wrong_labels.py [SOURCE...] [--seeds N...]`. The right labels are used only to score the rankings.
"""

import argparse
import random
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
import tomli_w
from cleanlab.token_classification.rank import get_label_quality_scores
from measuring import corpora
from sklearn.metrics import average_precision_score

import voteens
from voteens import Batch, Document, LabelSet, Run
from voteens.base.seeds import generator
from voteens.corpus.splits import deal_folds
from voteens.experiment.loading import load_experiment
from voteens.models.fit import Fit
from voteens.plugins.registry import Registry
from voteens_loop import review

TOKEN_SCORES = ("self_confidence", "normalized_margin", "confidence_weighted_entropy")
WORKERS_SHARE = {"workers": 1.0, "mixed": 0.15}
"""Of the sentences, those that have one crowd worker's labels in place of the gold ones."""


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


def fourth_powers(run: Run) -> np.ndarray:
    """The summed fourth power of the gap between each label and its chance."""
    train, candidates = run.splits["train"], run.candidates["train"]
    gold, chances = set(train.entities), dict(zip(candidates, candidates.scores, strict=True))
    found = np.zeros(train.text.sentence_count)
    for span in gold | chances.keys():
        found[train.text.sentence_ids[span[1]]] += ((span in gold) - chances.get(span, 0)) ** 4
    return found


def given_and_right(source: str, seed: int) -> tuple[list[Document], list[Document]]:
    folder = corpora() / "crowd"
    if source == "experts":
        given, right = (list(voteens.read_documents(folder / f"{x}.jsonl")) for x in ("experts", "experts-corrected"))
        return given, right
    right, answers, rng = list(voteens.read_documents(folder / "gold.jsonl")), defaultdict(list), random.Random(seed)
    for each in voteens.read_documents(folder / "workers"):
        answers[each.id].append(each)
    return [rng.choice(answers[x.id] or [x]) if rng.random() < WORKERS_SHARE[source] else x for x in right], right


def precisions(source: str, seed: int, folder: Path) -> dict[str, float]:
    """Average precision over records. One that is cut into several sentences ranks as its most suspect one."""
    given, right = given_and_right(source, seed)
    voteens.write_corpus(given, folder / "train.jsonl", "spans")
    experiment = voteens.recipe() | {"seed": seed, "data": {"train": "train.jsonl", "dev": 0.0}}
    (folder / "experiment.toml").write_text(tomli_w.dumps(experiment), encoding="utf-8")
    run = voteens.run(folder / "experiment.toml", folder / "run", jobs=1, on_notice=lambda _: None)
    is_wrong = np.array([set(a.entities) != set(b.entities) for a, b in zip(given, right, strict=True)])
    firsts = np.flatnonzero(np.diff(run.splits["train"].text.documents, prepend=-1))
    rankings = {"review": suspicions(run), "fourth powers": fourth_powers(run), "chance": np.zeros(firsts[-1] + 1)}
    rankings |= {f"cleanlab ({way})": each for way, each in cleanlab_suspicions(run).items()}
    return {way: average_precision_score(is_wrong, np.maximum.reduceat(x, firsts)) for way, x in rankings.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", default=["experts", *WORKERS_SHARE])
    parser.add_argument("--seeds", nargs="+", type=int, default=[3, 4, 5])
    arguments = parser.parse_args()
    for source in arguments.sources:
        rows = []
        for seed in arguments.seeds:
            with tempfile.TemporaryDirectory() as folder:
                rows.append(precisions(source, seed, Path(folder)))
        means = {way: np.mean([row[way] for row in rows]) for way in rows[0]}
        ours, plain, chance, default, *others = means
        print(source)
        for way in (ours, plain, default, max([default, *others], key=means.get), chance):
            print(f"  {way}: average precision {means[way]:.3f}", [round(row[way], 3) for row in rows], flush=True)


if __name__ == "__main__":
    main()
