"""Decision tree classifier for voteens."""

VOTEENS_INTERFACE = 1
