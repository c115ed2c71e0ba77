"""A text's features, kept once per distinct word until a learner asks for them per token."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import attrs
import numpy as np

from voteens.base.arrays import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@attrs.frozen(eq=False)
class Block:
    """One feature at one offset: token `i` has the values marked in `table[rows[i]]`."""

    name: str
    rows: Ints
    table: "csr_array"
    codes: Ints | None
    """The code of each row's value, if it has one value per token, as a suffix has and n-grams have not."""

    @property
    def width(self) -> int:
        return int(self.table.shape[1])


@attrs.frozen(eq=False)
class Features:
    """Binary features, numbered as in training. A value that training never saw has no column."""

    token_count: int
    _compute: Callable[[], Sequence[Block]]

    @cached_property
    def _blocks(self) -> Sequence[Block]:
        return self._compute()

    @property
    def width(self) -> int:
        return sum(block.width for block in self._blocks)

    def matrix(self) -> "csr_array":
        """`[tokens, width]`, as float32 with int32 indices."""
        from scipy import sparse

        nothing = sparse.csr_array((self.token_count, 0), dtype=np.float32)
        return sparse.hstack([nothing, *(block.table[block.rows] for block in self._blocks)], format="csr")

    def codes(self) -> dict[str, Ints]:
        """The features that have one value per token, by name, as a code per token; -1 for an unseen value."""
        return {block.name: block.codes[block.rows] for block in self._blocks if block.codes is not None}

    def group_sizes(self) -> Floats:
        """For each column, how many values of its feature a token has on average: one suffix, but dozens of n-grams."""
        sizes = [np.diff(block.table.indptr)[block.rows].mean() for block in self._blocks]
        return np.repeat(sizes, [block.width for block in self._blocks])

    def dot(self, weights: Floats) -> Floats:
        """`matrix() @ weights`, but summed once per distinct word and offset, with no matrix built."""
        sums: dict[int, tuple[Ints, Floats]] = {}
        start = 0
        for block in self._blocks:
            product = block.table @ weights[start : start + block.width]
            if id(block.rows) in sums:
                product += sums[id(block.rows)][1]
            sums[id(block.rows)] = block.rows, product
            start += block.width
        total = np.zeros((self.token_count, weights.shape[1]), dtype=weights.dtype)
        for rows, product in sums.values():
            total += product.take(rows, axis=0)
        return total
