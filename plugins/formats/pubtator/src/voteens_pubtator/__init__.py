"""The PubTator format."""

import voteens
from voteens_pubtator.format import PubTator

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_formats() -> dict[str, type]:
    return {"pubtator": PubTator}
