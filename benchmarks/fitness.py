"""The rate of fitness evaluations against one numpy vote and seqeval per candidate: 45 members, about 33K tokens.

The gold labels are NERSSEAL's Bengali test file. Each member is those labels with a seeded share of its entities
missed, cut short or mistyped, and some spurious ones added, independently of the others. Real members share their
mistakes, so they make fewer distinct patterns than these do.
"""

import time
from itertools import pairwise

import numpy as np
from measuring import corpora
from seqeval.metrics import f1_score

import voteens
from voteens.corpus.scoring import score
from voteens.plugins.registry import Registry
from voteens.voting.encodings import RealVote

MEMBERS, POPULATION = 45, 100


def noisy(gold, label_set, offsets, doubtful, rng):
    labels = label_set.encode(gold, offsets)
    wrong = doubtful[rng.random(len(doubtful)) < rng.uniform(0.1, 0.5)]
    labels[wrong] = np.where(rng.random(len(wrong)) < 0.6, 0, rng.integers(len(label_set), size=len(wrong)))
    return label_set.decode(labels, offsets)


def plain_fitness(genes, votes, f1, names, truth, offsets):
    tally = np.zeros((votes.shape[1], len(names)))
    for member, labels in enumerate(votes):
        tally[np.arange(len(labels)), labels] += genes.reshape(MEMBERS, -1)[member, labels] * f1[member]
    voted = names[tally.argmax(axis=1)].tolist()
    return f1_score(truth, [voted[start:end] for start, end in pairwise(offsets)])


def seconds_each(function, arguments):
    started = time.process_time()
    results = [function(argument) for argument in arguments]
    return (time.process_time() - started) / len(results), results


def main():
    rng = np.random.default_rng(0)
    corpus = voteens.read_corpus(corpora() / "ssea/original_datasets/test_data/bengali_data/test-data-bengali.txt")
    coarse = Registry.discover().language("bengali").tagsets["coarse"]
    label_set, offsets = voteens.LabelSet(("LOC", "MISC", "ORG", "PER")), corpus.text.offsets
    gold = corpus.entities.with_types(label_set.types, coarse).outermost()
    labels = label_set.encode(gold, offsets)
    doubtful = np.flatnonzero((labels > 0) | (rng.random(len(labels)) < 0.01))
    members = tuple(noisy(gold, label_set, offsets, doubtful, rng) for _ in range(MEMBERS))

    space = RealVote().space(voteens.Ballots(members, offsets, label_set), gold)
    votes, names = np.array([label_set.encode(member, offsets) for member in members]), np.array(label_set.names)
    f1 = [score(gold, member).f1 / 100 for member in members]
    truth = [names[labels[start:end]].tolist() for start, end in pairwise(offsets)]
    population = rng.random((POPULATION, len(space.lower)))

    plain, expected = seconds_each(
        lambda genes: plain_fitness(genes, votes, f1, names, truth, offsets), population[:20]
    )
    batched, ((correct, proposed), *_) = seconds_each(space.count, [population] * 100)
    single, _ = seconds_each(space.count, population[:, None])
    np.testing.assert_allclose((2 * correct / (proposed + len(gold)))[:20], expected)
    print(f"{MEMBERS} members, {len(labels):,} tokens, {np.unique(votes, axis=1).shape[1]:,} distinct patterns")
    print(f"numpy vote and seqeval   {plain * 1000:8.3f} ms a candidate")
    for title, each in ((f"population of {POPULATION}", batched / POPULATION), ("one at a time", single)):
        print(f"{title:24} {each * 1000:8.3f} ms a candidate, {plain / each:,.0f} times the rate")


if __name__ == "__main__":
    main()
