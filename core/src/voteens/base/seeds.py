"""Random generators that depend on what they are for, not on the order in which work is listed or done."""

import hashlib
import json
from typing import Any

import numpy as np


def generator(seed: int, *purpose: Any) -> np.random.Generator:
    """`purpose` is any JSON."""
    described = json.dumps(purpose, sort_keys=True).encode()
    return np.random.default_rng([seed, int.from_bytes(hashlib.sha256(described).digest()[:16])])
