"""Fits that are tables of weights, tagging together so that each word is described and weighed once."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Self

import attrs
import numpy as np

from voteens.base.arrays import Floats, Ints
from voteens.corpus.labels import LabelSet
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text
from voteens.features.coding import FeatureCoder
from voteens.features.folding import FoldedWeights
from voteens.toolkit import loops
from voteens.toolkit.linear import Chain, LinearTagger


@attrs.frozen(eq=False)
class LinearFits:
    """A fit gives the same bits alone as with others, so a model cannot differ from its run."""

    weights: FoldedWeights
    chains: Sequence[tuple[Chain, LabelSet]]

    @classmethod
    def of(cls, fits: Sequence[tuple[FeatureCoder, LinearTagger, LabelSet]]) -> Self:
        weights = FoldedWeights([(coder, tagger.weights) for coder, tagger, _ in fits])
        return cls(weights, [(Chain.of_tagger(tagger, labels), labels) for _, tagger, labels in fits])

    def entities(self, text: Text) -> Iterator[list[Spans]]:
        """For each fit, those of its main output and then of each variant."""
        offsets = np.ascontiguousarray(text.offsets, dtype=np.int64)
        for (chain, label_set), scores in zip(self.chains, self.weights.scores(text), strict=True):
            labels, sureness = chain.decode(scores, offsets, scores_outside=not label_set.has_outside)
            yield _entities(labels, sureness, offsets, label_set)


def _entities(labels: Ints, sureness: Floats, offsets: Ints, label_set: LabelSet) -> list[Spans]:
    """Each is as sure as its least sure token."""
    room = np.count_nonzero(labels) if label_set.has_outside else labels.size
    found, least, bounds = np.empty((3, room), dtype=np.int64), np.empty(room), np.zeros(len(labels) + 1, np.int64)
    given = np.ascontiguousarray(labels, dtype=np.int32), np.ascontiguousarray(sureness, dtype=np.float64), offsets
    loops.entities(*given, label_set.continues, label_set.type_ids, found, least, bounds[1:])
    starts, ends, type_ids, types = found[0], found[1], found[2], label_set.types
    return [
        Spans(starts[a:b], ends[a:b], type_ids[a:b], types, least[a:b]) if a < b else _no_entities(types)
        for a, b in pairwise(bounds.tolist())
    ]


@lru_cache(maxsize=16)
def _no_entities(types: tuple[str, ...]) -> Spans:
    return Spans.from_triples([]).with_types(types)
