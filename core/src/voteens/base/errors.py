"""What voteens tells a user: errors stop the work, notices do not."""

import difflib
import warnings
from collections.abc import Callable, Iterable

import attrs


class VoteensError(Exception):
    """A mistake that the user can mend. The message says where it is and what to do."""


class MissingTextError(VoteensError):
    """An output has offsets, and there is no text for them to point into."""


class VoteensWarning(UserWarning):
    """A notice from a function that has no other way to give one. The commands print it as they do the others."""


@attrs.frozen
class Notice:
    """A warning about the data or the settings."""

    message: str
    place: str = ""
    """`FILE:LINE` of the first case, where there is one."""

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


def give_notices(notices: Iterable[Notice], on_notice: Callable[[Notice], None] | None) -> None:
    """To the caller's function or, with none, as Python warnings."""
    for notice in notices:
        if on_notice:
            on_notice(notice)
        else:
            warnings.warn(str(notice), VoteensWarning, stacklevel=3)


def nearest_hint(name: str, valid: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest valid one, or else all of them."""
    by_folded = {choice.casefold(): choice for choice in sorted(valid)}
    if close := difflib.get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[close[0]]}'?"
    return f"Choose from: {', '.join(by_folded.values())}." if by_folded else "There is none to choose from."
