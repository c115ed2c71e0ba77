"""A vote for voteens that needs no gold labels."""

from voteens import Combiner, hookimpl
from voteens_consensus.consensus import Consensus

VOTEENS_INTERFACE = 1


@hookimpl
def voteens_combiners() -> dict[str, type[Combiner]]:
    return {"consensus": Consensus}
