"""The SSF format, and what the South Asian languages of voteens share."""

import voteens
from voteens_indic.ssf import Ssf

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_formats() -> dict[str, type]:
    return {"ssf": Ssf}
