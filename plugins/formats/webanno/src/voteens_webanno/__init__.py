"""The WebAnno TSV 3 format."""

import voteens
from voteens_webanno.format import WebAnno

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_formats() -> dict[str, type]:
    return {"webanno": WebAnno}
