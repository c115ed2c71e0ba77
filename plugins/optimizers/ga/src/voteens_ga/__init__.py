"""Adaptive genetic algorithm for voteens."""

VOTEENS_INTERFACE = 1
