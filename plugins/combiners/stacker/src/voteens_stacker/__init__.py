"""Stacking combiner for voteens."""

from typing import ClassVar

import attrs
import numpy as np

import voteens
from voteens import Ballots, Spans, VoteRule

VOTEENS_INTERFACE = 1


@attrs.frozen
class Stacker:
    """Judges each proposed span by the members' types and scores, and by its words and their record."""

    needs_gold: ClassVar[bool] = True

    words: bool = True
    trees: bool = True
    prune: bool = True

    def learn(self, ballots: Ballots, gold: Spans, rng: np.random.Generator) -> VoteRule:
        from voteens_stacker import learning

        return learning.learn(ballots, gold, rng, words=self.words, trees=self.trees, prune=self.prune)

    def vote(self, rule: VoteRule, ballots: Ballots) -> Spans:
        from voteens_stacker import learning

        return learning.vote(rule, ballots)

    def candidates(self, rule: VoteRule, ballots: Ballots) -> Spans:
        from voteens_stacker import learning

        return learning.weighed(rule, ballots).in_order()


@voteens.hookimpl
def voteens_combiners() -> dict[str, type[Stacker]]:
    return {"stacker": Stacker}
