"""The hidden Markov model of Saha and Ekbal. Its state is counts, and its probabilities are derived from them."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, Literal

import attrs
import numpy as np

from voteens import Batch, Floats, InputFile, Ints, Prediction, State, VoteensError
from voteens_hmm.interpolation import interpolate, interpolation_weights, log, share
from voteens_hmm.unknown import SuffixModel, read_lexicon
from voteens_hmm.viterbi import Lattice

MAX_LABELS = {2: 2000, 3: 200}
"""By order. The table of transitions has a cell for every run of that many labels."""
_TRUST_IN_LEXICON = 0.99


@attrs.frozen
class Hmm:
    """Bigram or trigram hidden Markov model over the words alone, with a suffix model for unseen ones."""

    stands_in: ClassVar[bool] = True

    order: Literal[2, 3] = attrs.field(default=3, validator=attrs.validators.in_((2, 3)))
    context_emission: bool = True
    """Whether a word's probability depends on the previous label as well as on its own."""
    unknown_words: bool = True
    """Whether suffixes, digits and symbols guide the label of an unseen word. If not, the transitions decide."""
    suffix: int = attrs.field(default=6, validator=[attrs.validators.ge(0), attrs.validators.le(20)])
    lexicon: InputFile | None = None
    """Words that are not names, one a line."""

    def fit(self, batch: Batch, labels: Ints, rng: np.random.Generator) -> "HmmTagger":
        text, label_count = batch.text, len(batch.label_set)
        if label_count > MAX_LABELS[self.order]:
            raise VoteensError(
                f"hmm takes at most {MAX_LABELS[3]} labels with order = 3 and {MAX_LABELS[2]} with order = 2, and this "
                f"corpus has {label_count}. Merge types with data.map, or use another classifier."
            )
        if self.lexicon and not batch.label_set.has_outside:
            raise VoteensError(f"{self.lexicon.name}: a lexicon of non-names has no use in the tokens task. Remove it.")
        labels = labels.astype(np.int32)
        before = [text.shift(labels, offset, label_count) for offset in range(1 - self.order, 0)]
        ngrams = np.zeros((label_count + 1,) * len(before) + (label_count,), dtype=np.int64)
        np.add.at(ngrams, (*before, labels), 1)
        events, counts = np.unique(_event(text.word_ids, before[-1], labels, label_count), return_counts=True)
        return HmmTagger(self, text.words, ngrams, events, counts, read_lexicon(self.lexicon) if self.lexicon else [])

    def load(self, state: State) -> "HmmTagger":
        return HmmTagger(self, **state)


def _event(words: Ints, previous: Ints, labels: Ints, label_count: int) -> Ints:
    return (words.astype(np.int64) * (label_count + 1) + previous) * label_count + labels


@attrs.frozen(eq=False)
class HmmTagger:
    settings: Hmm
    words: Sequence[str]
    ngrams: Ints
    """How often each run of labels occurred. The axes of earlier labels have a last place for before the sentence."""
    events: Ints
    """Each (word, previous label, label) that occurred, as one number, in order."""
    event_counts: Ints
    lexicon: Sequence[str]

    def save(self) -> State:
        return attrs.asdict(self, recurse=False, filter=lambda field, _: field.name != "settings")

    def tag(self, batch: Batch) -> Prediction:
        text = batch.text
        known_ids = np.array([self._id_of.get(word, -1) for word in text.words], dtype=np.int64)
        known = known_ids >= 0
        counts = self._word_counts[known_ids]
        shares = share(counts, counts.sum(axis=1, keepdims=True))
        shares[~known] = self._guess([text.words[index] for index in np.flatnonzero(~known)])
        # By Bayes' rule, less the probability of the word, which every path shares.
        guessed = share(shares, self._label_counts)
        plain_weight, context_weight = self._emission_weights

        def emission(words: Ints, previous: Ints, labels: Ints) -> Floats:
            probability, seen = guessed[words, labels], known[words]
            words, previous, labels = words[seen], previous[seen], labels[seen]
            plain = counts[words, labels] / self._label_counts[labels]
            in_context = share(self._count(known_ids[words], previous, labels), self._pair_counts[previous, labels])
            probability[seen] = plain_weight * plain + context_weight * in_context
            return log(probability)

        owners, choices = np.nonzero(shares)
        lattice = Lattice(self._transitions, choices, np.searchsorted(owners, np.arange(len(shares) + 1)), emission)
        labels = lattice.best_labels(text.word_ids, text.offsets)
        return Prediction(labels, shares[text.word_ids, labels])

    def _guess(self, words: Sequence[str]) -> Floats:
        """The probability of each label for unseen words."""
        if self.settings.unknown_words:
            shares = self._suffixes.label_shares(words)
        else:
            shares = np.tile(self._label_counts / self._label_counts.sum(), (len(words), 1))
        listed = np.array([word in self._non_names for word in words], dtype=bool)
        shares[listed] *= 1 - _TRUST_IN_LEXICON
        shares[listed, 0] += _TRUST_IN_LEXICON
        return shares

    def _count(self, words: Ints, previous: Ints, labels: Ints) -> Ints:
        events = _event(words, previous, labels, len(self._label_counts))
        found = np.searchsorted(self.events, events).clip(max=len(self.events) - 1)
        return np.where(self.events[found] == events, self.event_counts[found], 0)

    @cached_property
    def _id_of(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    @cached_property
    def _non_names(self) -> frozenset[str]:
        return frozenset(self.lexicon)

    @cached_property
    def _transitions(self) -> Floats:
        return log(interpolate(self.ngrams)).reshape(-1, self.ngrams.shape[-1])

    @cached_property
    def _pair_counts(self) -> Ints:
        return np.asarray(self.ngrams.sum(axis=tuple(range(self.ngrams.ndim - 2))))

    @cached_property
    def _label_counts(self) -> Ints:
        return np.asarray(self._pair_counts.sum(axis=0))

    @cached_property
    def _event_parts(self) -> tuple[Ints, ...]:
        return np.unravel_index(self.events, (len(self.words), *self._pair_counts.shape))

    @cached_property
    def _word_counts(self) -> Ints:
        words, _, labels = self._event_parts
        counts = np.zeros((len(self.words), len(self._label_counts)), dtype=np.int32)
        np.add.at(counts, (words, labels), self.event_counts)
        return counts

    @cached_property
    def _emission_weights(self) -> Floats:
        if not self.settings.context_emission:
            return np.array([1.0, 0.0])
        words, previous, labels = self._event_parts
        plain = self._word_counts[words, labels], self._label_counts[labels]
        return interpolation_weights([plain, (self.event_counts, self._pair_counts[previous, labels])])

    @cached_property
    def _suffixes(self) -> SuffixModel:
        shares = share(self._word_counts, self._word_counts.sum(axis=1, keepdims=True))
        return SuffixModel.fit(self.words, shares, self.settings.suffix)
