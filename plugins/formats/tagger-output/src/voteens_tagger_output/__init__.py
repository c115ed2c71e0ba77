"""The formats of taggers' JSON output."""

import voteens
from voteens_tagger_output.format import Offsets, Pipeline
from voteens_tagger_output.gliner import Gliner

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_formats() -> dict[str, type]:
    return {"gliner": Gliner, "hf": Pipeline, "offsets": Offsets}
