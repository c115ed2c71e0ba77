"""Hidden Markov model classifiers for voteens."""

import voteens
from voteens_hmm.hmm import Hmm
from voteens_hmm.tnt import Tnt

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_classifiers() -> dict[str, type[voteens.Classifier]]:
    return {"hmm": Hmm, "tnt": Tnt}
