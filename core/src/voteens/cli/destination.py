"""Where a command's corpus goes: any format, to a file, a folder or standard output."""

from collections.abc import Iterable

from voteens.cli.streams import write_stream
from voteens.cli.terminal import warn
from voteens.formats import destination


class Destination(destination.Destination):
    _warn = staticmethod(warn)

    def _write_stream(self, pieces: Iterable[str | bytes]) -> None:
        write_stream(pieces, self.output)
