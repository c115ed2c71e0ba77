"""Messages without the text that they quote. A reader quotes the line at fault, and a library may quote anything."""

import io
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, redirect_stderr
from typing import TextIO

from voteens import VoteensError

WITHHELD = "(withheld)"
_QUOTED = re.compile(r"""(?<![\w'"])(?<!Did you mean )b?(['"])(?:.*?(?<!\\)\1(?=$|[,.;:)\]]? |[,.;:)\]]+$)|.*)""")
# What another library said, and a value that is shown as JSON.
_FOREIGN = re.compile(
    r"(?s)(\w(?:Error|Exception|Warning): | failed: |cannot be read: |(?:and it is|holds) (?=[-\d])).*"
)
_COLUMNS = re.compile(r"(?:the columns|The columns are|It has) ((?:'[^'\\]*'(?:, )?)+)\.")
# A table with no header has data in its place. So only a few plain words pass: no long number, address or full name.
_HEADING = re.compile(r"(?!.*\d{3}|.*[^ -\u024f]|.*[A-Z]\w+ [A-Z][a-z]|.{30})[\w#/()%:-]*(?:[ .][\w#/()%:-]+){0,2}")


def discreet(message: str, known: Collection[str] = ()) -> str:
    """`known` may be quoted, as the user typed them. So may a table's columns, unless its first row looks like data."""
    if (columns := _COLUMNS.search(message)) and all(map(_HEADING.fullmatch, names := columns[1].split("'")[1::2])):
        known = [*known, *names]

    def unless_known(found: re.Match[str]) -> str:
        return found[0] if found[0][1:-1] in known else WITHHELD

    lines = _FOREIGN.sub(rf"\1{WITHHELD}.", message).split("\n")
    return "\n".join(_QUOTED.sub(unless_known, line) for line in lines)


@contextmanager
def discreet_errors(known: Collection[str] = ()) -> Iterator[None]:
    try:
        yield
    except VoteensError as error:
        raise type(error)(discreet(str(error), known)) from None
    except OSError:
        raise
    except Exception as error:  # A plugin or a library may raise anything, with the text in its message.
        raise VoteensError(
            f"redacting stopped with a {type(error).__name__}, whose message is withheld as it may quote the text. "
            "`voteens tag` on the same input shows it."
        ) from None


@contextmanager
def discreet_messages(known: Collection[str]) -> Iterator[None]:
    """For a command: errors, and all that is written to standard error meanwhile."""
    with _Filter(sys.stderr, known) as filtered, redirect_stderr(filtered), discreet_errors(known):
        yield


class _Filter(io.TextIOWrapper):
    def __init__(self, stream: TextIO, known: Collection[str]) -> None:
        super().__init__(io.BytesIO(), "utf-8")
        self._stream, self._known = stream, known

    def write(self, text: str) -> int:
        self._stream.write(discreet(text, self._known))
        return len(text)
