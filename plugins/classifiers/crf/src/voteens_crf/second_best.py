"""The hybrid paper's rule for more recall."""

import attrs
import numpy as np

from voteens import Batch, LinearTagger, Prediction, State


@attrs.frozen
class SecondBestTagger:
    """Where the best path says `O`, takes the likeliest other label if its marginal is above the threshold."""

    tagger: LinearTagger
    threshold: float

    def tag(self, batch: Batch) -> Prediction:
        best = self.tagger.tag(batch)
        if not batch.label_set.has_outside:
            return best
        chances = self.tagger.marginals(batch)
        others = np.where(np.arange(len(batch.label_set)) > 0, chances, 0)
        labels = np.where(
            (best.labels == 0) & (others.max(axis=1) > self.threshold), others.argmax(axis=1), best.labels
        )
        return attrs.evolve(best, labels=labels, scores=chances[np.arange(len(labels)), labels])

    def save(self) -> State:
        return self.tagger.save()
