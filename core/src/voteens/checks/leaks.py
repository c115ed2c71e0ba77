"""Text that two splits share: whole sentences, and passages that were cut into sentences differently."""

from collections.abc import Iterator, Mapping
from itertools import combinations, pairwise

import attrs
import numpy as np

from voteens.base.arrays import Ints
from voteens.base.errors import Notice
from voteens.corpus.corpus import Corpus
from voteens.corpus.text import Text

# Separate texts share short sentences, such as headings, and a few set phrases by chance.
_SHORTEST_LEAKED_SENTENCE = 4
_SENTENCE_SHARE = 0.01
_DOCUMENT_SHARE = 0.5
_GRAM = 8
_GRAM_SHARE = 0.25
_FEWEST_GRAMS = 20


@attrs.frozen(eq=False)
class _Prints:
    """A split's text in a form that can be compared with another's."""

    sentences: list[bytes]
    gram_starts: Ints
    grams: Ints


def leak_notices(splits: Mapping[str, Corpus]) -> Iterator[Notice]:
    vocabulary: dict[str, int] = {}
    prints = {name: _prints(corpus.text, vocabulary) for name, corpus in splits.items()}
    for source, name in combinations(splits, 2):
        corpus, own = splits[name], prints[name]
        text, known = corpus.text, set(prints[source].sentences)
        advice = f"so scores on {name} will be too high. Remove the shared text from {source}, or split by document."
        shared = np.array([sentence in known for sentence in own.sentences], dtype=bool)
        if corpus.raw:  # Forms have many lines in common, so it takes much of a document to make a copy.
            excess = np.bincount(text.documents, np.diff(text.offsets) * (shared - _DOCUMENT_SHARE))
            shared &= excess[text.documents] >= 0
        long_and_shared = np.flatnonzero(shared & (np.diff(text.offsets) >= _SHORTEST_LEAKED_SENTENCE))
        if leaked := len(long_and_shared) >= max(1, _SENTENCE_SHARE * text.sentence_count):
            yield Notice(
                f"a leak: {shared.sum():,} of the {text.sentence_count:,} sentences of {name} are also in {source}, "
                + advice,
                corpus.place(text.offsets[long_and_shared[0]]),
            )
        copied = np.isin(own.grams, prints[source].grams)
        unreported = ~(shared & leaked)[text.sentence_ids[own.gram_starts]]
        if (copied & unreported).sum() >= max(_FEWEST_GRAMS, _GRAM_SHARE * unreported.sum()):
            yield Notice(
                f"a leak: {copied.mean():.0%} of the {_GRAM}-grams (runs of {_GRAM} tokens) of {name} are also in "
                f"{source}, {advice}",
                corpus.place(own.gram_starts[copied & unreported][0]),
            )


def _prints(text: Text, vocabulary: dict[str, int]) -> _Prints:
    numbers = np.array([vocabulary.setdefault(word, len(vocabulary)) for word in text.words], dtype=np.uint64)
    ids = numbers[text.word_ids]
    starts = np.flatnonzero(np.arange(len(text)) + _GRAM <= text.offsets[text.sentence_ids + 1])
    # A polynomial hash that wraps at 64 bits. Collisions are far too rare to move a share.
    grams = np.zeros(len(starts), dtype=np.uint64)
    for offset in range(_GRAM):
        grams = grams * np.uint64(0x9E3779B97F4A7C15) + ids[starts + offset]
    return _Prints([ids[start:end].tobytes() for start, end in pairwise(text.offsets.tolist())], starts, grams)
