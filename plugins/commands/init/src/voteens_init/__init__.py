"""The recommended experiment."""

import voteens
from voteens_init.command import Init

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_commands() -> dict[str, type]:
    return {"init": Init}
