"""A tally of the faults that were mended while reading, so that each kind is reported once."""

import attrs

from voteens.base.errors import Notice


@attrs.define
class _Kind:
    file: str
    line: int
    example: str
    count: int = 0


@attrs.frozen
class Repairs:
    _kinds: dict[str, _Kind] = attrs.field(factory=dict, init=False)

    def add(self, message: str, file: str, line: int, example: str) -> None:
        kind = self._kinds.setdefault(message, _Kind(file, line, example))
        kind.count += 1
        if file == kind.file and line < kind.line:
            kind.line, kind.example = line, example

    def notices(self) -> list[Notice]:
        return [
            Notice(f"{message} ({_cases(kind)}).", f"{kind.file}:{kind.line}") for message, kind in self._kinds.items()
        ]


def _cases(kind: _Kind) -> str:
    count = "1 case" if kind.count == 1 else f"{kind.count} cases, the first here"
    return f"{count}: {shown(kind.example)}" if kind.example else count


def shown(value: str) -> str:
    """A user's text for a message: quoted, short, and with its invisible characters spelt out."""
    return repr(value if len(value) <= 60 else value[:57] + "...")
