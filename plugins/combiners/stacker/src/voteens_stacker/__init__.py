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
    keeps_nesting: ClassVar[bool] = True
    is_preferred: ClassVar[bool] = True

    words: bool = True
    trees: bool = True
    prune: bool = True

    @staticmethod
    def recommend(request: voteens.RecipeRequest) -> list[voteens.RecipePart]:
        comment = (
            "This vote also reads the members' scores, and each entity's words. "
            "It is selected unless another system is clearly better."
        )
        # Leaving out a ready-made tagger saves much time, and leaving out a variant of a fit saves none.
        keep_all = "params = { prune = false }  # true leaves out members that add little, for a smaller model"
        return [voteens.RecipePart(comment, "" if request.has_ready_made else keep_all)]

    def learn(self, ballots: Ballots, gold: Spans, rng: np.random.Generator) -> VoteRule:
        from voteens_stacker import learning

        return learning.learn(ballots, gold, rng, words=self.words, trees=self.trees, prune=self.prune)

    def vote(self, rule: VoteRule, ballots: Ballots) -> Spans:
        import voteens_stacker.learning  # This form costs least, and it is met for each sentence.

        return voteens_stacker.learning.vote(rule, ballots)

    def candidates(self, rule: VoteRule, ballots: Ballots) -> Spans:
        from voteens_stacker import learning

        return learning.weighed(rule, ballots).in_order()


@voteens.hookimpl
def voteens_combiners() -> dict[str, type[Stacker]]:
    return {"stacker": Stacker}
