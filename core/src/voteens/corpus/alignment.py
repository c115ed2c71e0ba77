"""One system's output, laid over the gold text."""

from typing import Literal, TypeAlias

import attrs

from voteens.base.arrays import Bools
from voteens.base.errors import Notice
from voteens.corpus.spans import Spans

Alignment: TypeAlias = Literal["characters", "tokens", "position"]


@attrs.frozen(eq=False)
class Aligned:
    """An output, laid over another corpus's tokens."""

    entities: Spans
    abstained: Bools | None = None
    """For each token, whether the output gave no answer there. None if it answered everywhere."""
    notices: tuple[Notice, ...] = ()
    """What was done, with counts."""
    is_flat: bool = False
    """Whether it is known that no two entities overlap."""
