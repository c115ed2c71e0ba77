"""The Prodigy format."""

import voteens
from voteens_prodigy.format import Prodigy

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_formats() -> dict[str, type]:
    return {"prodigy": Prodigy}
