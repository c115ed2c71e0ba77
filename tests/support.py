"""Small corpora and shortcuts that many tests share."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from voteens import Batch, Corpus, Entity, LabelSet, Language, Sentence
from voteens.base.archive import pack, unpack
from voteens.features.coding import FeatureCoder

ROOT = Path(__file__).parent.parent
CUES = {"PER": ("dr", "ji"), "LOC": ("near", "pur"), "ORG": ("joined", "corp")}


def toy_corpus(sentences=120, seed=0, noise=0.0):
    """Made-up names of one or two words, which a cue before them and their ending give away."""
    rng = np.random.default_rng(seed)
    fillers = ["the", "saw", "went", "and", "today", "said", "a", "good", "12", "from"]
    made = []
    for _ in range(sentences):
        tokens, entities = [], []
        for _ in range(rng.integers(1, 3)):
            tokens += rng.choice(fillers, rng.integers(0, 4)).tolist()
            kind = str(rng.choice(list(CUES)))
            cue, ending = CUES[kind]
            name = ["".join(rng.choice(["ka", "mo", "ri", "su", "ta"], 2)) + ending for _ in range(rng.integers(1, 3))]
            if rng.random() < noise:
                kind = str(rng.choice(list(CUES)))
            entities.append(Entity(kind, len(tokens) + 1, len(tokens) + 1 + len(name)))
            tokens += [cue, *name]
        made.append(Sentence((*tokens, "."), tuple(entities)))
    return Corpus.from_sentences(made)


def batches(train, test, feature_sets, scheme="bio"):
    """The training batch, its labels, and the test batch, as core would hand them to a classifier."""
    label_set = LabelSet(train.entities.types, scheme)
    coder = FeatureCoder.fit(feature_sets, train.text, Language())
    training, testing = (Batch(corpus.text, coder.features(corpus.text), label_set) for corpus in (train, test))
    return training, label_set.encode(train.entities, train.text.offsets), testing


def round_trip(classifier, tagger):
    return classifier.load(unpack(pack(tagger.save())))


def label_lists(spans, text):
    """BIO labels by sentence, as seqeval takes them. Written out the long way, to be independent of LabelSet."""
    labels = ["O"] * len(text)
    for kind, start, end in spans.outermost():
        labels[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
    return [labels[start:end] for start, end in zip(text.offsets[:-1], text.offsets[1:], strict=True)]


def write_columns(path, corpus):
    rows = zip(corpus.text.sentences(), label_lists(corpus.entities, corpus.text), strict=True)
    blocks = ["".join(f"{token}\t{label}\n" for token, label in zip(*row, strict=True)) for row in rows]
    path.write_text("\n".join(blocks), encoding="utf-8")
    return path


def voteens_command(*arguments, **options):
    command = [sys.executable, "-m", "voteens", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
