"""Counting a whole population's entities without decoding any text.

Whether a token is outside, opens an entity or carries one on depends only on the step from the previous token's
pattern to its own. So each distinct step is judged once, and so is each distinct run of steps under a gold entity.
"""

from collections import Counter
from typing import Self

import attrs
import numpy as np
from scipy import sparse

from voteens.base.arrays import Bools, Floats, Ints, offsets_of
from voteens.corpus.labels import LabelSet
from voteens.corpus.spans import Spans
from voteens.interfaces.ballots import Ballots
from voteens.voting.patterns import Patterns

# What a step does. One that opens an entity of a later type has a higher number.
_OUTSIDE, _CARRIES_ON, _OPENS_FIRST_TYPE = 0, 1, 2


class TokenFitness:
    def __init__(self, ballots: Ballots, gold: Spans, ranking: Ints) -> None:
        self._patterns = Patterns(ballots, ranking)
        self._outcome_table = _outcome_table(ballots.label_set)
        self._steps = _Steps.between(self._patterns, ballots.offsets)
        whole_tokens = gold[np.flatnonzero(~gold.all_cuts().any(axis=1))]
        self._gold = _GoldRuns.of(whole_tokens.with_types(ballots.label_set.types), self._steps)

    def count(self, weights: Floats) -> tuple[Ints, Ints]:
        """`[candidates, members, labels]` weights to each candidate's right and proposed entities."""
        outcomes = self._outcomes(self._patterns.winners(weights).astype(np.int32))
        return _total(self._gold.counts, self._gold.found(outcomes)), _total(
            self._steps.counts, outcomes >= _OPENS_FIRST_TYPE
        )

    def _outcomes(self, winners: Ints) -> Ints:
        """`[patterns, candidates]` labels to what each of the `[steps, candidates]` does."""
        label_count = self._outcome_table.shape[1]
        sentence_start = np.full_like(winners[:1], label_count)
        row_starts = np.vstack([winners, sentence_start]) * label_count
        cells = row_starts.take(self._steps.previous, axis=0) + winners.take(self._steps.current, axis=0)
        return np.asarray(self._outcome_table.take(cells))


def _outcome_table(label_set: LabelSet) -> Ints:
    """`[previous, label]`, with a last row for the step into a sentence, which never carries on."""
    opens = np.where(label_set.type_ids < 0, _OUTSIDE, label_set.type_ids + _OPENS_FIRST_TYPE)
    return np.where(np.pad(label_set.continues, ((0, 1), (0, 0))), _CARRIES_ON, opens).astype(np.int16)


def _total(counts: Floats, chosen: Bools) -> Ints:
    return np.asarray(counts @ chosen.astype(np.float32), dtype=np.int64)


@attrs.frozen(eq=False)
class _Steps:
    """The distinct pairs of neighbouring patterns. Before a sentence stands one more pattern, the last."""

    previous: Ints
    current: Ints
    counts: Floats
    into_token: Ints
    """The step into each token, and then one past the end of the text."""

    @classmethod
    def between(cls, patterns: Patterns, offsets: Ints) -> Self:
        previous, current = np.insert(patterns.of_token, 0, 0), np.append(patterns.of_token, 0)
        previous[offsets] = len(patterns)
        pairs, into_token = np.unique(previous * len(patterns) + current, return_inverse=True)
        counts = np.bincount(into_token[:-1], minlength=len(pairs)).astype(np.float32)
        return cls(pairs // len(patterns), pairs % len(patterns), counts, into_token)


@attrs.frozen(eq=False)
class _GoldRuns:
    """The distinct runs of steps under gold entities: one that opens, the inner ones, and the one after the end."""

    counts: Floats
    first_steps: Ints
    openings: Ints
    """`[runs, 1]`: what the first step must do."""
    later_steps: sparse.csr_array
    """`[runs, steps]`: +1 for each inner step, and -1 for the step after."""
    inner_step_counts: Floats
    """`[runs, 1]`."""

    @classmethod
    def of(cls, gold: Spans, steps: _Steps) -> Self:
        into_token = steps.into_token.tolist()
        entities = zip(gold.type_ids.tolist(), gold.starts.tolist(), gold.ends.tolist(), strict=True)
        runs = Counter(
            (kind, into_token[start], tuple(into_token[start + 1 : end + 1])) for kind, start, end in entities
        )
        lengths = np.array([len(later) for _, _, later in runs], dtype=np.int64)
        bounds, signs = offsets_of(lengths), np.ones(lengths.sum(), dtype=np.float32)
        signs[bounds[1:] - 1] = -1
        columns = np.array([step for _, _, later in runs for step in later], dtype=np.int64)
        return cls(
            counts=np.array(list(runs.values()), dtype=np.float32),
            first_steps=np.array([first for _, first, _ in runs], dtype=np.int64),
            openings=np.array([kind + _OPENS_FIRST_TYPE for kind, _, _ in runs], dtype=np.int16)[:, None],
            later_steps=sparse.csr_array((signs, columns, bounds), shape=(len(runs), len(steps.counts))),
            inner_step_counts=(lengths - 1).astype(np.float32)[:, None],
        )

    def found(self, outcomes: Ints) -> Bools:
        """`[runs, candidates]`: whether the vote has exactly that entity."""
        opens = outcomes.take(self.first_steps, axis=0) == self.openings
        # The signed sum reaches the number of inner steps only if all of them carry on and the step after does not.
        ends_there = self.later_steps @ (outcomes == _CARRIES_ON).astype(np.float32) == self.inner_step_counts
        return np.asarray(opens & ends_there)
