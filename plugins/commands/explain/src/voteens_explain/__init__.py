"""Say why a model kept or lost each candidate."""

import voteens
from voteens_explain.command import Explain
from voteens_explain.records import explain

VOTEENS_INTERFACE = 1

__all__ = ["explain"]


@voteens.hookimpl
def voteens_commands() -> dict[str, type[voteens.Command]]:
    return {"explain": Explain}
