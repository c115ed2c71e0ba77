"""Simulated annealing and AMOSA for voteens."""

VOTEENS_INTERFACE = 1
