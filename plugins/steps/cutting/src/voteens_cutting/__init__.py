"""How to cut raw text, as the training data shows it."""

import attrs

import voteens
from voteens import Corpus, LineSplitter, State, Text

VOTEENS_INTERFACE = 1


@attrs.frozen
class LearnedCutting:
    """Learns a corpus's conventions from its tokens, and finer cuts from the edges of its entities."""

    def conventions(self, text: Text) -> State:
        from voteens_cutting.observing import observe_conventions
        from voteens_cutting.token_counts import TokenCounts

        return attrs.asdict(observe_conventions(TokenCounts(text)))

    def refinement(self, train: Corpus) -> State:
        from voteens_cutting.entity_edges import refinement_for
        from voteens_cutting.refining import Refinement

        return {} if (found := refinement_for(train)) == Refinement() else attrs.asdict(found)

    def refined(self, split: LineSplitter, refinement: State) -> LineSplitter:
        from voteens_cutting.refining import Refinement, Refiner

        return Refiner(split, Refinement(**refinement))


@voteens.hookimpl
def voteens_steps() -> dict[str, type]:
    return {"cutting": LearnedCutting}
