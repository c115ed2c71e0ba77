"""Counting a whole population's entities without decoding any text.

Whether a token is outside, opens an entity or carries one on depends only on the step from the previous token's
pattern to its own. So each distinct step is judged once, and so is each distinct run of steps under a gold entity.
"""

from collections import Counter

import numpy as np
from scipy import sparse

from voteens.arrays import Floats, Ints, offsets_of
from voteens.interfaces.encoding import Ballots
from voteens.spans import Spans
from voteens.voting.patterns import Patterns

_OUTSIDE, _CARRIES_ON, _OPENS_FIRST_TYPE = 0, 1, 2


class TokenFitness:
    def __init__(self, ballots: Ballots, gold: Spans, ranking: Ints) -> None:
        label_set = ballots.label_set
        self._patterns = patterns = Patterns(ballots, ranking)
        self._label_count = len(label_set)
        opens = np.where(label_set.type_ids < 0, _OUTSIDE, label_set.type_ids + _OPENS_FIRST_TYPE)
        # The extra row is for the step into a sentence, which never carries on.
        continues = np.pad(label_set.continues, ((0, 1), (0, 0)))
        self._outcome = np.where(continues, _CARRIES_ON, opens).astype(np.int16).ravel()

        previous = np.insert(patterns.of_token, 0, 0)
        previous[ballots.offsets] = len(patterns)
        steps, step_of_token = np.unique(
            previous * len(patterns) + np.append(patterns.of_token, 0), return_inverse=True
        )
        self._previous, self._current = np.divmod(steps, len(patterns))
        self._step_counts = np.bincount(step_of_token[:-1], minlength=len(steps)).astype(np.float32)

        known, step_list = gold.with_types(label_set.types), step_of_token.tolist()
        triples = zip(known.type_ids.tolist(), known.starts.tolist(), known.ends.tolist(), strict=True)
        runs = Counter((type_id, *step_list[start : end + 1]) for type_id, start, end in triples)
        self._run_counts = np.array(list(runs.values()), dtype=np.float32)
        self._run_opening = np.array([run[0] + _OPENS_FIRST_TYPE for run in runs], dtype=np.int16)[:, None]
        self._run_first_step = np.array([run[1] for run in runs], dtype=np.int64)
        # An entity is right if every inner step carries on and the step after it does not: only then is the sum of
        # +1 for each inner step and -1 for the step after, over those that carry on, the number of inner steps.
        lengths = np.array([len(run) - 2 for run in runs], dtype=np.int64)
        signs = np.ones(lengths.sum(), dtype=np.float32)
        signs[offsets_of(lengths)[1:] - 1] = -1
        later_steps = np.array([step for run in runs for step in run[2:]], dtype=np.int64)
        self._run_steps = sparse.csr_array((signs, later_steps, offsets_of(lengths)), shape=(len(runs), len(steps)))
        self._run_inner_steps = (lengths - 1).astype(np.float32)[:, None]

    def count(self, weights: Floats) -> tuple[Ints, Ints]:
        """`[candidates, members, labels]` weights to each candidate's right and proposed entities."""
        winners = self._patterns.winners(weights).astype(np.int32)
        table_rows = np.vstack([winners, np.full_like(winners[:1], self._label_count)]) * self._label_count
        outcomes = self._outcome.take(table_rows.take(self._previous, axis=0) + winners.take(self._current, axis=0))
        right = outcomes.take(self._run_first_step, axis=0) == self._run_opening
        right &= self._run_steps @ (outcomes == _CARRIES_ON).astype(np.float32) == self._run_inner_steps
        proposed = self._step_counts @ (outcomes >= _OPENS_FIRST_TYPE).astype(np.float32)
        return (self._run_counts @ right.astype(np.float32)).astype(np.int64), proposed.astype(np.int64)
