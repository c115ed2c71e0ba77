"""A report turns a run's results into a file."""

from typing import ClassVar, Protocol

from voteens.interfaces.results import Run


class Report(Protocol):
    """An attrs class with no required fields. Every installed report is written into each run folder."""

    file_name: ClassVar[str]

    def render(self, run: Run) -> bytes:
        """The content of the file. It writes nothing itself."""
