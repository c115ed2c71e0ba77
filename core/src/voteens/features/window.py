"""The window of neighbours that a feature set describes, as `[first, last]` places from the token."""

from typing import Any, TypeAlias

import attrs

Window: TypeAlias = tuple[int, int]

MAX_REACH = 10


def check_window(_: object, field: "attrs.Attribute[Any]", window: Window) -> None:
    """An attrs validator for a `[first, last]` pair of places from the token, which lie within 10 on either side."""
    first, last = window
    if not -MAX_REACH <= first <= 0 <= last <= MAX_REACH:
        raise ValueError(
            f"'{field.name}' must be [first, last] with -{MAX_REACH} <= first <= 0 <= last <= {MAX_REACH}, "
            f"such as [-2, 2] for two words on each side, not {list(window)}"
        )


def places(window: Window) -> range:
    return range(window[0], window[1] + 1)
