"""A tagger after MBT: one case base for known words and one for unknown words, read from left to right."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, Self

import attrs
import numpy as np

from voteens import Batch, Ints, Prediction, State, Text
from voteens_memory_based.learners import Ib1, IgTree
from voteens_memory_based.patterns import parse

# The codes below the first real value of a feature.
_UNSEEN, _ABSENT, _FIRST = range(3)
_LEAST_AMBIGUITY_SHARE = 0.05


def _is_pattern(_settings: object, _field: object, pattern: str) -> None:
    parse(pattern)


@attrs.frozen
class MemoryBased:
    """Memory-based tagger: IGTree for known words, nearest neighbour for unknown ones."""

    stands_in: ClassVar[bool] = True

    known: str = attrs.field(default="ddfa", validator=_is_pattern)
    unknown: str = attrs.field(default="dFapsss", validator=_is_pattern)
    rare: int = attrs.field(default=5, validator=attrs.validators.ge(1))
    """Words seen at most this often are the examples for unknown words."""
    use_features: bool = False
    """Whether the member's features join both patterns."""

    def fit(self, batch: Batch, labels: Ints, rng: np.random.Generator) -> "MemoryTagger":
        text, labels = batch.text, labels.astype(np.int32)
        lexicon = Lexicon.fit(text, labels)
        frequency = np.bincount(text.word_ids)[text.word_ids]
        # A word seen once would be unknown had its sentence been left out, so that is how its neighbours learn it.
        as_context = np.where(frequency > 1, text.word_ids, -1)
        known, unknown = (self.cases(pattern, batch, lexicon, as_context) for pattern in (self.known, self.unknown))
        tokens = np.arange(len(text))
        rare = tokens[frequency <= max(self.rare, frequency.min())]
        return MemoryTagger(
            self,
            lexicon,
            IgTree.fit(known.at(tokens, labels), labels),
            Ib1.fit(unknown.at(rare, labels), labels[rare]),
        )

    def load(self, state: State) -> "MemoryTagger":
        return MemoryTagger(self, Lexicon(**state["lexicon"]), IgTree(**state["known"]), Ib1(**state["unknown"]))

    def cases(self, pattern: str, batch: Batch, lexicon: "Lexicon", as_context: Ints) -> "Cases":
        """`as_context` is each token's place in the lexicon as its neighbours see it, or -1."""
        text, parsed = batch.text, parse(pattern)
        columns: list[Ints] = []
        for source, offset in parsed:
            if source == "letter":
                letters = [_FIRST + ord(w[offset]) if -len(w) <= offset < len(w) else _ABSENT for w in text.words]
                columns.append(np.array(letters, dtype=np.int32)[text.word_ids])
            elif source != "label":
                ids = as_context if offset else lexicon.ids(text)
                values = lexicon.ambiguities[ids] if source == "ambiguity" else ids
                columns.append(text.shift(np.where(ids >= 0, _FIRST + values, _UNSEEN), offset, _ABSENT))
        if self.use_features:
            columns += [codes + 1 for codes in batch.features.codes().values()]
        history = np.array([offset for source, offset in parsed if source == "label"], dtype=np.int64)
        fixed = np.array(columns, dtype=np.int32).reshape(len(columns), len(text))
        return Cases(history, fixed, text.offsets[text.sentence_ids])


@attrs.frozen(eq=False)
class Cases:
    """A text's features, but for the earlier labels, which tagging only finds as it goes."""

    history: Ints
    fixed: Ints
    sentence_starts: Ints

    def at(self, tokens: Ints, labels: Ints) -> Ints:
        earlier = tokens + self.history[:, None]
        history = np.where(earlier >= self.sentence_starts[tokens], _FIRST + labels[earlier.clip(min=0)], _ABSENT)
        return np.concatenate([history, self.fixed[:, tokens]])


@attrs.frozen(eq=False)
class Lexicon:
    words: Sequence[str]
    ambiguities: Ints
    """For each word, a number for the list of labels that it takes, commonest first."""

    @classmethod
    def fit(cls, text: Text, labels: Ints) -> Self:
        label_count = int(labels.max()) + 1
        pairs, counts = np.unique(text.word_ids.astype(np.int64) * label_count + labels, return_counts=True)
        words, taken = np.divmod(pairs, label_count)
        usual = np.flatnonzero(counts >= _LEAST_AMBIGUITY_SHARE * np.bincount(words, counts)[words])
        usual = usual[np.argsort(-counts[usual], kind="stable")]
        lists: list[tuple[int, ...]] = [()] * len(text.words)
        for word, label in zip(words[usual].tolist(), taken[usual].tolist(), strict=True):
            lists[word] += (label,)
        number_of = {listed: number for number, listed in enumerate(dict.fromkeys(lists))}
        return cls(text.words, np.array([number_of[listed] for listed in lists], dtype=np.int32))

    def ids(self, text: Text) -> Ints:
        """Each token's place in `words`, or -1."""
        return np.array([self._id_of.get(word, -1) for word in text.words], dtype=np.int32)[text.word_ids]

    @cached_property
    def _id_of(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}


@attrs.frozen(eq=False)
class MemoryTagger:
    settings: MemoryBased
    lexicon: Lexicon
    known: IgTree
    unknown: Ib1

    def save(self) -> State:
        return {name: attrs.asdict(getattr(self, name), recurse=False) for name in ("lexicon", "known", "unknown")}

    def tag(self, batch: Batch) -> Prediction:
        text, settings = batch.text, self.settings
        ids = self.lexicon.ids(text)
        bases: list[tuple[IgTree | Ib1, Cases, bool]] = [
            (self.known, settings.cases(settings.known, batch, self.lexicon, ids), True),
            (self.unknown, settings.cases(settings.unknown, batch, self.lexicon, ids), False),
        ]
        labels, scores = np.zeros(len(text), dtype=np.int32), np.zeros(len(text))
        tokens = text.offsets[:-1]
        while len(tokens):
            for learner, cases, is_known in bases:
                chosen = tokens[(ids[tokens] >= 0) == is_known]
                labels[chosen], scores[chosen] = learner.classify(cases.at(chosen, labels))
            tokens = tokens[tokens + 1 < text.offsets[text.sentence_ids[tokens] + 1]] + 1
        return Prediction(labels, scores)
