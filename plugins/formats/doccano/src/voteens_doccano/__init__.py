"""The doccano format."""

import voteens
from voteens_doccano.format import Doccano, InCodePoints

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_formats() -> dict[str, type]:
    return {"doccano": Doccano, "doccano-code-points": InCodePoints}
