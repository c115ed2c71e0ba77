"""Support vector machine classifier for voteens."""

VOTEENS_INTERFACE = 1
