"""Text that a split repeats, or that two share: whole sentences, and passages that were cut differently."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np

from voteens.base.arrays import Ints
from voteens.base.errors import Notice
from voteens.corpus.copies import is_copy
from voteens.corpus.corpus import Corpus
from voteens.corpus.seen import Seen
from voteens.corpus.text import Text

# Separate texts share a few set phrases by chance.
_SENTENCE_SHARE = 0.01
_REPEATED_SHARE = 0.05
_FEWEST_COPIES = 10
_GRAM = 8
_GRAM_SHARE = 0.25
_FEWEST_GRAMS = 20


def leak_notices(splits: Mapping[str, Corpus]) -> Iterator[Notice]:
    for name, corpus in splits.items():
        copies = np.flatnonzero(is_copy(corpus.text))
        if len(copies) >= max(_FEWEST_COPIES, _REPEATED_SHARE * corpus.text.sentence_count):
            yield Notice(
                f"{len(copies):,} of the {corpus.text.sentence_count:,} sentences of {name} repeat earlier ones, the "
                "first here. Copies stay together in splits and folds, but weigh more. Is a file given twice?",
                corpus.place(corpus.text.offsets[copies[0]]),
            )
    vocabulary: dict[str, int] = {}
    grams = {name: _grams(corpus.text, vocabulary) for name, corpus in splits.items()}
    for source, name in combinations(splits, 2):
        corpus, text, (starts, own) = splits[name], splits[name].text, grams[name]
        shared = Seen.of([splits[source].text]).among(corpus)
        if shared.sum() >= max(1, _SENTENCE_SHARE * text.sentence_count):
            yield Notice(
                f"a leak: {shared.sum():,} of the {text.sentence_count:,} sentences of {name} are also in {source}. "
                + ("A run also gives the score without them." if name == "test" else "Remove them from one."),
                corpus.place(text.offsets[shared.argmax()]),
            )
        copied, unreported = np.isin(own, grams[source][1]), ~shared[text.sentence_ids[starts]]
        if (copied & unreported).sum() >= max(_FEWEST_GRAMS, _GRAM_SHARE * unreported.sum()):
            yield Notice(
                f"a leak: {copied.mean():.0%} of the {_GRAM}-grams (runs of {_GRAM} tokens) of {name} are also in "
                f"{source}, so scores on {name} will be too high. Remove the shared text, or split by document.",
                corpus.place(starts[copied & unreported][0]),
            )


def _grams(text: Text, vocabulary: dict[str, int]) -> tuple[Ints, Ints]:
    """The first token of each 8-gram, and its hash."""
    numbers = np.array([vocabulary.setdefault(word, len(vocabulary)) for word in text.words], dtype=np.uint64)
    ids = numbers[text.word_ids]
    starts = np.flatnonzero(np.arange(len(text)) + _GRAM <= text.offsets[text.sentence_ids + 1])
    # A polynomial hash that wraps at 64 bits. Collisions are far too rare to move a share.
    grams = np.zeros(len(starts), dtype=np.uint64)
    for offset in range(_GRAM):
        grams = grams * np.uint64(0x9E3779B97F4A7C15) + ids[starts + offset]
    return starts, grams
