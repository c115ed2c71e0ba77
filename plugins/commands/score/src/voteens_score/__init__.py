"""Scoring taggers' outputs and saved models."""

import voteens
from voteens_score.evaluate import Evaluate
from voteens_score.score import Score

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_commands() -> dict[str, type]:
    return {"evaluate": Evaluate, "score": Score}
