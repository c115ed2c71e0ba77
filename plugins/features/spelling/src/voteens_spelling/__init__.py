"""How a word is spelt, as features: its runs of characters, and its shape."""

import voteens
from voteens_spelling.ngrams import Ngrams
from voteens_spelling.shape import Shape

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_feature_sets() -> dict[str, type]:
    return {"ngrams": Ngrams, "shape": Shape}
