"""Whether a recall that is asked for is reached on new text.

`python benchmarks/promised_recall.py` draws random splits of several corpora's training files. Every split trains its
members, their folds and the vote afresh, and then tags its own held-out blocks at each request that can be promised.
`--lone` trains one CRF with no variants and no vote, tuned on a dev set.

`--model MODEL --gold GOLD --recall 98` scores one saved model instead, such as the recipe's on MEDDOCAN's test set.
Coverage is counted here, character by character, and not by voteens.
"""

import argparse
import statistics
import tempfile
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import tomli_w
from measuring import corpora

import voteens
from voteens import Corpus, Document, Mention, Model

FILES = {
    **{code: f"masakhane-ner/data/{code}/train.txt" for code in ("amh", "kin", "pcm", "swa")},
    "litbank": "NAACL2019-literary-entities/data/litbank/train.data",
    "meddocan": "SPACCC_MEDDOCAN/corpus/train/brat",
}
BLOCK, MOST_SENTENCES, HELD_OUT = 50, 2400, 0.3
REQUESTS = (85, 90)
FEATURES = {"context": [-1, 1], "prefix": 3, "suffix": 3, "content_words": False, "shape": {}}
CRF = {"plugin": "crf", "features": FEATURES, "params": {"algorithm": "adagrad"}}
VOTE = {
    "data": {"dev": 0},
    "classifiers": [CRF | {"params": CRF["params"] | {"lean": [-1.5, 1.5, 3, 4.5]}}],
    "ensembles": [{"combiner": "stacker", "params": {"prune": False, "trees": False}}],
    "tuning": {"folds": 3, "cross_validate": True},
}
LONE = {"data": {"dev": 0.3}, "classifiers": [CRF]}


def split(corpus: Corpus, seed: int) -> tuple[Corpus, Corpus]:
    """Whole documents where the corpus has many, and else blocks of running sentences."""
    numbers, documents = np.arange(corpus.text.sentence_count), corpus.text.documents
    units = documents if len(np.unique(documents)) > 200 else numbers // BLOCK
    order = np.random.default_rng(seed).permutation(np.unique(units))
    order = order[np.cumsum(np.bincount(units)[order]) <= MOST_SENTENCES]
    held, rest = np.split(order, [round(HELD_OUT * len(order))])
    return corpus.select(numbers[np.isin(units, rest)]), corpus.select(numbers[np.isin(units, held)])


def trained(train: Corpus, experiment: dict, seed: int) -> Model:
    with tempfile.TemporaryDirectory() as name:
        folder, format = Path(name), "spans" if train.raw else "jsonl"
        voteens.write_corpus(train, folder / "train", format)
        data = experiment["data"] | {"train": "train", "format": format}
        (folder / "e.toml").write_text(tomli_w.dumps(experiment | {"data": data, "seed": seed}), encoding="utf-8")
        voteens.run(folder / "e.toml", folder / "run", jobs=1, cache=folder / "cache", on_notice=lambda _: None)
        return voteens.load(folder / "run")


def letters(text: str, entities: Sequence[Mention]) -> set[int]:
    places = (at for each in entities for at in range(each.start, each.end))
    return {at for at in places if unicodedata.category(text[at])[0] in "LMN"}


def coverage(model: Model, gold: Sequence[Document], recall: float | None) -> tuple[float, float, float]:
    """Recall, precision by characters, and the share of documents with nothing left, in percent."""
    covered, right, hidden = [], 0, 0
    for wanted, found in zip(gold, model.tag_documents(gold, recall=recall), strict=True):
        masked = letters(wanted.text, found.entities)
        covered.append([letters(wanted.text, [each]) <= masked for each in wanted.entities])
        right, hidden = right + len(masked & letters(wanted.text, wanted.entities)), hidden + len(masked)
    shares = sum(map(sum, covered)) / sum(map(len, covered)), right / hidden, statistics.fmean(map(all, covered))
    return 100 * shares[0], 100 * shares[1], 100 * shares[2]


def outcomes(name: str, seeds: range, experiment: dict) -> Iterator[tuple[int, float | None]]:
    """Each request of each split, and the recall reached, or None if it was refused."""
    corpus = voteens.read_corpus(corpora() / FILES[name])
    for seed in seeds:
        train, held = split(corpus, seed)
        model, gold = trained(train, experiment, seed), held.documents(with_sentences=not held.raw)
        most = max(model.curve().promised_recall)
        cells = [f"usual {coverage(model, gold, None)[0]:.1f}", f"most promised {most:.1f}"]
        for asked in REQUESTS:
            recall, precision, _ = coverage(model, gold, asked) if asked <= most else (None, None, None)
            cells.append(f"{asked}: " + ("refused" if recall is None else f"{recall:.1f} at {precision:.1f}"))
            yield asked, recall
        print(f"{name} {seed} ({model.name}, {len(held.entities)} entities): {', '.join(cells)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--corpora", nargs="+", choices=FILES, default=list(FILES))
    parser.add_argument("--seeds", nargs=2, type=int, default=(0, 7), metavar=("FIRST", "END"))
    parser.add_argument("--lone", action="store_true")
    parser.add_argument("--model")
    parser.add_argument("--gold")
    parser.add_argument("--recall", type=float, default=98)
    given = parser.parse_args()
    if given.model:
        model, gold = voteens.load(given.model), list(voteens.read_documents(given.gold))
        for asked in (None, given.recall):
            figures = coverage(model, gold, asked)
            print("{}: covers {:.2f} at a precision of {:.2f}; {:.1f}% of documents clean".format(asked, *figures))
        print(model.operating_point(recall=given.recall))
        return
    reached = defaultdict(list)
    for name in given.corpora:
        for asked, recall in outcomes(name, range(*given.seeds), LONE if given.lone else VOTE):
            reached[asked].append(recall)
    for asked, recalls in reached.items():
        gaps = [each - asked for each in recalls if each is not None]
        result = f"met in {sum(gap >= 0 for gap in gaps)}, overshot by {statistics.fmean(gaps):.2f}" if gaps else "none"
        print(f"{asked}: promised in {len(gaps)} of {len(recalls)} splits, {result}")


if __name__ == "__main__":
    main()
