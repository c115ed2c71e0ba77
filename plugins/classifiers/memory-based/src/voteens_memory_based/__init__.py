"""A memory-based classifier for voteens."""

import voteens
from voteens_memory_based.tagger import MemoryBased

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_classifiers() -> dict[str, type[voteens.Classifier]]:
    return {"memory-based": MemoryBased}
