"""Fits that are tables of weights, tagging together so that each word is described and weighed once."""

from collections.abc import Iterator, Sequence
from typing import Self

import attrs

from voteens.base.arrays import Floats, Ints
from voteens.corpus.labels import LabelSet
from voteens.corpus.text import Text
from voteens.features.coding import FeatureCoder
from voteens.features.folding import FoldedWeights
from voteens.toolkit.linear import Chain, LinearTagger


@attrs.frozen(eq=False)
class LinearFits:
    """A fit gives the same bits alone as with others, so a model cannot differ from its run."""

    weights: FoldedWeights
    chains: Sequence[Chain]

    @classmethod
    def of(cls, fits: Sequence[tuple[FeatureCoder, LinearTagger, LabelSet]]) -> Self:
        weights = FoldedWeights([(coder, tagger.weights) for coder, tagger, _ in fits])
        return cls(weights, [Chain.of_tagger(tagger, label_set) for _, tagger, label_set in fits])

    def labellings(self, text: Text) -> Iterator[tuple[Ints, Floats]]:
        """For each fit, what `Chain.decode` gives."""
        for chain, scores in zip(self.chains, self.weights.scores(text), strict=True):
            yield chain.decode(scores, text.offsets)
