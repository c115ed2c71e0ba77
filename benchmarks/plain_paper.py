"""The ensemble paper's experiment as one would write it without voteens: the yardstick of paper_speed.py.

`python benchmarks/plain_paper.py FOLDER JOBS` reads the settings and column files that paper_speed.py left in FOLDER.
To be fair it uses every core, the same quick solvers as voteens, batched prediction and a vote in numpy.
"""

import json
import random
import sys
import time
import tomllib
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import platypus
from joblib import Parallel, delayed
from seqeval.metrics.sequence_labeling import precision_recall_fscore_support
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn_crfsuite import CRF

SYMBOLS = {"comma": ",", "percent": "%", "period": ".", "slash": "/", "hyphen": "-"}
ESTIMATORS = {
    "naive-bayes": lambda params: MultinomialNB(alpha=params["alpha"]),
    "decision-tree": lambda params: DecisionTreeClassifier(criterion="entropy", random_state=0),
    "maxent": lambda params: LogisticRegression(C=params["c"], solver="saga", max_iter=10, random_state=0),
    "svm": lambda params: LinearSVC(C=params["c"], multi_class="crammer_singer", tol=0.1, random_state=0),
}


def read(path):
    blocks = path.read_text(encoding="utf-8").strip("\n").split("\n\n")
    rows = [[line.split("\t") for line in block.split("\n")] for block in blocks]
    return [[row[0] for row in each] for each in rows], [[row[-1] for row in each] for each in rows]


def token_features(words, i, on, frequent, content):
    word, found = words[i], {}
    for offset in range(on["context"][0], on["context"][1] + 1):
        found[f"word{offset}"] = words[i + offset] if 0 <= i + offset < len(words) else "<edge>"
    for offset in range(on["affix_context"][0], on["affix_context"][1] + 1):
        near = words[i + offset] if 0 <= i + offset < len(words) else ""
        for size in range(1, on["prefix"] + 1):
            found[f"prefix{size},{offset}"] = near[:size] if len(near) >= size and near.isalpha() else "-"
        for size in range(1, on["suffix"] + 1):
            found[f"suffix{size},{offset}"] = near[-size:] if len(near) >= size and near.isalpha() else "-"
    flags = {"first_word": i == 0, "last_word": i == len(words) - 1}
    flags |= {"short_word": len(word) < 5, "infrequent_word": word not in frequent}
    found |= {name: 1 for name, holds in flags.items() if holds and on[name]}
    if on["digits"] and any(map(str.isdigit, word)):
        found |= {name: 1 for name, symbol in SYMBOLS.items() if symbol in word}
        found["four"] = int(len(word) == 4 and word.isdigit())
    if on["content_words"]:
        found |= {f"near {near.lower()}": 1 for near in words[max(i - 3, 0) : i + 4] if near.lower() in content}
    return found


def with_history(features, labels, i, history):
    return features | {f"label-{back}": labels[i - back] if i >= back else "<edge>" for back in range(1, history + 1)}


def member_labels(member, splits, frequent, content):
    """The member's labels for every token of dev and of test."""
    on, params = member["features"]["paper"], member["params"]
    train, *others = (
        [[token_features(words, i, on, frequent, content) for i in range(len(words))] for words in sentences]
        for sentences, _ in splits
    )
    gold = splits[0][1]
    if member["plugin"] == "crf":
        crf = CRF(params["algorithm"], max_iterations=10, all_possible_transitions=True).fit(train, gold)
        return [[label for sentence in split for label in crf.predict_single(sentence)] for split in others]

    history, vectorizer = params.get("history", 0), DictVectorizer()

    def narrow(matrix):
        matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
        return matrix

    rows = [with_history(f, y, i, history) for x, y in zip(train, gold, strict=True) for i, f in enumerate(x)]
    with warnings.catch_warnings(action="ignore"):
        model = ESTIMATORS[member["plugin"]](params).fit(narrow(vectorizer.fit_transform(rows)), np.concatenate(gold))

    def tag(sentences):
        labels = [[] for _ in sentences]
        for i in range(max(map(len, sentences))):
            going = [(x, y) for x, y in zip(sentences, labels, strict=True) if i < len(x)]
            matrix = vectorizer.transform([with_history(x[i], y, i, history) for x, y in going])
            for (_, y), label in zip(going, model.predict(narrow(matrix)).tolist(), strict=True):
                y.append(label)
        return [label for sentence in labels for label in sentence]

    return [tag(split) for split in others]


def score(gold, codes, names):
    """Precision, recall and F1."""
    flat = iter(names[codes].tolist())
    predicted = [[next(flat) for _ in sentence] for sentence in gold]
    return precision_recall_fscore_support(gold, predicted, average="micro", zero_division=0)[:3]


def vote(weights, codes):
    totals, tokens = np.zeros((codes.shape[1], weights.shape[1])), np.arange(codes.shape[1])
    for member_weights, proposed in zip(weights, codes, strict=True):
        totals[tokens, proposed] += member_weights[proposed] + 1e-9
    return totals.argmax(axis=1)


def tune(ensemble, gold, codes, names, f1s):
    """The best weights that the search found, as `[members, labels]`."""
    random.seed(0)
    size, single, params = len(codes) * len(names), ensemble["optimizer"] == "ga", ensemble["params"]

    def weights(genes):
        return np.array(genes, dtype=float).reshape(len(codes), len(names)) * f1s[:, None]

    def objectives(genes):
        precision, recall, f1 = score(gold, vote(weights(genes), codes), names)
        return [-f1] if single else [-precision, -recall]

    binary = ensemble["encoding"] == "binary"
    problem = platypus.Problem(1 if binary else size, 1 if single else 2, function=objectives)
    problem.types[:] = platypus.Binary(size) if binary else platypus.Real(0, 1)
    population = params["population"]
    search = (
        platypus.GeneticAlgorithm(problem, population, population) if single else platypus.NSGAII(problem, population)
    )
    search.run(population * params["generations"])
    found = (weights(solution.variables[:]) for solution in search.result)
    return max(found, key=lambda each: score(gold, vote(each, codes), names)[2])


def main(folder, jobs):
    experiment = tomllib.loads((folder / "experiment.toml").read_text(encoding="utf-8"))
    language = json.loads((folder / "language.json").read_text(encoding="utf-8"))
    splits = [read(folder / f"{split}.conll") for split in ("train", "dev", "test")]
    counts = Counter(word for words in splits[0][0] for word in words)
    frequent = {word for word, count in counts.items() if count >= language["rare_below"]}
    commonest = [word.lower() for word, _ in counts.most_common() if word.isalpha()]
    content = set([word for word in commonest if word not in language["stop_words"]][:10])

    start = time.perf_counter()
    outputs = Parallel(jobs)(delayed(member_labels)(m, splits, frequent, content) for m in experiment["classifiers"])
    training = time.perf_counter() - start
    names = np.unique(np.concatenate(splits[0][1]))
    dev, test = (np.searchsorted(names, [output[split] for output in outputs]) for split in (0, 1))
    golds = splits[1][1], splits[2][1]
    f1s = np.array([score(golds[0], codes, names)[2] for codes in dev])
    truth = np.concatenate(golds[0])[:, None] == names
    said = dev[:, :, None] == np.arange(len(names))
    weights = {
        "best member": np.outer(f1s == f1s.max(), np.ones(len(names))),
        "majority": np.ones((len(dev), len(names))),
        "f1-weighted": np.outer(f1s, np.ones(len(names))),
        "class-weighted": 2 * (said & truth).sum(axis=1) / np.maximum(said.sum(axis=1) + truth.sum(axis=0), 1),
    }
    # The longest first, so that the cores finish together.
    ensembles = sorted(experiment["ensembles"], key=lambda ensemble: ensemble["optimizer"] == "ga")
    tuned = Parallel(jobs)(delayed(tune)(ensemble, golds[0], dev, names, f1s) for ensemble in ensembles)
    weights |= {ensemble["name"]: found for ensemble, found in zip(ensembles, tuned, strict=True)}
    systems = {
        name: [100 * score(gold, vote(each, codes), names)[2] for gold, codes in zip(golds, (dev, test), strict=True)]
        for name, each in weights.items()
    }
    (folder / "plain.json").write_text(json.dumps({"training_seconds": training, "f1": systems}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
