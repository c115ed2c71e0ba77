"""Hidden Markov model classifiers for voteens."""

VOTEENS_INTERFACE = 1
