"""Say how far a slow job has come."""

import sys
import time

_FIRST_SECONDS, _LATER_SECONDS = 2, 20


class Progress:
    """Whole lines on standard error, now and then: other processes write there too. A quick job says nothing."""

    def __init__(self, name: str, total: int) -> None:
        self._name, self._total, self._done = name, total, 0
        self._due = time.monotonic() + _FIRST_SECONDS

    def advance(self, tokens: int) -> None:
        self._done += tokens
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + _LATER_SECONDS
        # On a terminal the line takes the place of the run's progress bar, which is then drawn again below it.
        erase = "\r\x1b[2K" if sys.stderr.isatty() else ""
        sys.stderr.write(f"{erase}Running {self._name!a}: {self._done:,} of {self._total:,} new tokens\n")
        sys.stderr.flush()
