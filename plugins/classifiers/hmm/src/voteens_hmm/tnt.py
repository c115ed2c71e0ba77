"""nltk's TnT tagger."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import attrs
import numpy as np

from voteens import Batch, Ints, Prediction, State


@attrs.frozen
class Tnt:
    """Brants's trigram tagger, from nltk, over the words alone."""

    beam: int = attrs.field(default=1000, validator=attrs.validators.ge(1))
    """A path is dropped when the best one is this many times likelier."""
    capitalization: bool = False
    """Whether each label is split in two, by whether its word starts with a capital."""

    def fit(self, batch: Batch, labels: Ints, rng: np.random.Generator) -> "TntTagger":
        text = batch.text
        capital = np.array([word[:1].isupper() for word in text.words])[text.word_ids]
        # TnT counts label sequences and (word, label) pairs. Sorting the words within each label keeps both, and
        # keeps the training sentences out of the model.
        word_ids = np.empty_like(text.word_ids)
        word_ids[np.lexsort((capital, labels))] = text.word_ids[np.lexsort((text.word_ids, capital, labels))]
        return TntTagger(self, text.words, word_ids, labels, text.offsets)

    def load(self, state: State) -> "TntTagger":
        if np.any(np.diff(state["offsets"].astype(np.int64), prepend=0) < 0):
            raise ValueError("its sentences are out of order")
        return TntTagger(self, **state)


@attrs.frozen(eq=False)
class TntTagger:
    """nltk has no way to save or set its counts, so this keeps a text with the same counts and trains on first use."""

    settings: Tnt
    words: Sequence[str]
    word_ids: Ints
    labels: Ints
    offsets: Ints

    def save(self) -> State:
        return {"words": self.words, "word_ids": self.word_ids, "labels": self.labels, "offsets": self.offsets}

    def tag(self, batch: Batch) -> Prediction:
        text = batch.text
        words = [text.words[index] for index in text.word_ids.tolist()]
        tagged = (self._trained.tag(words[start:end]) for start, end in pairwise(text.offsets.tolist()))
        return Prediction(np.array([int(label) for sentence in tagged for _, label in sentence], dtype=np.int32))

    @cached_property
    def _trained(self) -> Any:
        from nltk.tag.tnt import TnT

        # Labels go in as numbers, because nltk reserves the names BOS and EOS.
        pairs = list(zip((self.words[i] for i in self.word_ids.tolist()), map(str, self.labels.tolist()), strict=True))
        tagger = TnT(N=self.settings.beam, C=self.settings.capitalization)
        tagger.train([pairs[start:end] for start, end in pairwise(self.offsets.tolist())])
        return tagger
