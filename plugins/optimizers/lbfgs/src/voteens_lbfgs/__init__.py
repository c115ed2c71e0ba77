"""L-BFGS optimizer for voteens."""

VOTEENS_INTERFACE = 1
