"""The CoNLL-U format."""

import voteens
from voteens_conllu.format import Conllu

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_formats() -> dict[str, type]:
    return {"conllu": Conllu}
