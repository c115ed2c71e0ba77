"""NSGA-II optimizer for voteens."""

VOTEENS_INTERFACE = 1
