"""Run an experiment over seeds, shares of the training data and named variants."""

import voteens
from voteens_study.command import Study
from voteens_study.estimates import Estimate, difference, mean_f1
from voteens_study.outcomes import Outcome, Scored
from voteens_study.running import study

VOTEENS_INTERFACE = 1

__all__ = ["Estimate", "Outcome", "Scored", "difference", "mean_f1", "study"]


@voteens.hookimpl
def voteens_commands() -> dict[str, type[voteens.Command]]:
    return {"study": Study}
