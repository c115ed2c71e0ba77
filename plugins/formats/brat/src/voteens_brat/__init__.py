"""The brat standoff format."""

import voteens
from voteens_brat.format import Brat

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_formats() -> dict[str, type]:
    return {"brat": Brat}
