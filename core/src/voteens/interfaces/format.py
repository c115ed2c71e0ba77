"""A format reads and writes a corpus."""

from typing import Protocol


class Format(Protocol):
    """An attrs class with no required fields."""
