"""What an earlier format of the model file stored, as today's format stores it."""

from voteens.base.arrays import State


def migrated(state: State) -> State:
    for step in (_from_format_1, _from_format_2)[state["format"] - 1 :]:
        state = step(state)
    return state


def _from_format_1(state: State) -> State:
    """Every vote was an encoding's, and raw text was cut by the language alone."""
    vote = state["vote"] and state["vote"] | {"kind": "encoding", "plugin": state["vote"]["encoding"]}
    type_names: list[State] = [{"given": {}, "learned": {}} for _ in state["members"]]
    return state | {"format": 2, "vote": vote, "splitter": None, "recognizers": [], "type_names": type_names}


def _from_format_2(state: State) -> State:
    return state | {"format": 3, "nesting": None, "masks": False, "seen": None, "reserve": None, "curves": None}
