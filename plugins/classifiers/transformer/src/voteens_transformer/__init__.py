"""Pretrained transformer classifiers for voteens."""

import voteens
from voteens_transformer.encoder import Encoder
from voteens_transformer.pretrained import Pretrained

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_classifiers() -> dict[str, type[Encoder] | type[Pretrained]]:
    return {"encoder": Encoder, "pretrained": Pretrained}
