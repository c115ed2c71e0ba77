"""L-BFGS optimizer for voteens."""

from contextlib import suppress
from typing import ClassVar

import attrs
import numpy as np
from attrs.validators import ge

from voteens import Floats, Optimizer, Problem, Search, VoteensError, hookimpl

VOTEENS_INTERFACE = 1


class _BudgetSpentError(Exception):
    pass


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
        milestones: dict[int, Floats] = {1: start}
        loss, latest, steps, spent = problem.loss, start, 0, 0

        def counted_loss(genes: Floats) -> tuple[float, Floats]:
            nonlocal spent
            if spent == problem.budget:  # SciPy's own limit may be overrun by a line search.
                raise _BudgetSpentError
            spent += 1
            return loss(genes)

        def note(genes: Floats) -> None:
            nonlocal latest, steps
            latest, steps = genes.copy(), steps + 1
            if steps.bit_count() == 1:  # The objective costs more than the loss, and is wanted for the history alone.
                milestones[spent] = latest

        bounds, options = Bounds(problem.lower, problem.upper), {"maxiter": self.iterations}
        with suppress(_BudgetSpentError):
            latest = minimize(
                counted_loss, start, jac=True, method="L-BFGS-B", bounds=bounds, callback=note, options=options
            ).x
        milestones[spent] = np.clip(latest, problem.lower, problem.upper)
        best = np.maximum.accumulate(problem.evaluate(np.array(list(milestones.values())))[:, 0])
        history = [(count, (value,)) for count, value in zip(milestones, best.tolist(), strict=True)]
        return Search(milestones[spent][None], history)


@hookimpl
def voteens_optimizers() -> dict[str, type[Optimizer]]:
    return {"lbfgs": Lbfgs}
