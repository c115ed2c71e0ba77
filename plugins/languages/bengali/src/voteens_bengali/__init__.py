"""Bengali for voteens."""

VOTEENS_INTERFACE = 1
