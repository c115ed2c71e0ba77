"""A combiner learns a vote from the members' ballots, and knows nothing of how the members were made."""

from typing import ClassVar, Protocol

import numpy as np

from voteens.corpus.spans import Spans
from voteens.interfaces.ballots import Ballots, VoteRule


class Combiner(Protocol):
    """An attrs class whose fields are its parameters.

    It may also have `candidates(self, rule, ballots) -> Spans`: all that `vote` weighs, kept or not, in order and
    scored on the same scale. So may an `Encoding`. Without it, the share of members in favour stands in. If its
    rule's state has a `threshold` on that scale, explanations give it.

    In a nested run, either learns from the outermost entities, and votes on those and again on the innermost. With
    `keeps_nesting = True` on its class it is given all at once, and follows `Ballots.nesting`, as `Overlaps.on` does.
    One that needs no gold labels may also have `describe`, `pool` and `by_person`: see `docs/plugins.md`.
    With `is_preferred = True`, a combiner that is the best on most corpora is selected unless another is clearly ahead.
    """

    needs_gold: ClassVar[bool]
    """False if it can learn with no labels. When there are none, it is given a `gold` with no entities."""

    def learn(self, ballots: Ballots, gold: Spans, rng: np.random.Generator) -> VoteRule:
        """Tune the vote, with all randomness from `rng`. `gold` does not nest, and may have types no member knows."""

    def vote(self, rule: VoteRule, ballots: Ballots) -> Spans:
        """Entities that do not overlap, with `scores` that rise with the vote's support.

        A sentence's entities must not depend on the other sentences.
        """
