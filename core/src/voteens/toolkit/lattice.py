"""Compiled decoding over a scheme's legal steps. Each sentence is on its own, so it gets the same bits in any batch."""

from typing import Self

import attrs
import numpy as np

from voteens.base.arrays import Floats, Ints
from voteens.toolkit import loops
from voteens.toolkit.decoding import FORBIDDEN

_FEW_WAYS_IN = 3
_NO_LABEL = -1


@attrs.frozen(eq=False)
class Lattice:
    """Under any scheme a label follows either very few others, as `I-PER` does, or most, as `O` does.

    The steps into the first kind are listed. Those into the second are tried only from labels that can still win,
    which is exact, and makes a token's work grow with the number of types and not with its square.

    Where a method takes `unscored`, nobody reads the chances of that label, so they may be left at 0.
    """

    steps: Floats
    """`[previous, label]`, with a last row for the start of a sentence and a last column for its end."""
    narrow: Ints
    """`[2, steps]`: the sources and targets of the legal steps into labels that have few."""
    reach: Floats
    """`[2, labels]`: each label's worst and best step into the others, against the best step into each of those."""
    odds: tuple[Floats, Floats, Ints, Ints, Ints, Floats]
    """The steps as factors, for `loops.marginals_at`: those at a sentence's edges; those into the second kind, from
    either end, and their sources and their targets; `narrow`, and its factors."""

    @classmethod
    def of(cls, steps: Floats) -> Self:
        steps = np.ascontiguousarray(steps, dtype=np.float32)
        between = steps[:-1, :-1]
        allowed = between > FORBIDDEN / 2
        is_wide = allowed.sum(axis=0) > _FEW_WAYS_IN
        behind = (between - between.max(axis=0))[:, is_wide]
        reach = np.stack([behind.min(axis=1, initial=0), behind.max(axis=1, initial=FORBIDDEN)])
        narrow = np.array(np.nonzero(allowed & ~is_wide), dtype=np.uint32)

        odds = np.exp(steps.astype(np.float64) - (between.max() if allowed.any() else 0))
        edges, wide = np.array([odds[-1, :-1], odds[:-1, -1]]), odds[:-1, :-1] * is_wide
        sources, targets = (np.flatnonzero(wide.any(axis=axis)).astype(np.uint32) for axis in (1, 0))
        both_ways = np.array([wide, wide.T], order="C")
        return cls(steps, narrow, reach, (edges, both_ways, sources, targets, narrow, odds[narrow[0], narrow[1]]))

    def viterbi(self, scores: Floats, offsets: Ints, biases: Floats) -> Ints:
        """`[biases, tokens]`: the best labels when each row of `biases` is added to every token's `scores`.

        The rows may differ only in label 0.
        """
        scores, offsets = self._checked(scores, offsets, biases)
        paths = np.empty((len(biases), len(scores)), dtype=np.int32)
        loops.viterbi(scores, offsets, biases, self.steps, self.narrow, self.reach, paths)
        return paths

    def marginals(self, scores: Floats, offsets: Ints) -> Floats:
        """`[tokens, labels]`: each label's probability, over all sequences."""
        every_label = np.arange(scores.shape[1], dtype=np.int32)[:, None].repeat(len(scores), axis=1)
        return self.marginals_at(scores, offsets, every_label).T

    def marginals_at(self, scores: Floats, offsets: Ints, paths: Ints, unscored: int = _NO_LABEL) -> Floats:
        """`[paths, tokens]`: the probability of each token's label in each of `viterbi`'s paths."""
        scores, offsets = self._checked(scores, offsets, scores)
        chances = np.zeros(paths.shape)
        loops.marginals_at(scores, offsets, paths, unscored, *self.odds, chances)
        return chances

    def greedy(
        self, scores: Floats, offsets: Ints, biases: Floats, history: Floats, unscored: int = _NO_LABEL
    ) -> tuple[Ints, Floats]:
        """Decode left to right, each label the best given those before it. Also gives each one's softmax, with no bias.

        `history` is `[places back, previous, label]`, with a last row for a place before the sentence.
        """
        scores, offsets = self._checked(scores, offsets, biases)
        if history.shape[1:] != (len(self.steps), scores.shape[1]):
            raise ValueError("the weights of the history do not fit the labels")
        shape, history = (len(biases), len(scores)), np.ascontiguousarray(history, dtype=np.float32)
        paths, chances = np.empty(shape, dtype=np.int32), np.zeros(shape, dtype=np.float32)
        loops.greedy(scores, offsets, biases, self.steps, history, unscored, paths, chances)
        return paths, chances

    def softmax_at(self, scores: Floats, paths: Ints, unscored: int = _NO_LABEL) -> Floats:
        """`[paths, tokens]`: the softmax of each token's scores, at its label in each of `viterbi`'s paths."""
        chances = np.zeros(paths.shape, dtype=np.float32)
        loops.softmax_at(np.ascontiguousarray(scores, dtype=np.float32), paths, unscored, chances)
        return chances

    def _checked(self, scores: Floats, offsets: Ints, biases: Floats) -> tuple[Floats, Ints]:
        """The compiled loops trust these shapes."""
        size = len(self.steps) - 1
        if scores.shape != (offsets[-1], size) or biases.shape[1] != size:
            raise ValueError(f"scores of shape {scores.shape} do not fit {offsets[-1]} tokens and {size} labels")
        return np.ascontiguousarray(scores, dtype=np.float32), np.ascontiguousarray(offsets, dtype=np.int64)
