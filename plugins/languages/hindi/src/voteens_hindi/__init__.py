"""Hindi for voteens."""

VOTEENS_INTERFACE = 1
