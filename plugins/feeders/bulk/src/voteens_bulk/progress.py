"""A line now and then on how far a long job has come. Input is streamed, so its size is not known."""

import time
from collections.abc import Callable
from datetime import timedelta

import attrs

LEAST_SECONDS = 10
MOST_SECONDS = 300


@attrs.define
class Progress:
    _tell: Callable[[str], None]
    _started: float = attrs.field(factory=time.monotonic)
    _told: float = 0
    """Seconds from the start to the last line."""
    _texts: int = 0
    _resumed: int = 0

    def add(self, texts: int, reached: str, *, was_kept: bool) -> None:
        """Lines grow rarer as the job goes on, so that a day's work leaves a short log."""
        if was_kept and not self._resumed:
            self._tell("Going on from the work that an earlier attempt kept.")
        self._texts += texts
        self._resumed += texts * was_kept
        elapsed = time.monotonic() - self._started
        if elapsed - self._told >= min(max(elapsed / 10, LEAST_SECONDS), MOST_SECONDS):
            self._told = elapsed
            resumed = f", {self._resumed:,} of them by an earlier attempt" if self._resumed else ""
            self._tell(f"{timedelta(seconds=round(elapsed))} {self._texts:,} texts done{resumed}, up to {reached}")
