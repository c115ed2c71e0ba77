"""Simulated annealing and AMOSA for voteens."""

from voteens import Optimizer, hookimpl
from voteens_annealing.amosa import Amosa
from voteens_annealing.sa import SimulatedAnnealing

VOTEENS_INTERFACE = 1


@hookimpl
def voteens_optimizers() -> dict[str, type[Optimizer]]:
    return {"sa": SimulatedAnnealing, "amosa": Amosa}
