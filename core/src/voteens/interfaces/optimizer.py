"""An optimizer searches for good genes, and knows nothing of what they mean."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Protocol

import attrs
import numpy as np

from voteens.base.arrays import Floats


@attrs.frozen(eq=False)
class Problem:
    """What an optimizer searches. Genes are arrays of floats, which in a binary problem are all 0 or 1."""

    lower: Floats
    """`[genes]`: the least value of each gene. Every candidate and solution must lie within the bounds."""
    upper: Floats
    """`[genes]`: the greatest value of each gene."""
    evaluate: Callable[[Floats], Floats]
    """`[candidates, genes]` to `[candidates, objectives]`, from 0 to 1 and to be maximised. Batches are cheaper."""
    binary: bool = False
    """Whether genes are bits. If so, the bounds are 0 and 1, and candidates and solutions must be rounded to them."""
    starts: Floats = attrs.field()
    """`[points, genes]`: known good points, best first, or none. The search must return nothing worse than these."""
    loss: Callable[[Floats], tuple[float, Floats]] | None = None
    """A smooth stand-in for the objectives, to be minimised: one candidate to its loss and gradient."""
    budget: int | None = None
    """The evaluations to plan for, if the experiment sets them. A search that goes on longer is stopped."""

    @starts.default
    def _no_starts(self) -> Floats:
        return np.empty((0, self.size))

    @property
    def size(self) -> int:
        """The number of genes."""
        return len(self.lower)


@attrs.frozen(eq=False)
class Search:
    """What an optimizer found."""

    solutions: Floats
    """`[solutions, genes]`: the best one, or for two objectives the whole non-dominated front."""
    history: Sequence[tuple[int, Sequence[float]]] = ()
    """After each step: the evaluations so far, and the best value so far of each objective, as `(200, [0.71])`.

    The evaluations rise with each step, and the values never fall. It may be left empty.
    """


class Optimizer(Protocol):
    """An attrs class whose fields are its parameters."""

    objective_count: ClassVar[int]
    """How many objectives it searches for at once: 1 or 2."""
    needs_loss: ClassVar[bool]
    """True if it works on `Problem.loss`, and so only with encodings that have one."""

    def optimize(self, problem: Problem, rng: np.random.Generator) -> Search:
        """Search for the problem's best genes, with all randomness from `rng`."""
