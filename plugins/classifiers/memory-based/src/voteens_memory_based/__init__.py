"""Memory-based classifier for voteens."""

VOTEENS_INTERFACE = 1
