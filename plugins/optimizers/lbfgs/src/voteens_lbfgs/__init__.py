"""L-BFGS optimizer for voteens."""

from typing import ClassVar

import attrs
import numpy as np
from attrs.validators import ge

from voteens import Floats, Optimizer, Problem, Search, VoteensError, hookimpl

VOTEENS_INTERFACE = 1


@attrs.frozen
class Lbfgs:
    """L-BFGS-B on an encoding's smooth, regularised loss."""

    objective_count: ClassVar[int] = 1
    needs_loss: ClassVar[bool] = True

    iterations: int = attrs.field(default=300, validator=ge(1))

    def optimize(self, problem: Problem, rng: np.random.Generator) -> Search:
        from scipy.optimize import Bounds, minimize

        if problem.loss is None or problem.binary:
            raise VoteensError("lbfgs needs real genes with a smooth loss, such as those of the 'span' encoding.")
        start = problem.starts[0] if len(problem.starts) else (problem.lower + problem.upper) / 2
        milestones: dict[int, Floats] = {0: start}
        steps = 0

        def note(genes: Floats) -> None:
            nonlocal steps
            steps += 1
            if steps.bit_count() == 1:  # The objective costs more than the loss, and is wanted for the history alone.
                milestones[steps] = genes.copy()

        bounds, options = Bounds(problem.lower, problem.upper), {"maxiter": self.iterations}
        fitted = minimize(
            problem.loss, start, jac=True, method="L-BFGS-B", bounds=bounds, callback=note, options=options
        )
        milestones[steps] = np.clip(fitted.x, problem.lower, problem.upper)
        best = np.maximum.accumulate(problem.evaluate(np.array(list(milestones.values())))[:, 0])
        history = [(step + 1, (value,)) for step, value in zip(milestones, best.tolist(), strict=True)]
        return Search(milestones[steps][None], history)


@hookimpl
def voteens_optimizers() -> dict[str, type[Optimizer]]:
    return {"lbfgs": Lbfgs}
