"""Conditional random field classifier for voteens."""

VOTEENS_INTERFACE = 1
