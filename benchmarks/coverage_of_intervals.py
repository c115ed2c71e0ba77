"""How often the bootstrap's 95% intervals hold the truth, on simulated corpora in which it is known.

Each story has a difficulty of its own for each of two taggers, as a name that a tagger misses comes up again and again.
"""

import argparse
from collections.abc import Iterator

import attrs
import numpy as np

from voteens import Spans, Text
from voteens.corpus.scoring import f1_terms
from voteens.corpus.significance import ALPHA, RESAMPLES, Bootstrap, paired_bootstrap

TOKENS = 8
"""In a sentence. Each may be an entity."""
ACCURACIES = (0.8, 0.75)
"""The share of entities that each tagger gives the right type, which is its true F1."""


@attrs.frozen
class Setting:
    sentences: int
    story: int
    """The mean number of sentences in one."""
    documents: str
    """What the file marks as documents: `stories`, `sentences` or `none`."""


SETTINGS = [
    Setting(2000, 1, "none"),
    Setting(2000, 20, "stories"),
    Setting(2000, 20, "none"),
    Setting(2000, 20, "sentences"),
    Setting(300, 10, "stories"),
    Setting(300, 10, "none"),
    Setting(60, 3, "none"),
    Setting(5000, 200, "stories"),
    Setting(5000, 200, "none"),
]


def simulate(setting: Setting, rng: np.random.Generator) -> tuple[Text, Spans, list[Spans]]:
    count = setting.sentences
    stories = np.cumsum(rng.random(count) < 1 / setting.story)
    documents = {"stories": stories, "sentences": np.arange(count), "none": np.zeros(count, dtype=np.int64)}
    text = Text(("word",) * (count * TOKENS), np.arange(count + 1) * TOKENS, {}, documents[setting.documents])
    starts = np.flatnonzero(rng.random(len(text)) < 1 / TOKENS)
    gold = Spans(starts, starts + 1, np.zeros_like(starts), ("RIGHT", "WRONG"))

    def tagged(accuracy: float) -> Spans:
        by_story = rng.beta(10 * accuracy, 10 * (1 - accuracy), stories[-1] + 1)
        is_wrong = rng.random(len(gold)) > by_story[stories[starts // TOKENS]]
        return attrs.evolve(gold, type_ids=is_wrong.astype(np.int64))

    return text, gold, [tagged(accuracy) for accuracy in ACCURACIES]


def by_sentences(text: Text, gold: Spans, outputs: list[Spans], rng: np.random.Generator) -> tuple[float, float]:
    """The usual bootstrap of the difference, which takes sentences for independent."""
    terms = np.hstack([f1_terms(gold, output, text.offsets) for output in outputs])
    rows, counts = np.unique(terms, axis=0, return_counts=True)
    totals = rng.multinomial(len(terms), counts / len(terms), size=RESAMPLES // 2) @ rows
    f1 = 100 * totals[:, ::2] / totals[:, 1::2]
    low, high = np.quantile(f1[:, 0] - f1[:, 1], [ALPHA / 2, 1 - ALPHA / 2])
    return low, high


def trial(setting: Setting, rng: np.random.Generator) -> Iterator[bool]:
    text, gold, outputs = simulate(setting, rng)
    gap = 100 * (ACCURACIES[0] - ACCURACIES[1])
    low, high = by_sentences(text, gold, outputs, rng)
    yield low <= gap <= high
    found = paired_bootstrap(gold, text, ("first", outputs[0]), ("second", outputs[1]), rng)
    yield found.low <= gap <= found.high
    low, high = Bootstrap.of(gold, text, outputs[:1], rng).interval(0)
    yield low <= 100 * ACCURACIES[0] <= high


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    trials, rng = parser.parse_args().trials, np.random.default_rng(0)
    print("| Sentences | In a story | Marked as documents | Difference, by sentences | Difference | F1 |")
    print("|---|---|---|---|---|---|")
    for setting in SETTINGS:
        covered = 100 * np.mean([list(trial(setting, rng)) for _ in range(trials)], axis=0)
        print("|", " | ".join([*map(str, attrs.astuple(setting)), *(f"{each:.1f}%" for each in covered)]), "|")


if __name__ == "__main__":
    main()
