"""Names for the array types, and the index arithmetic of flat arrays."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]

State: TypeAlias = dict[str, Any]
"""What can be saved: JSON values and numeric numpy arrays, nested in lists and in dicts with string keys."""


def offsets_of(lengths: Ints | list[int]) -> Ints:
    """Where each run starts when runs of these lengths are laid end to end, and then where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.add.accumulate(np.asarray(lengths, dtype=np.int64), out=offsets[1:])
    return offsets


def ranges(starts: Ints, ends: Ints) -> Ints:
    """Every `range(start, end)`, joined."""
    lengths = ends - starts
    offsets = offsets_of(lengths)
    return np.asarray((starts - offsets[:-1]).repeat(lengths) + np.arange(offsets[-1]))
